"""Rows of dot plots: a line for each method, a panel for each metric."""

from collections.abc import Callable, Sequence

import pandas as pd
from matplotlib.figure import Figure

from hiddencause.metrics.aggregation import summarise
from hiddencause.suite.figures import parts, theme
from hiddencause.suite.figures.grouping import Setting

KEY = "Bars: ± 1 standard error."


def dot_rows(
    settings: Sequence[Setting],
    metrics: Sequence[str],
    order: Sequence[str],
    summarised: Callable[[pd.DataFrame, Sequence[str]], pd.DataFrame] = summarise,
) -> tuple[Figure, list[pd.DataFrame]]:
    """A row for each setting, with the methods from top to bottom in `order`."""
    styles = theme.styles(order)
    figure, rows = parts.titled_rows(
        [setting.title for setting in settings],
        [0.2 * max(3, setting.scores["method"].nunique()) for setting in settings],
        [10 / len(metrics)] * len(metrics),
    )
    numbers = []
    for setting, axes in zip(settings, rows, strict=True):
        by_method = dict(list(setting.scores.groupby("method")))
        methods = [method for method in order if method in by_method]
        summary = summarised(setting.scores, metrics)
        for ax, metric in zip(axes, metrics, strict=True):
            for row in summary[summary["metric"] == metric].dropna(subset="mean").itertuples():
                error = None if pd.isna(row.standard_error) else row.standard_error
                place, style = methods.index(row.method), styles[row.method]
                ax.errorbar(row.mean, place, xerr=error, fmt=style.marker, color=style.color)
            ax.set_yticks(range(len(methods)), [""] * len(methods))
            ax.set_ylim(max(1, len(methods)) - 0.5, -0.5)
            parts.metric_axis(ax, metric, along="x")
        axes[0].set_yticklabels(
            [f"{theme.literal(name)} ({parts.count_label(by_method[name])})" for name in methods]
        )
        numbers.append(setting.labelled(summary))
    return figure, numbers
