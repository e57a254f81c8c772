"""`hiddencause publish`: refresh results/published/ from a finished run."""

import argparse
from pathlib import Path


def add_command(subparsers: "argparse._SubParsersAction[argparse.ArgumentParser]") -> None:
    parser = subparsers.add_parser(
        "publish",
        help="copy a finished run's figures, tables, scores and provenance to one folder",
        formatter_class=argparse.ArgumentDefaultsHelpFormatter,
    )
    parser.add_argument(
        "results", nargs="?", type=Path, default="results/reference", help="the run"
    )
    parser.add_argument(
        "--to", type=Path, default="results/published", help="the folder to replace"
    )
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> None:
    from hiddencause.suite.report.publishing import publish

    print(f"Wrote {args.to} ({publish(args.results, args.to) / 1e6:.1f} MB).")
