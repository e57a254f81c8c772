"""`hiddencause run`: the benchmark workflow, in any folder."""

import argparse
import os
import sys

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
    from hiddencause.suite.settings import WORKFLOW_ROOT

    # Snakemake takes over this process, so signals and the exit status are its own.
    snakemake = [sys.executable, "-P", "-m", "snakemake"]
    os.execv(
        sys.executable, [*snakemake, f"--snakefile={WORKFLOW_ROOT / 'Snakefile'}", *args.forwarded]
    )
