"""`hiddencause discover`: the graph and hidden common causes of one table."""

import argparse
import csv
import json
import logging
from pathlib import Path
from typing import Any

from hiddencause.cli.knowledge_options import add_knowledge_options, knowledge_arguments
from hiddencause.cli.table_options import add_table_options, table_options
from hiddencause.errors import InputError

logger = logging.getLogger(__name__)


def add_command(subparsers: "argparse._SubParsersAction[argparse.ArgumentParser]") -> None:
    summary = "find the causal graph of a table and its hidden common causes"
    parser = subparsers.add_parser("discover", help=summary, description=summary)
    parser.set_defaults(run=run)

    add = parser.add_argument_group("input").add_argument
    add(
        "table",
        metavar="TABLE",
        help="text, Excel, Parquet, SPSS or the like; one sample in each row",
    )
    add(
        "--drop",
        metavar="NAME",
        action="append",
        default=[],
        help="leave a column out (repeatable)",
    )
    names: dict[str, Any] = {"metavar": "NAME", "nargs": "+", "action": "extend"}
    add("--categorical", **names, help="columns whose numbers only name groups")
    add(
        "--ordinal",
        metavar="NAME[=LOW,...,HIGH]",
        action="append",
        type=_name_with_list,
        help="a column's levels in order (repeatable)",
    )
    key: dict[str, Any] = {"metavar": "NAME", "type": lambda name: name != "none" and name}
    add("--time", **key, help="the column that orders the rows, or row, or none (default: a date)")
    add("--subject", **key, help="the column that marks repeated measures, or none")
    add(
        "--rows",
        metavar="N",
        type=int,
        help="the samples behind a covariance or correlation matrix",
    )
    add_table_options(parser)
    add_knowledge_options(parser)

    add = (
        parser.add_argument_group("your own hypothesis").add_mutually_exclusive_group().add_argument
    )
    add("--causes", metavar="N", type=int, help="fit the best model with so many hidden causes")
    add(
        "--cause",
        metavar="NAME=CHILD,CHILD,...",
        action="append",
        type=_name_with_list,
        help="fit this hidden cause (repeatable)",
    )

    add = parser.add_argument_group("method").add_argument
    add("--method", default="cdhc", help="one that `hiddencause methods` lists (default: cdhc)")
    add(
        "--set",
        metavar="NAME=VALUE",
        action="append",
        default=[],
        type=_setting,
        help="a setting of the method, such as equal_noise=true (repeatable)",
    )
    add("--seed", metavar="N", type=int, default=0, help="(default: 0)")
    add("--bootstrap", metavar="N", type=int, default=0, help="refit N resamples, for stability")
    add("--jobs", metavar="N", type=int, help="processes for the resamples (default: all cores)")

    add = parser.add_argument_group("output").add_argument
    add("--json", action="store_true", help="print the whole result as JSON, not a summary")
    add(
        "--effect",
        metavar=("SOURCE", "TARGET"),
        nargs=2,
        action="append",
        default=[],
        help="estimate a total effect, adjusted for hidden causes (repeatable)",
    )
    add("--plot", metavar="FILE", help="draw the network: .png, .pdf, .svg or .jpg")
    add(
        "--graph",
        metavar="FILE",
        help="export the network: .dot, .graphml, .dagitty, .lavaan or .R",
    )
    add("--report", metavar="FILE", help="write the summary, pictures and tables: .html")
    add("--hidden-values", metavar="FILE", help="save each row's hidden values: .csv or .tsv")


def _name_with_list(text: str) -> dict[str, list[str]]:
    name, _, items = text.partition("=")
    return {name: next(csv.reader([items], skipinitialspace=True))}


def _setting(text: str) -> tuple[str, Any]:
    name, equals, value = text.partition("=")
    if not equals:
        raise argparse.ArgumentTypeError(f"write a setting as NAME=VALUE, not {text!r}")
    name = name.strip().replace("-", "_")
    try:
        return name, json.loads(value.lower())
    except ValueError:
        return name, value


def run(args: argparse.Namespace) -> None:
    from hiddencause.api import discover
    from hiddencause.output import exports
    from hiddencause.output.findings import as_json
    from hiddencause.output.text import wrapped
    from hiddencause.result import Result

    outputs = [
        (path, suffixes, save)
        for path, suffixes, save in (
            (args.plot, exports.PICTURE_SUFFIXES, Result.save_plot),
            (args.graph, exports.GRAPH_SUFFIXES, Result.save_graph),
            (args.report, exports.REPORT_SUFFIXES, Result.save_report),
            (args.hidden_values, exports.TABLE_SUFFIXES, Result.save_hidden_values),
        )
        if path is not None
    ]
    # A wrong file name should not cost the user a long fit.
    for path, suffixes, _ in outputs:
        exports.check_output(path, suffixes, Path(args.table).expanduser())

    names: tuple[str, ...] = ("table", "method", "seed", "drop", "bootstrap", "jobs")
    names += ("categorical", "ordinal", "time", "subject", "rows", "causes")
    options = {name: getattr(args, name) for name in names} | table_options(args)
    options |= knowledge_arguments(args)
    if args.cause:
        options["causes"] = {name: each[name] for each in args.cause for name in each}
        if len(options["causes"]) < len(args.cause):
            raise InputError("Each --cause needs a name of its own.")
    for name, _ in args.set:
        if name in options:
            raise InputError(f"{name} is not a setting of a method; see `discover --help`.")
    result = discover(**options, **dict(args.set))
    # Nor should an effect that cannot be estimated, so its error comes last.
    effects, refusals = [], []
    for source, target in args.effect:
        try:
            effects.append(result.effect(source, target))
        except InputError as error:
            refusals.append(error)
    if args.json:
        asked = {"effects": as_json([each.to_dict() for each in effects])} if effects else {}
        print(json.dumps(result.to_dict() | asked, indent=2))
    else:
        print(result, *("\n".join(wrapped(str(each), "")) for each in effects), sep="\n\n")
    if args.hidden_values and not result.confounders:
        logger.warning("No hidden cause was found, so %s has only labels.", args.hidden_values)
    for path, _, save in outputs:
        save(result, path)
    if refusals:
        raise refusals[0]
