"""Rows of decision-rate plots."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import PercentFormatter

from hiddencause.metrics.aggregation import method_curve
from hiddencause.metrics.decision_rate import at_fractions
from hiddencause.suite.figures import parts, theme
from hiddencause.suite.figures.grouping import Setting

KEY = "* best case: no confidence, so sorted by the metric itself.  Bands: ± 1 standard error."
EXPLANATION = (
    "Each method's data sets are sorted by falling confidence; a curve shows the mean over the "
    "first part of them, with a band of one standard error. Starred methods have no confidence "
    "and are sorted by the metric itself, which is their best case."
)
CIRCLE_MARKS = (
    "Even a perfect answer of the FCI family (gfci, fci, boss-fci) draws a confounded set without "
    "outside parents with circle marks, which score 0 on F1 confounded."
)
_PERCENTILES = np.arange(1, 101) / 100


def curve_rows(
    settings: Sequence[Setting],
    metrics: Sequence[str],
    references: Sequence[pd.DataFrame] | None = None,
) -> tuple[Figure, list[pd.DataFrame]]:
    """A row for each setting. `references` holds the true PAG's scores for each row."""
    styles = theme.styles(name for setting in settings for name in setting.scores["method"])
    figure, rows = parts.titled_rows(
        [setting.title for setting in settings],
        [parts.row_height(setting.scores, extra_lines=1) for setting in settings],
        [2.2] * len(metrics) + [2.0],
    )
    numbers = []
    for row, (setting, axes) in enumerate(zip(settings, rows, strict=True)):
        best_case, extra = set(), []
        for ax, metric in zip(axes, metrics, strict=False):
            for method in theme.in_order(setting.scores["method"]):
                curve = method_curve(setting.scores[setting.scores["method"] == method], metric)
                if len(curve):
                    curve = at_fractions(curve, _PERCENTILES).drop_duplicates("datasets")
                    _draw_curve(ax, curve, styles[method], list(styles).index(method))
                    curve.insert(0, "method", method)
                    numbers.append(setting.labelled(curve))
                    best_case |= {method} if curve["best_case"].any() else set()
            if references is not None and len(references[row]):
                extra = [_draw_reference(ax, references[row], metric)]
            ax.set(xlim=(0, 1.03), xticks=[0, 0.5, 1], xlabel="Data sets, most confident first")
            ax.xaxis.set_major_formatter(PercentFormatter(1))
            parts.metric_axis(ax, metric)
        parts.legend(axes[-1], setting.scores, styles, best_case, extra)
    return figure, numbers


def _draw_curve(ax: Axes, curve: pd.DataFrame, style: theme.Style, place: int) -> None:
    # The most confident data set stands for every fraction below its own.
    points = curve.iloc[[0, *range(len(curve))]]
    fraction, mean, error = [0, *curve["fraction"]], points["mean"], points["standard_error"]
    # Staggered markers keep curves that coincide, such as those at 0, from hiding each other.
    step = max(1, len(curve) // 4)
    marked = (1 + place % step, step)
    ax.plot(fraction, mean, markevery=marked, zorder=3 - place / 100, **style.line())
    ax.fill_between(fraction, mean - error, mean + error, color=style.color, alpha=0.1, linewidth=0)


def _draw_reference(ax: Axes, scores: pd.DataFrame, metric: str) -> Line2D:
    level = scores[metric].mean()
    return ax.axhline(level, color="#c8c8c8", linewidth=3, zorder=1, label="true PAG (mean)")
