"""`hiddencause noisy-or`: links, confounding and predictions from binary experiments."""

import argparse
import json
from pathlib import Path

from hiddencause.cli.knowledge_options import add_knowledge_options, knowledge_arguments
from hiddencause.cli.table_options import add_table_options, table_options
from hiddencause.errors import InputError

COUNTS_HELP = "the column that says how often each row occurred"


def add_command(subparsers: "argparse._SubParsersAction[argparse.ArgumentParser]") -> None:
    summary = "fit a noisy-OR model with hidden confounding to experiments on binary variables"
    parser = subparsers.add_parser("noisy-or", help=summary, description=summary)
    parser.set_defaults(run=run)
    add = parser.add_argument
    add(
        "table",
        metavar="TABLE",
        help="binary columns, and `intervened`: the names set in that row, joined by +",
    )
    add("--counts", metavar="NAME", help=COUNTS_HELP)
    add("--method", help="id, ec, em or pairwise (default: the best that the rows support)")
    add("--json", action="store_true", help="print the whole result as JSON, not a summary")
    add("--plot", metavar="FILE", help="draw the model: .png, .pdf, .svg or .jpg")
    add_knowledge_options(parser)
    add_table_options(parser)

    prediction = parser.add_argument_group("prediction, such as --predict C=1 --do A=1 B=0")
    for option, meaning in (
        ("--predict", "the event whose probability is wanted"),
        ("--do", "variables that are set by hand"),
        ("--given", "variables that are seen"),
    ):
        prediction.add_argument(
            option, metavar="NAME=VALUE", nargs="+", action="extend", default=[], help=meaning
        )


def _assignments(texts: list[str]) -> dict[str, str]:
    values: dict[str, str] = {}
    for text in texts:
        name, equals, value = (part.strip() for part in text.rpartition("="))
        if not equals or values.setdefault(name, value) != value:
            raise InputError(f"Give each variable one value, as NAME=0 or NAME=1, not {text!r}.")
    return values


def run(args: argparse.Namespace) -> None:
    from hiddencause.noisy_or import fit
    from hiddencause.output import exports

    event, do, given = map(_assignments, (args.predict, args.do, args.given))
    if (do or given) and not event:
        raise InputError("Say what to predict, such as --predict C=1.")
    if args.plot is not None:
        exports.check_output(args.plot, exports.PICTURE_SUFFIXES, Path(args.table).expanduser())

    options = table_options(args) | knowledge_arguments(args)
    model = fit(args.table, args.method, counts=args.counts, **options)
    content, text = model.to_dict(), str(model)
    if event:
        probability = model.probability(event, do, given)
        content["prediction"] = {"event": event, "do": do, "given": given}
        low, high = model.interval(event, do, given)
        content["prediction"] |= {"probability": probability, "low": low, "high": high}
        conditions = [f"do({_written(do)})" if do else "", _written(given)]
        question = [_written(event), ", ".join(filter(None, conditions))]
        text += f"\n\nP({' | '.join(filter(None, question))}) = {probability:.4g}"
        text += f" (95% interval {low:.3g} to {high:.3g})"
    print(json.dumps(content, indent=2) if args.json else text)
    if args.plot is not None:
        model.save_plot(args.plot)


def _written(values: dict[str, str]) -> str:
    return ", ".join(f"{name}={value}" for name, value in values.items())
