"""Pieces that several figures share: rows of panels, axes and legends."""

import math
from collections.abc import Collection, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import LogLocator, MaxNLocator, NullFormatter, PercentFormatter
from matplotlib.transforms import blended_transform_factory

from hiddencause.metrics.aggregation import failed
from hiddencause.metrics.names import LABELS, LOWER_IS_BETTER
from hiddencause.suite.figures import theme
from hiddencause.suite.figures.contract import Rendered, Runs
from hiddencause.suite.figures.theme import GREY, Style, literal
from hiddencause.tables.phrases import listed

#: The paper's four.
MAIN_METRICS = ("f1_net", "f1_conf", "shd", "sid")
PAPER = "paper (not strictly comparable)"
#: Inches that a line of small text takes, and one of its letters.
LINE, LETTER = 0.14, 0.054
_TITLE = 0.1


def titled_rows(
    titles: Sequence[str],
    heights: Sequence[float],
    widths: Sequence[float],
    margin: float = 0.5,
    legend: Sequence[Line2D] = (),
) -> tuple[Figure, list[np.ndarray]]:
    """A row of axes under each title. `heights` and the `margin` for labels are in inches."""
    labels = [str(handle.get_label()) for handle in legend]
    columns = max(1, int(theme.room() / (0.5 + LETTER * max(map(len, labels), default=0))))
    ratios = [inches for height in heights for inches in (_TITLE, height)]
    ratios += [LINE * math.ceil(len(legend) / columns)] if legend else []
    figure = theme.blank(sum(ratios) + (margin + 0.1) * len(heights) + 0.25)
    grid = figure.add_gridspec(len(ratios), len(widths), height_ratios=ratios, width_ratios=widths)

    def strip(row: int) -> tuple[Axes, Any]:
        """Empty axes, and coordinates that span the page's width and their height."""
        ax = figure.add_subplot(grid[row, 0])
        ax.set_axis_off()
        return ax, blended_transform_factory(figure.transFigure, ax.transAxes)

    rows = []
    for row, title in enumerate(titles):
        heading, across = strip(2 * row)
        font = {"weight": "bold", "va": "center"}
        heading.text(0.005, 0.3, title, font, transform=across, wrap=True, in_layout=False)
        cells = (grid[2 * row + 1, column] for column in range(len(widths)))
        rows.append(np.array([figure.add_subplot(cell) for cell in cells]))
    if legend:
        foot, across = strip(len(ratios) - 1)
        place: dict[str, Any] = {"bbox_to_anchor": (0.5, 0.5), "bbox_transform": across}
        box = foot.legend(legend, labels, loc="center", ncols=columns, columnspacing=1, **place)
        box.set_in_layout(False)
    return figure, rows


def fitting_page(heights: Sequence[float], margin: float = 0.5) -> int:
    """How many rows of these heights fit one page beside a legend; at least one."""
    needed = np.cumsum([height + margin + _TITLE + 0.1 for height in heights])
    return max(1, int((needed <= theme.PAGE_HEIGHT - 1.2).sum()))


def metric_axis(ax: Axes, metric: str, along: str = "y") -> None:
    """Label and scale the axis that shows `metric`; call it after plotting."""
    axis, largest = getattr(ax, f"{along}axis"), getattr(ax.dataLim, f"{along}1")
    axis.set_label_text(
        LABELS[metric] + (" (lower is better)" if metric in LOWER_IS_BETTER else "")
    )
    if metric.startswith(("f1", "false_alarm")):
        limits = (-0.04, 1.04)
        axis.set_ticks([0, 0.5, 1] if along == "x" else [0, 0.25, 0.5, 0.75, 1])
        if metric.startswith("false_alarm"):
            axis.set_major_formatter(PercentFormatter(1))
    elif metric == "seconds" and largest > 0:
        # Whole decades, so that there are always two labels and never a crowd of minor ones.
        smallest = getattr(ax.dataLim, f"minpos{along}")
        limits = (10 ** np.floor(np.log10(smallest / 1.2)), 10 ** np.ceil(np.log10(1.2 * largest)))
        ax.set(**{f"{along}scale": "log"})
        axis.set_major_locator(LogLocator(numticks=4))
        axis.set_minor_formatter(NullFormatter())
    else:
        limits = (-0.04 * max(largest, 1), 1.06 * max(largest, 1))
        axis.set_major_locator(
            MaxNLocator(3 if along == "x" else 5, integer=True, steps=[1, 2, 5, 10])
        )
    ax.set(**{f"{along}lim": limits})


