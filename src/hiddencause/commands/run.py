"""`hiddencause run`: the benchmark workflow, in any folder."""

import argparse
import os
import sys
from pathlib import Path

_HELP = """\
Every argument goes to Snakemake; name targets first. Results go to results/PRESET/.

  hiddencause run                              every study and the report, on all cores
  hiddencause run reged                        one study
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
    from hiddencause.suite.settings import WORKFLOW_ROOT, read_config

    # Snakemake reads these before the Snakefile, and answers a bad one with a traceback.
    files = argparse.ArgumentParser(prog="hiddencause run", add_help=False, allow_abbrev=False)
    files.add_argument("--configfile", "--configfiles", nargs="+", type=Path, default=[])
    for file in files.parse_known_args(args.forwarded)[0].configfile:
        read_config(file)

    # Snakemake takes over this process, so signals and the exit status are its own.
    snakemake = [sys.executable, "-P", "-m", "snakemake"]
    os.execv(
        sys.executable, [*snakemake, f"--snakefile={WORKFLOW_ROOT / 'Snakefile'}", *args.forwarded]
    )
