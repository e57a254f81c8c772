"""Rows of decision-rate plots."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from hiddencause.metrics.aggregation import method_curve
from hiddencause.metrics.decision_rate import at_fractions
from hiddencause.suite.figures import parts, references, theme
from hiddencause.suite.figures.grouping import Setting, joined

KEY = "* best case: no confidence, so sorted by the metric itself."
EXPLANATION = (
    "Each method's data sets are sorted by falling confidence; a curve shows the mean over the "
    "first part of them, with a band of one standard error from two data sets on. "
    "Starred methods have no confidence and are sorted by the metric itself, "
    "which is their best case."
)
CIRCLE_MARKS = (
    "Even a perfect answer of the FCI family (gfci, fci, boss-fci) draws a confounded set without "
    "outside parents with circle marks, which score 0 on F1 confounded."
)
#: Of a row, in inches.
HEIGHT = 1.4
_PERCENTILES = np.arange(1, 101) / 100


def curve_numbers(settings: Sequence[Setting], metrics: Sequence[str]) -> list[pd.DataFrame]:
    return [
        setting.labelled(curve.drop_duplicates("datasets"))
        for setting in settings
        for metric in metrics
        for curve in _curves(setting, metric)
    ]


def curve_rows(
    settings: Sequence[Setting], metrics: Sequence[str], levels: Sequence[pd.DataFrame]
) -> Figure:
    """A row for each setting. `levels` holds the reference scores of each."""
    scores = joined(settings)
    styles = theme.styles(scores["method"])
    curves = [[_curves(setting, metric) for metric in metrics] for setting in settings]
    starred = {
        each["method"].iloc[0] for row in curves for each in row[0] if each["best_case"].any()
    }
    legend = parts.handles(scores, styles, ["setting"], starred) + references.handles()
    titles = [setting.title for setting in settings]
    figure, rows = parts.titled_rows(
        titles, [HEIGHT] * len(titles), [1] * len(metrics), 0.4, legend
    )
    for axes, by_metric, own_levels in zip(rows, curves, levels, strict=True):
        for ax, metric, own in zip(axes, metrics, by_metric, strict=True):
            for curve in own:
                method = curve["method"].iloc[0]
                _draw_curve(ax, curve, styles[method], list(styles).index(method))
            references.draw_levels(ax, own_levels, metric)
            ax.set(xlim=(0, 1.03), xticks=[0, 0.5, 1], xlabel="Most confident tables")
            ax.xaxis.set_major_formatter(PercentFormatter(1))
            parts.metric_axis(ax, metric)
    return figure


def _curves(setting: Setting, metric: str) -> list[pd.DataFrame]:
    """Each method's curve, with a row for each percentile."""
    curves, by_method = [], dict(list(setting.scores.groupby("method")))
    for method in theme.in_order(by_method):
        if len(curve := method_curve(by_method[method], metric)):
            curves.append(at_fractions(curve, _PERCENTILES).reset_index(drop=True))
            curves[-1].insert(0, "method", method)
    return curves


def _draw_curve(ax: Axes, curve: pd.DataFrame, style: theme.Style, place: int) -> None:
    mean, error = curve["mean"], curve["standard_error"]
    # Staggered markers keep curves that coincide, such as those at 0, from hiding each other.
    marked = (7 * place % 33, 33)
    ax.plot(_PERCENTILES, mean, markevery=marked, zorder=3 - place / 100, **style.line())
    ax.fill_between(_PERCENTILES, mean - error, mean + error, color=style.color, alpha=0.12, lw=0)
