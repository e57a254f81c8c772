"""`hiddencause run`: the benchmark workflow, in any folder."""

import argparse
import os
import sys
from pathlib import Path

from hiddencause.errors import InputError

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
    from hiddencause.suite.config.settings import WORKFLOW_ROOT

    _check_config(args.forwarded)
    # Snakemake takes over this process, so signals and the exit status are its own.
    snakemake = [sys.executable, "-P", "-m", "snakemake"]
    os.execv(
        sys.executable, [*snakemake, f"--snakefile={WORKFLOW_ROOT / 'Snakefile'}", *args.forwarded]
    )


def _check_config(arguments: list[str]) -> None:
    """Snakemake reads these before the Snakefile, and answers a bad one with a traceback."""
    from hiddencause.suite.config.settings import read_config

    parser = argparse.ArgumentParser(prog="hiddencause run", add_help=False, allow_abbrev=False)
    parser.add_argument("--configfile", "--configfiles", nargs="+", type=Path, default=[])
    parser.add_argument("--config", "-C", nargs="*", default=[])
    given = parser.parse_known_args(arguments)[0]
    # Both options take every word after them, a target included.
    advice = "If it is a target, name it before the options."
    for pair in given.config:
        if "=" not in pair:
            raise InputError(f"--config takes KEY=VALUE, not {pair!r}. {advice}")
    for file in given.configfile:
        if not (file.suffix or file.exists()):
            raise InputError(f"There is no config file {file}. {advice}")
        read_config(file)
