"""Every method on real tables and gene networks: a line for each task, a column for each method."""

import textwrap
from dataclasses import dataclass

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.patches import Rectangle

from hiddencause.datasets.real_index import TASKS
from hiddencause.errors import InputError
from hiddencause.metrics.aggregation import null_runs, summarise
from hiddencause.suite.figures import parts, theme
from hiddencause.suite.figures.contract import Rendered, Runs

_MEAN = "mean"
_GENE_CREDIT = "Scutari's bnlearn repository, as in pgmpy 1.0.0"
_KEY = "Blank: not run.  –: a cause without values.  ✕: a failed run."
#: In inches.
_LINE, _LABELS, _CELL, _CREDITS = 0.24, 1.65, 0.5, 2.3


@dataclass(frozen=True)
class _Block:
    title: str
    metric: str
    colours: str = "Blues"


#: By the kind of truth.
_BLOCKS = {
    "key": _Block("Tests and questionnaires with a key: F1 confounded", "f1_conf"),
    "recorded": _Block("A recorded column taken away: correlation with the best cause", "recovery"),
    "none": _Block("Experiments without a hidden cause: false alarms", "false_alarm", "Reds"),
    "genes": _Block("Gene networks with a root hidden (simulated rows): F1 confounded", "f1_conf"),
}


@theme.themed
def figure(runs: Runs) -> Rendered:
    scores = _with_tasks(runs.scores)
    if scores.empty:
        raise InputError("This figure needs the collection real_tables or gene_networks.")
    methods = theme.in_order(scores["method"])
    kinds = [kind for kind in _BLOCKS if kind in set(scores["truth"])]
    tables = [_summary(scores[scores["truth"] == kind], _BLOCKS[kind].metric) for kind in kinds]
    lines = [table["task"].nunique() + 1 for table in tables]
    heading = 0.2 + 0.045 * max(map(len, methods))
    drawn = theme.blank(
        _LABELS + _CELL * max(4, len(methods)) + _CREDITS, _LINE * sum(lines) + heading + 0.5
    )
    axes = drawn.subplots(len(kinds), squeeze=False, height_ratios=lines)[:, 0]
    for ax, kind, table in zip(axes, kinds, tables, strict=True):
        _draw_block(ax, _BLOCKS[kind], table, methods)
    axes[0].set_xticks(range(len(methods)), map(theme.literal, methods), rotation=40, ha="left")
    caption = (
        "Hidden causes in published tables, each with its rows × columns and its source. The "
        "truths are approximate: real items also have minor causes, and other hidden causes may "
        "exist. A recorded column is compared with the values of the cause that follows it best, "
        "by the correlation ratio if it holds labels; without a cause the score is 0. A mean "
        "stands only for a method that has a score on every line above it."
    )
    return parts.finish(drawn, tables, caption, runs, _KEY)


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
    return both.assign(false_alarm=null_runs(both)["false_alarm"])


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


def _draw_block(ax: Axes, block: _Block, table: pd.DataFrame, methods: list[str]) -> None:
    tasks = table.drop_duplicates("task")
    place = {task: line for line, task in enumerate(tasks["task"])}
    for row in table.itertuples():
        column, line = methods.index(row.method), place[row.task]
        share = np.nan_to_num(row.mean)
        shade = colormaps[block.colours](0.04 + 0.8 * share)
        ax.add_patch(Rectangle((column - 0.5, line - 0.5), 1, 1, facecolor=shade))
        text = "–" if np.isnan(row.mean) else f"{row.mean:.2f}"
        if block.metric == "false_alarm" and row.task != _MEAN and not row.failed:
            text = "alarm" if row.mean else "none"
        font = {"fontsize": theme.SMALL, "color": "white" if share > 0.7 else "black"}
        font["fontweight"] = "bold" if row.task == _MEAN else "normal"
        ax.text(column, line, text + "✕" * bool(row.failed), font, ha="center", va="center")
    labels = []
    for line, row in enumerate(tasks.itertuples()):
        if row.task == _MEAN:
            labels.append(_MEAN)
            continue
        labels.append(f"{row.task}  {row.rows:,.0f} × {row.variables:.0f}")
        credit = textwrap.fill(row.credit, 52)
        ax.text(len(methods) - 0.4, line, credit, size=5.5, color=theme.GREY, va="center")
    ax.set_yticks(range(len(labels)), labels, fontsize=theme.SMALL)
    # The title takes a line of its own, under the methods' names.
    ax.set(xlim=(-0.5, len(methods) - 0.5), ylim=(len(labels) - 0.5, -1.5), xticks=[])
    ax.text(-0.5, -1, block.title, weight="bold", va="center", in_layout=False)
    ax.tick_params(length=0, labeltop=True, labelbottom=False)
    ax.spines[:].set_visible(False)
    ax.grid(False)
