"""Shaded grids of numbers: a line for each kind of data, a column for each method."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.collections import PatchCollection
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from hiddencause.metrics.names import LABELS
from hiddencause.suite.figures import parts, theme

KEY = "Blank: not run.  ✕: failed runs."
#: In place of a metric: a grid of whichever each line has.
ANY = ""
#: In inches: a line, and the narrowest column that holds its number.
_LINE, _CELL = 0.165, 0.19
_COLOURS = {"false_alarm": "Reds", "false_alarm_3": "Reds", "seconds": "Greys"}
_TITLES = {
    "false_alarm": "False alarms, %",
    "false_alarm_3": "Of three or more variables, %",
}


@dataclass(frozen=True)
class Line:
    label: str
    #: As `summarise` gives it. None makes the line a heading.
    summary: pd.DataFrame | None = None
    #: Not if it only sums up other lines.
    counts_failures: bool = True


def grids(
    lines: Sequence[Line],
    metrics: Sequence[str],
    methods: Sequence[str],
    titles: Mapping[str, str] | None = None,
) -> Figure:
    """A grid for each metric, as far as the page has room; the study's table has them all."""
    labels = 0.15 + parts.LETTER * max(
        len(each.label) for each in lines if each.summary is not None
    )
    beside = int(np.clip((theme.room() - labels) // (_CELL * len(methods) + 0.07), 1, len(metrics)))
    longest = parts.LETTER * max(map(len, methods))
    is_upright = longest + 0.35 > (theme.room() - labels) / beside / len(methods)
    heading = 0.3 + (longest if is_upright else parts.LINE)
    height = _LINE * len(lines) + heading
    rows = int(np.clip((theme.PAGE_HEIGHT - 0.4) // height, 1, -(-len(metrics) // beside)))
    figure = theme.blank(rows * height + 0.4)
    axes = figure.subplots(rows, beside, squeeze=False)
    for ax in axes.flat[len(metrics) :]:
        ax.set_axis_off()
    for ax, metric in zip(axes.flat, metrics, strict=False):
        _draw_grid(ax, lines, metric, methods)
        ax.tick_params(axis="x", labelrotation=90 if is_upright else 0)
        title = (_TITLES | dict(titles or {})).get(metric, LABELS.get(metric, metric))
        ax.set_title(title, fontweight="bold", pad=4)
    for ax in axes[:, 0]:
        ax.set_yticks(range(len(lines)), [theme.literal(line.label) for line in lines])
        for tick, line in zip(ax.get_yticklabels(), lines, strict=True):
            tick.set_visible(line.summary is not None)
        for at, line in enumerate(lines):
            if line.summary is None:
                across = ax.get_yaxis_transform()
                font = {"fontweight": "bold", "fontsize": theme.SMALL, "va": "center"}
                ax.annotate(
                    theme.literal(line.label),
                    (0.005, at + 0.1),
                    xycoords=("figure fraction", across),
                    annotation_clip=False,
                    in_layout=False,
                    **font,
                )
    # Headings run across the grids to their right.
    for place, ax in enumerate(axes.flat):
        ax.set_zorder(-place)
    return figure


def _draw_grid(ax: Axes, lines: Sequence[Line], metric: str, methods: Sequence[str]) -> None:
    cells, shades, failures = [], [], dict.fromkeys(methods, 0)
    for at, line in enumerate(lines):
        for row in () if line.summary is None else line.summary.itertuples():
            if row.method not in methods or metric not in (ANY, row.metric):
                continue
            text, share = _cell(row.metric, row.mean)
            colours = colormaps[_COLOURS.get(row.metric, "Blues")]
            column = methods.index(row.method)
            cells.append(Rectangle((column - 0.5, at - 0.5), 1, 1))
            shades.append(colours(0.04 + 0.8 * share))
            font = {"fontsize": theme.SMALL, "color": "white" if share > 0.7 else "black"}
            failures[row.method] += row.failed * line.counts_failures
            text += "✕" * bool(row.failed)
            ax.text(column, at, text, font, ha="center", va="center", in_layout=False)
    ax.add_collection(PatchCollection(cells, facecolors=shades, edgecolors="white"))
    ax.set(xlim=(-0.5, len(methods) - 0.5), ylim=(len(lines) - 0.5, -0.5), yticks=[])
    names = [
        theme.literal(name) + (f" ({count:,}✕)" if count else "")
        for name, count in failures.items()
    ]
    ax.set_xticks(range(len(methods)), names)
    ax.tick_params(length=0, labeltop=True, labelbottom=False)
    for tick, method in zip(ax.get_xticklabels(), methods, strict=True):
        if method == theme.look().method_under_test:
            tick.set(color=theme.HIGHLIGHT, fontweight="bold")
    ax.spines[:].set_visible(False)
    ax.grid(False)


def _cell(metric: str, mean: float) -> tuple[str, float]:
    """Its text, and its shade from 0 to 1."""
    if np.isnan(mean):
        return "–", 0
    if metric.startswith("false_alarm"):
        return f"{100 * mean:.0f}", mean
    if metric == "seconds":
        digits = 0 if mean >= 9.95 else 1 if mean >= 0.995 else 2
        # From a hundredth of a second to a hundred seconds.
        shade = np.clip(np.log10(max(mean, 1e-9)) / 4 + 0.5, 0, 1)
        return f"{mean:.{digits}f}".removeprefix("0"), float(shade)
    return ("1" if mean >= 0.995 else f"{mean:.2f}".removeprefix("0")), mean
