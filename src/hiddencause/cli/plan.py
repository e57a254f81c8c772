"""`hiddencause plan`: experiments that are enough to identify a noisy-OR model."""

import argparse
import json

from hiddencause.cli.table_options import add_table_options, table_options


def add_command(subparsers: "argparse._SubParsersAction[argparse.ArgumentParser]") -> None:
    summary = "list experiments that are enough to identify a noisy-OR model"
    parser = subparsers.add_parser("plan", help=summary, description=summary)
    parser.set_defaults(run=run)
    start = parser.add_mutually_exclusive_group(required=True)
    start.add_argument("variables", metavar="NAME", nargs="*", default=[], help="the variables")
    start.add_argument("--after", metavar="TABLE", help="list what these experiments still lack")
    add = parser.add_argument
    add_table_options(parser)
    add("--at-once", metavar="K", type=int, help="randomise at most K variables in an experiment")
    add("--json", action="store_true", help="print the experiments as JSON")


def run(args: argparse.Namespace) -> None:
    from hiddencause.noisy_or import plan, plan_after
    from hiddencause.tables.phrases import printable

    if args.after is None:
        design = plan(args.variables, args.at_once)
    else:
        design = plan_after(args.after, args.at_once, **table_options(args))
    if args.json:
        print(json.dumps({"format_version": 1, "experiments": design}, indent=2))
        return
    if not design:
        print("These experiments are enough already.")
    for number, names in enumerate(design, start=1):
        print(
            f"{number}. randomise {printable(' + '.join(names))}"
            if names
            else f"{number}. only observe"
        )
