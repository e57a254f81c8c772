"""Two answers that need no method, as lines to hold the methods against."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import networkx as nx
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from hiddencause.metrics.ceiling import TRUE_PAG, true_pag
from hiddencause.metrics.matching import largest_confounded_set
from hiddencause.metrics.scores import score
from hiddencause.network import Confounder, Network
from hiddencause.suite.figures.theme import Style
from hiddencause.suite.memo import remembered

ONE_CAUSE = "one cause of everything"
STYLES = {TRUE_PAG: Style("#c4d7e6", ""), ONE_CAUSE: Style("#dedad2", "")}
#: The true PAG of a dense graph takes as long as a method does, and more of a larger one.
_MOST_TABLES, _MOST_VARIABLES = 20, 200
EXPLANATION = (
    "The pale bands are the mean scores of the true PAG, which is the FCI family's answer from "
    f"unlimited data, and of one cause of everything, on up to {_MOST_TABLES} tables."
)


def reference_scores(
    scores: pd.DataFrame, truths: Mapping[str, Network], most: int = _MOST_TABLES
) -> pd.DataFrame:
    """Rows like those of `scores` on its first data sets, as if the two were methods."""
    rows = []
    for run in scores.drop_duplicates("dataset").head(most).to_dict("records"):
        truth = truths[run["dataset"]]
        rows += [run | own for own in remembered(("references", truth), partial(_scored, truth))]
    return pd.DataFrame(rows)


def _scored(truth: Network) -> list[dict[str, Any]]:
    answers = {ONE_CAUSE: Network(truth.variables, (), (Confounder(truth.variables),))}
    if _has_pag(truth):
        answers[TRUE_PAG] = true_pag(truth)
    return [
        {"method": name, "status": "ok", "seconds": None, "confidence": None}
        | score(truth, answer)
        | {"largest_set": largest_confounded_set(answer)}
        for name, answer in answers.items()
    ]


def draw_levels(ax: Axes, references: pd.DataFrame, metric: str, along: str = "y") -> None:
    """They matter for the F1 scores; elsewhere one cause would only stretch the axis."""
    if metric.startswith("f1"):
        for name, level in references.groupby("method")[metric].mean().items():
            line = ax.axhline if along == "y" else ax.axvline
            line(level, color=STYLES[name].color, linewidth=3, zorder=1)


def handles() -> list[Line2D]:
    return [Line2D([], [], color=each.color, lw=3, label=name) for name, each in STYLES.items()]


def _has_pag(truth: Network) -> bool:
    """A user's truth may be partly directed, or have cycles."""
    arrows = nx.DiGraph([(edge.source, edge.target) for edge in truth.edges])
    is_dag = all(edge.kind == "-->" for edge in truth.edges) and nx.is_directed_acyclic_graph(
        arrows
    )
    return is_dag and len(truth.variables) <= _MOST_VARIABLES