def span(counts: Any) -> str:
    """Such as "10", or "5–10" if the counts differ."""
    return "–".join(dict.fromkeys(f"{count:,.0f}" for count in (min(counts), max(counts))))


def count_label(runs: pd.DataFrame, points: Sequence[str] = ()) -> str:
    """The data sets behind each point; the columns `points` tell the points apart."""
    sizes = runs.groupby(list(points), dropna=False).size() if points else [len(runs)]
    failures = failed(runs).sum()
    return f"n = {span(sizes)}" + (f", {failures:,} failed" if failures else "")


def handles(
    scores: pd.DataFrame,
    styles: Mapping[str, Style],
    points: Sequence[str] = (),
    starred: Collection[str] = (),
) -> list[Line2D]:
    """A legend's entries, which count each method's data sets and failures."""
    by_method = dict(list(scores.groupby("method")))
    return [
        Line2D(
            [],
            [],
            label=f"{literal(name)}{'*' if name in starred else ''} "
            f"({count_label(by_method[name], points)})",
            **style.line(),
        )
        for name, style in styles.items()
        if name in by_method
    ]


def legend(
    ax: Axes, scores: pd.DataFrame, styles: Mapping[str, Style], points: Sequence[str] = ("rows",)
) -> None:
    """Fill `ax` with a legend."""
    ax.set_axis_off()
    if entries := handles(scores, styles, points):
        labels = [str(handle.get_label()) for handle in entries]
        ax.legend(entries, labels, loc="upper left", borderaxespad=0, borderpad=0)


def say(ax: Axes, message: str) -> None:
    """A panel that explains why it is empty."""
    ax.set_axis_off()
    ax.text(0.5, 0.5, message, ha="center", va="center", color=GREY, transform=ax.transAxes)


def finish(
    figure: Figure,
    numbers: Sequence[pd.DataFrame],
    caption: str,
    runs: Runs,
    key: str = "",
    table: pd.DataFrame | None = None,
    drawn: pd.DataFrame | None = None,
) -> Rendered:
    """Put `key` and the label at the figure's foot, and the failed runs into the caption.

    `drawn` holds the runs in the picture, if they are not all.
    """
    if drawn is not None and len(drawn) < len(runs.scores):
        caption += _left_to_the_table(runs.scores, drawn)
    if "source" in runs.scores and len(taken := runs.scores.query("source == 'published'")):
        caption += (
            f" The scores of {listed(theme.in_order(taken['method']))} are a published run's on "
            "the same tables, and their times are from its machine."
        )
    foot = "    ".join(filter(None, [key, runs.label and f"[{runs.label}]"]))
    if runs.lacking:
        lack = f"Drawn without {' and '.join(runs.lacking)}, whose files could not be had."
        foot, caption = f"{lack}\n{foot}", f"{caption} {lack}"
    theme.stamp(figure, foot)
    failures = runs.scores[failed(runs.scores)].groupby(["method", "status"]).size()
    failures_listed = ", ".join(
        f"{method} {count} ({why})" for (method, why), count in failures.items()
    )
    outcome = (
        f"Failed runs: {failures_listed}. They are scored as the empty graph, except on null data."
        if failures_listed
        else "No run failed."
    )
    filled = [part for part in numbers if len(part)] or numbers or [pd.DataFrame()]
    return Rendered(figure, pd.concat(filled, ignore_index=True), f"{caption} {outcome}", table)


def _left_to_the_table(scores: pd.DataFrame, drawn: pd.DataFrame) -> str:
    methods = theme.in_order(set(scores["method"]) - set(drawn["method"]))
    data = [name for name in scores["generator"].unique() if name not in set(drawn["generator"])]
    more = [
        f"the {kind} {listed(names)}"
        for kind, names in [("methods", methods), ("data", data)]
        if names
    ]
    return f" The table also has {'; and '.join(more) or 'further data sets'}."
