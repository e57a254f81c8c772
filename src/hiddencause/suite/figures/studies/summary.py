"""The whole suite in one picture: methods against kinds of data."""

from itertools import groupby

import pandas as pd

from hiddencause.metrics.names import LABELS
from hiddencause.suite.figures import grids, parts, tables, theme
from hiddencause.suite.figures.contract import Rendered, Runs
from hiddencause.suite.figures.grouping import short_names
from hiddencause.suite.figures.kinds import Kind, kinds

_METRICS = ["f1_conf", "recovery", "false_alarm", "false_alarm_3", "seconds"]
_DRAWN = ["f1_conf", "false_alarm", "seconds"]
_HEADINGS = {
    "real_tables": "Real tables",
    "gene_networks": "Gene networks",
    "reged": "Gene networks",
    "varied": "Test of generality",
    "main": "Simulated",
    "unconfounded": "Simulated",
    "untidy": "Simulated, untidy",
    "untidy_unconfounded": "Simulated, untidy",
}
#: Their tasks differ so much that a mean over some cannot stand beside one over all.
_UNLIKE_TASKS = ("real_tables", "reged")


@theme.themed
def figure(runs: Runs) -> Rendered:
    lines = []
    shown = _named(runs.shown)
    for heading, named in groupby(shown, lambda each: _HEADINGS.get(each[1].collection, "Other")):
        lines.append(grids.Line(heading))
        for name, kind in named:
            label = f"{name}†" if kind.measure == "recovery" else name
            lines.append(
                grids.Line(label, _summary(kind).replace({"metric": {"recovery": "f1_conf"}}))
            )
    drawn = grids.grids(lines, _DRAWN, theme.in_order(runs.shown["method"]))
    every = _named(runs.scores)
    numbers = pd.concat([_summary(kind).assign(data=name) for name, kind in every])
    numbers = numbers[["data", *numbers.columns.drop("data")]]
    caption = (
        "Each method's means on each kind of data. F1 confounded says how well the hidden causes "
        "and their children are found, from 0 to 1. False alarms are the share of like tables "
        "without a hidden cause on which a method reports one, where a single <-> edge counts; "
        "the table also counts those of three or more variables, and has the standard errors. "
        "one-cause always answers with one cause of every column."
    )
    notes = [f"Means of {parts.span(numbers['datasets'])} tables.", grids.KEY]
    if any(kind.measure == "recovery" for _, kind in shown):
        notes.append("† Correlation with that column; –: a cause without values.")
    return parts.finish(
        drawn, [numbers], caption, runs, "  ".join(notes), _table(numbers), runs.shown
    )


def _named(scores: pd.DataFrame) -> list[tuple[str, Kind]]:
    found = kinds(scores)
    return list(zip(short_names([kind.setting for kind in found]), found, strict=True))


def _summary(kind: Kind) -> pd.DataFrame:
    summary = kind.summary(_METRICS)
    if kind.collection in _UNLIKE_TASKS:
        summary = summary[summary["datasets"] == summary["datasets"].max()]
    return summary


def _table(numbers: pd.DataFrame) -> pd.DataFrame:
    lines = []
    for name, own in numbers.groupby("data", sort=False):
        for method in theme.in_order(own["method"]):
            rows = own[own["method"] == method]
            line = {"Data": name, "Method": method, "Tables": parts.span(rows["datasets"])}
            line |= {LABELS[metric]: "" for metric in _METRICS}
            lines.append(line | {LABELS[r.metric]: tables.plus_minus(r) for r in rows.itertuples()})
    return pd.DataFrame(lines)
