"""Rows of plots that show each method's mean against one setting."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from hiddencause.metrics.aggregation import summarise
from hiddencause.suite.figures import parts, references, theme
from hiddencause.suite.figures.contract import Runs
from hiddencause.suite.figures.grouping import Setting, joined, split
from hiddencause.suite.planning.collection import PARAMETER

KEY = "Bars: ± 1 standard error.  Hollow markers: some runs failed.  n: data sets of each point."
EXPLANATION = "Points are means with one standard error; a hollow one includes failed runs."

#: Of a row, in inches.
_HEIGHT = 1.45
_AXIS_LABELS = {
    "variables": "Variables",
    "rows": "Rows",
    "confounders": "Confounders",
    "children": "Children",
}


def sweep_rows(
    runs: Runs, swept: Sequence[str], metrics: Sequence[str], with_levels: bool = True
) -> tuple[Figure, pd.DataFrame]:
    """A row for each swept column and each setting of the others, and the runs in those rows."""
    sweeps = _find_sweeps(runs.shown, swept, runs.swept)
    sweeps = sweeps[: parts.fitting_page([_HEIGHT] * len(sweeps))]
    scores, styles = joined([setting for _, setting in sweeps]), theme.styles(runs.shown["method"])
    legend = parts.handles(scores, styles, ["setting", *swept])
    figure, rows = parts.titled_rows(
        [setting.title for _, setting in sweeps],
        [_HEIGHT] * len(sweeps),
        [1] * len(metrics),
        legend=legend + (references.handles() if with_levels else []),
    )
    for (column, setting), axes in zip(sweeps, rows, strict=True):
        summary = summarise(setting.scores, metrics, by=[column])
        levels = reference_summary(setting, column, metrics, runs) if with_levels else summary[:0]
        for ax, metric in zip(axes, metrics, strict=True):
            both = pd.concat([summary, levels]) if metric.startswith("f1") else summary
            draw_sweep(ax, both[both["metric"] == metric], column, styles)
            parts.metric_axis(ax, metric)
    return figure, runs.scores.loc[scores.index.unique()]


def sweep_numbers(runs: Runs, swept: Sequence[str], metrics: Sequence[str]) -> list[pd.DataFrame]:
    return [
        setting.labelled(summarise(setting.scores, metrics, by=[column])).assign(swept=column)
        for column, setting in _find_sweeps(runs.scores, swept, runs.swept)
    ]


def reference_summary(
    setting: Setting, column: str, metrics: Sequence[str], runs: Runs
) -> pd.DataFrame:
    points = setting.scores.groupby(column, dropna=False, sort=False)
    levels = [references.reference_scores(scores, runs.truths) for _, scores in points]
    return summarise(pd.concat(levels, ignore_index=True), metrics, by=[column])


def _find_sweeps(
    scores: pd.DataFrame, swept: Sequence[str], others: Sequence[str]
) -> list[tuple[str, Setting]]:
    """The settings along which a column varies, and single points that none of them covers."""
    candidates = [
        (column, setting)
        for column in swept
        for setting in split(scores, pooled=[column], swept=others)
    ]
    varying = [each for each in candidates if each[1].scores[each[0]].nunique() > 1]
    covered = {row for _, setting in varying for row in setting.scores.index}
    return varying + [
        (column, setting)
        for column, setting in candidates
        if column == swept[0] and covered.isdisjoint(setting.scores.index)
    ]


def draw_sweep(
    ax: Axes, summary: pd.DataFrame, column: str, styles: Mapping[str, theme.Style]
) -> None:
    summary = summary.assign(x=_lay_out_axis(ax, summary[column])).sort_values("x")
    ax.set_xlabel(theme.literal(_AXIS_LABELS.get(column, column.removeprefix(PARAMETER))))
    for name, style in references.STYLES.items():
        if len(points := summary[summary["method"] == name]):
            ax.plot(points["x"], points["mean"], color=style.color, linewidth=3, zorder=1)
    for place, (method, style) in enumerate(styles.items()):
        points = summary[summary["method"] == method]
        if points["mean"].notna().any():
            layer = 3 - place / 100
            x, mean, error = points["x"], points["mean"], points["standard_error"].fillna(0)
            ax.errorbar(x, mean, error, elinewidth=0.7, zorder=layer, **style.line())
            hollow = points["failed"] > 0
            (marks,) = ax.plot(x[hollow], mean[hollow], zorder=layer + 1, **style.line())
            marks.set(linestyle="", markerfacecolor="white", markeredgewidth=0.8)


def _lay_out_axis(ax: Axes, values: pd.Series) -> pd.Series:
    """Put a tick at the swept values, as far as they fit, and return their positions."""
    if values.dtype.kind not in "iuf" or values.hasnans:
        positions, names = pd.factorize(values.astype(object).fillna("default").astype(str))
        ax.set_xticks(range(len(names)), map(theme.literal, names), rotation=30, ha="right")
        return pd.Series(positions, index=values.index)
    levels = np.unique(values.to_numpy(float))
    logarithmic = levels[0] > 0 and levels[-1] >= 10 * levels[0]
    ax.set_xscale("log" if logarithmic else "linear")
    spots = np.log(levels) if logarithmic else levels
    labels = [f"{level:,.10g}" for level in levels]
    room = np.ptp(spots) * (max(map(len, labels)) + 1) / 22
    shown = [0]
    for index in range(1, len(levels)):
        if spots[index] - spots[shown[-1]] >= room:
            shown.append(index)
    ax.set_xticks(levels[shown], [labels[index] for index in shown])
    ax.set_xticks(levels, [""] * len(levels), minor=True)
    return values
