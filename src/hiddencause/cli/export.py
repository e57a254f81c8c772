"""`hiddencause export`: write the suite's data sets to a folder."""

import argparse
from pathlib import Path

from hiddencause.cli.suite_options import add_options, read_plan


def add_command(subparsers: "argparse._SubParsersAction[argparse.ArgumentParser]") -> None:
    parser = subparsers.add_parser(
        "export", help="write the suite's tables and true networks, to run a method elsewhere"
    )
    parser.add_argument("folder", type=Path, help="where to write them")
    parser.add_argument("targets", nargs="*", metavar="target", help="studies (default: all)")
    add_options(parser)
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> None:
    from hiddencause.suite.data.exporting import export

    plan = read_plan(args, {}, {"targets": args.targets} if args.targets else {})
    count = export(plan, args.folder)
    print(f"Wrote {count:,} data sets; {args.folder / 'index.csv'} lists them.")
