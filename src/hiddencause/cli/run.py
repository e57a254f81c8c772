"""`hiddencause run`: the benchmark workflow, in any folder."""

import argparse
import os
import sys
import tempfile
from itertools import takewhile
from pathlib import Path

from hiddencause.errors import InputError, suggestion
from hiddencause.suite import SNAKEFILE, WORKFLOW_ROOT

_HELP = """\
Every argument goes to Snakemake; name targets first. Results go to results/PRESET/.

  hiddencause run                              every study and the report, on all cores
  hiddencause run reged                        one study
  hiddencause run reged -R draw_figure         draw its figure again, though nothing changed
  hiddencause run --config preset=reference    quick (the default), reference or paper
  hiddencause run --configfile mine.yaml       your own methods, data and settings
  hiddencause run --dry-run                    say what would be done
  hiddencause run --workflow-profile slurm     on a cluster

`snakemake --help` lists the other arguments."""


def add_command(subparsers: "argparse._SubParsersAction[argparse.ArgumentParser]") -> None:
    parser = subparsers.add_parser(
        "run",
        help="run the benchmark suite",
        usage="hiddencause run [TARGET ...] [SNAKEMAKE ARGUMENTS]",
        description=_HELP,
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    parser.set_defaults(run=run, forwarded=[])


def run(args: argparse.Namespace) -> None:
    given = _parse(args.forwarded)
    _check_config(given)
    _check_folder(given.directory)
    _hint_at_studies(args.forwarded, given.configfile)
    # Snakemake takes over this process, so signals and the exit status are its own.
    snakemake = [sys.executable, "-P", "-m", "snakemake"]
    os.execv(sys.executable, [*snakemake, f"--snakefile={SNAKEFILE}", *args.forwarded])


def _parse(arguments: list[str]) -> argparse.Namespace:
    """The options that Snakemake acts on before the Snakefile; a bad one gives a traceback."""
    parser = argparse.ArgumentParser(prog="hiddencause run", add_help=False, allow_abbrev=False)
    parser.add_argument("--configfile", "--configfiles", nargs="+", type=Path, default=[])
    parser.add_argument("--config", "-C", nargs="*", default=[])
    parser.add_argument("--directory", "-d", type=Path, default=Path())
    return parser.parse_known_args(arguments)[0]


def _check_config(given: argparse.Namespace) -> None:
    from hiddencause.suite.config.settings import read_config

    # Both options take every word after them, a target included.
    advice = "If it is a target, name it before the options."
    for pair in given.config:
        if "=" not in pair:
            raise InputError(f"--config takes KEY=VALUE, not {pair!r}. {advice}")
    for file in given.configfile:
        if not (file.suffix or file.exists()):
            raise InputError(f"There is no config file {file}. {advice}")
        read_config(file)


def _check_folder(folder: Path) -> None:
    try:
        (folder / ".snakemake").mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryFile(dir=folder / ".snakemake") as probe:
            probe.write(b"A full disk takes an empty file.")
    except OSError as error:
        raise InputError(f"Cannot write to {folder.absolute()}: {error.strerror}.") from error


def _hint_at_studies(arguments: list[str], configs: list[Path]) -> None:
    """Only a hint, because a target may just as well be a rule of the user's own."""
    from hiddencause.suite.config.settings import read_config

    sections = [
        config.get(key)
        for config in map(read_config, [WORKFLOW_ROOT / "config/common.yaml", *configs])
        for key in ("studies", "extra_datasets")
    ]
    studies = [str(name) for section in sections if isinstance(section, dict) for name in section]
    for target in takewhile(lambda word: not word.startswith("-"), arguments):
        if target not in studies and (hint := suggestion(target, studies)):
            print(f"hiddencause: There is no study {target!r}.{hint}", file=sys.stderr)
