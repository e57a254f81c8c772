"""Rows of dot plots: a line for each method, a panel for each metric."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from hiddencause.suite.figures import parts, references, theme
from hiddencause.suite.figures.grouping import Setting

KEY = "Bars: ± 1 standard error."


def height(setting: Setting) -> float:
    return 0.16 * max(3, setting.scores["method"].nunique())


def fitting_page(settings: Sequence[Setting]) -> list[Setting]:
    return list(settings[: parts.fitting_page([height(setting) for setting in settings])])


def dot_rows(
    settings: Sequence[Setting],
    summaries: Sequence[pd.DataFrame],
    metrics: Sequence[str],
    order: Sequence[str],
    levels: Sequence[pd.DataFrame] = (),
) -> Figure:
    """A row for each setting, with the methods from top to bottom in `order`.

    `levels` holds the reference scores of each setting.
    """
    figure, rows = parts.titled_rows(
        [setting.title for setting in settings],
        [height(setting) for setting in settings],
        [1] * len(metrics),
        margin=0.4,
        legend=references.handles() if levels else (),
    )
    for at, (setting, summary, axes) in enumerate(zip(settings, summaries, rows, strict=True)):
        methods = label_lines(axes, setting.scores, order)
        for ax, metric in zip(axes, metrics, strict=True):
            draw_dots(ax, summary[summary["metric"] == metric], methods, order)
            if levels and (summary["metric"] == metric).any():
                references.draw_levels(ax, levels[at], metric, along="x")
            parts.metric_axis(ax, metric, along="x")
    return figure


def label_lines(axes: np.ndarray, scores: pd.DataFrame, order: Sequence[str]) -> list[str]:
    """Give each method of `scores` a line in all `axes`, and return them from the top."""
    by_method = dict(list(scores.groupby("method")))
    methods = [method for method in order if method in by_method]
    for ax in axes:
        ax.set_yticks(range(len(methods)), [""] * len(methods))
        ax.set_ylim(max(1, len(methods)) - 0.5, -0.5)
    axes[0].set_yticklabels(
        [f"{theme.literal(name)} ({parts.count_label(by_method[name])})" for name in methods]
    )
    return methods


def draw_dots(ax: Axes, summary: pd.DataFrame, methods: list[str], order: Sequence[str]) -> None:
    styles = theme.styles(order)
    for row in summary[summary["method"].isin(methods)].dropna(subset="mean").itertuples():
        error = None if pd.isna(row.standard_error) else row.standard_error
        place, style = methods.index(row.method), styles[row.method]
        ax.errorbar(row.mean, place, xerr=error, fmt=style.marker, color=style.color)
