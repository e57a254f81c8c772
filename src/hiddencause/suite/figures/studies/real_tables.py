"""Every method on real tables and gene networks: a line for each task, a column for each method."""

import pandas as pd

from hiddencause.datasets.real_index import TASKS
from hiddencause.errors import InputError
from hiddencause.metrics.aggregation import summarise, with_alarms
from hiddencause.metrics.names import LABELS
from hiddencause.suite.figures import grids, parts, tables, theme
from hiddencause.suite.figures.contract import Rendered, Runs

_MEAN = "mean"
_GENE_CREDIT = "Scutari's bnlearn repository, as in pgmpy 1.0.0"
_KEY = f"{grids.KEY}  –: a cause without values."
#: By the kind of truth: a heading, and the metric.
_BLOCKS = {
    "key": ("Tests and questionnaires with a key: F1 confounded", "f1_conf"),
    "recorded": ("A recorded column taken away: correlation with the best cause", "recovery"),
    "none": ("Experiments without a hidden cause: false alarms, %", "false_alarm"),
    "genes": ("Gene networks with a root hidden (simulated rows): F1 confounded", "f1_conf"),
}


@theme.themed
def figure(runs: Runs) -> Rendered:
    scores = _with_tasks(runs.scores)
    if scores.empty:
        raise InputError("This figure needs the collection real_tables or gene_networks.")
    lines, shown = [], _with_tasks(runs.shown)
    for kind, summary in _summaries(shown).items():
        lines.append(grids.Line(_BLOCKS[kind][0]))
        for name, task in summary.groupby("task", sort=False):
            lines.append(grids.Line(_label(task.iloc[0]), task, name != _MEAN))
    drawn = grids.grids(lines, [grids.ANY], theme.in_order(shown["method"]))
    caption = (
        "Hidden causes in published tables, with their rows × columns; the table credits each. "
        "The truths are approximate: real items also have minor causes, and other hidden ones may "
        "exist. A recorded column is compared with the values of the cause that follows it best, "
        "by the correlation ratio if it holds labels; without a cause the score is 0. A mean "
        "stands only for a method that has a score on every line above it."
    )
    numbers = list(_summaries(scores).values())
    table = _table(pd.concat(numbers), theme.in_order(scores["method"]))
    return parts.finish(drawn, numbers, caption, runs, _KEY, table, runs.shown)


def _summaries(scores: pd.DataFrame) -> dict[str, pd.DataFrame]:
    return {
        kind: _summary(own, metric)
        for kind, (_, metric) in _BLOCKS.items()
        if len(own := scores[scores["truth"] == kind])
    }


def _with_tasks(scores: pd.DataFrame) -> pd.DataFrame:
    """Adds each run's task, kind of truth and credit. A gene network's draws are one task."""
    real = scores[scores["collection"] == "real_tables"]
    real = real.assign(
        task=real["dataset"],
        truth=[TASKS[name].truth for name in real["dataset"]],
        credit=[TASKS[name].credit for name in real["dataset"]],
    )
    genes = scores[scores["collection"] == "gene_networks"]
    tasks = [name.rpartition("-")[0] for name in genes["dataset"]]
    both = pd.concat([real, genes.assign(task=tasks, truth="genes", credit=_GENE_CREDIT)])
    return with_alarms(both)


def _summary(scores: pd.DataFrame, metric: str) -> pd.DataFrame:
    """A row for each task and method, and for each method's mean over all tasks."""
    tasks = summarise(scores, [metric], ["truth", "task", "rows", "variables", "credit"])
    scored = tasks.groupby("method")["mean"].transform("count")
    means = (
        tasks[scored == tasks["task"].nunique()]
        .groupby(["truth", "method", "metric"], sort=False)
        .agg(
            mean=("mean", "mean"),
            standard_error=("mean", "sem"),
            datasets=("datasets", "sum"),
            failed=("failed", "sum"),
        )
    )
    return pd.concat([tasks, means.reset_index().assign(task=_MEAN)], ignore_index=True)


def _label(task: pd.Series) -> str:
    if task["task"] == _MEAN:
        return _MEAN
    return f"{task['task']}  {task['rows']:,.0f} × {task['variables']:.0f}"


def _table(numbers: pd.DataFrame, methods: list[str]) -> pd.DataFrame:
    lines = []
    for (_, _, metric), task in numbers.groupby(["truth", "task", "metric"], sort=False):
        cells = {row.method: tables.plus_minus(row) for row in task.itertuples()}
        first = task.iloc[0]
        front = {"Table": _label(first), "Measure": LABELS[metric]}
        lines.append(front | dict.fromkeys(methods, "") | cells | {"Source": first["credit"]})
    return pd.DataFrame(lines).fillna("")
