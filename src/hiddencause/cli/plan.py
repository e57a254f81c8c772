"""`hiddencause plan`: experiments that are enough to identify a noisy-OR model."""

import argparse
import json

from hiddencause.cli.knowledge_options import add_knowledge_options, knowledge_arguments
from hiddencause.cli.noisy_or import COUNTS_HELP
from hiddencause.cli.table_options import add_table_options, table_options


def add_command(subparsers: "argparse._SubParsersAction[argparse.ArgumentParser]") -> None:
    summary = "list experiments that are enough to identify a noisy-OR model"
    parser = subparsers.add_parser("plan", help=summary, description=summary)
    parser.set_defaults(run=run)
    start = parser.add_mutually_exclusive_group(required=True)
    start.add_argument("variables", metavar="NAME", nargs="*", default=[], help="the variables")
    start.add_argument("--after", metavar="TABLE", help="list what these experiments still lack")
    add = parser.add_argument
    add("--at-once", metavar="K", type=int, help="randomise at most K variables in an experiment")
    add(
        "--knock-out",
        action=argparse.BooleanOptionalAction,
        help="hold one variable at 0 in each experiment (default: only after such experiments)",
    )
    add("--cannot-set", metavar="NAME", nargs="+", action="extend", help="never propose these")
    add("--counts", metavar="NAME", help=COUNTS_HELP)
    add("--json", action="store_true", help="print the experiments as JSON")
    add_knowledge_options(parser)
    add_table_options(parser)


def run(args: argparse.Namespace) -> None:
    from hiddencause.noisy_or import plan, plan_after
    from hiddencause.noisy_or.summary import step

    options = knowledge_arguments(args) | {"cannot_set": args.cannot_set}
    if args.after is None:
        design = plan(args.variables, args.at_once, knock_out=bool(args.knock_out), **options)
    else:
        options |= table_options(args) | {"counts": args.counts}
        design = plan_after(args.after, args.at_once, knock_out=args.knock_out, **options)
    if args.json:
        content = {"format_version": 1, "experiments": design, "knock_out": design.knock_out}
        print(json.dumps(content, indent=2))
        return
    if not design:
        print("These experiments are enough already.")
    for number, names in enumerate(design, start=1):
        print(f"{number}. {step(names, design.knock_out)}")
