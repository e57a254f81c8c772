"""Pieces that several figures share: rows of panels, legends and tables."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator, NullFormatter

from hiddencause.metrics.aggregation import failed
from hiddencause.metrics.names import LOWER_IS_BETTER, METRICS
from hiddencause.suite.figures import theme
from hiddencause.suite.figures.contract import Rendered, Runs
from hiddencause.suite.figures.theme import GREY, SMALL, Style, literal

#: The paper's four.
MAIN_METRICS = ("f1_net", "f1_conf", "shd", "sid")
PAPER = "paper (not strictly comparable)"
TABLE_KEY = "Mean ± standard error (data sets; ✕ failed runs)."
#: Inches that a line of a legend or table takes.
LINE = 0.16

_AXIS_LABELS = METRICS | {
    "shd": "SHD",
    "sid": "SID",
    "f1_possible": "F1 possible pairs",
    "false_alarm": "False alarms without a confounder",
    "seconds": "CPU seconds",
}


def titled_rows(
    titles: Sequence[str], heights: Sequence[float], widths: Sequence[float], margin: float = 0.55
) -> tuple[Figure, list[np.ndarray]]:
    """A row of axes under each title. Sizes, and the `margin` for labels, in inches."""
    ratios = [inches for height in heights for inches in (0.22, height)]
    figure = theme.blank(sum(widths), sum(ratios) + margin * len(heights) + 0.2)
    grid = figure.add_gridspec(len(ratios), len(widths), height_ratios=ratios, width_ratios=widths)
    rows = []
    for row, title in enumerate(titles):
        heading = figure.add_subplot(grid[2 * row, 0])
        heading.set_axis_off()
        heading.text(0, 0, title, size=9, weight="bold", va="bottom", wrap=True, in_layout=False)
        cells = (grid[2 * row + 1, column] for column in range(len(widths)))
        rows.append(np.array([figure.add_subplot(cell) for cell in cells]))
    return figure, rows


def row_height(scores: pd.DataFrame, extra_lines: int = 0) -> float:
    """Inches that leave a line for each method."""
    return max(1.45, LINE * (scores["method"].nunique() + extra_lines))


def metric_axis(ax: Axes, metric: str, along: str = "y") -> None:
    """Label and scale the axis that shows `metric`; call it after plotting."""
    axis, largest = getattr(ax, f"{along}axis"), getattr(ax.dataLim, f"{along}1")
    direction = " (lower is better)" if metric in LOWER_IS_BETTER else ""
    axis.set_label_text(_AXIS_LABELS[metric] + direction)
    if metric.startswith("f1") or metric == "false_alarm":
        limits = (-0.04, 1.04)
        axis.set_ticks([0, 0.25, 0.5, 0.75, 1])
    elif metric == "seconds" and largest > 0:
        # Whole decades, so that there are always two labels and never a crowd of minor ones.
        smallest = getattr(ax.dataLim, f"minpos{along}")
        limits = (10 ** np.floor(np.log10(smallest / 1.2)), 10 ** np.ceil(np.log10(1.2 * largest)))
        ax.set(**{f"{along}scale": "log"})
        axis.set_minor_formatter(NullFormatter())
    else:
        limits = (-0.04 * max(largest, 1), 1.06 * max(largest, 1))
        axis.set_major_locator(MaxNLocator(5, integer=True, steps=[1, 2, 5, 10]))
    ax.set(**{f"{along}lim": limits})


def count_label(runs: pd.DataFrame) -> str:
    failures = failed(runs).sum()
    return f"n = {len(runs):,}" + (f", {failures:,} failed" if failures else "")


def legend(
    ax: Axes,
    scores: pd.DataFrame,
    styles: Mapping[str, Style],
    starred: Collection[str] = (),
    extra: Sequence[Line2D] = (),
) -> None:
    """Fill `ax` with a legend that counts each method's runs and failures."""
    by_method = dict(list(scores.groupby("method")))
    handles = [
        Line2D(
            [],
            [],
            label=f"{literal(name)}{'*' if name in starred else ''} "
            f"({count_label(by_method[name])})",
            **style.line(),
        )
        for name, style in styles.items()
        if name in by_method
    ] + list(extra)
    ax.set_axis_off()
    if handles:
        labels = [str(handle.get_label()) for handle in handles]
        ax.legend(handles, labels, loc="upper left", borderaxespad=0, borderpad=0)


def plus_minus(row: Any) -> str:
    """The mean and standard error of a row of `summarise`."""
    mean = "–" if np.isnan(row.mean) else f"{row.mean:.2f}"
    return mean if np.isnan(row.standard_error) else f"{mean} ± {row.standard_error:.2f}"


def estimate(row: Any) -> str:
    """A table cell, as TABLE_KEY explains it."""
    failures = f"; {row.failed:,}✕" if row.failed else ""
    return f"{plus_minus(row)} ({row.datasets:,}{failures})"


def table(
    ax: Axes,
    header: Sequence[str],
    ours: Mapping[str, Sequence[str]],
    published: Mapping[str, Sequence[str]],
    styles: Mapping[str, Style],
) -> None:
    """Fill `ax` with a table: our methods, each with its marker, then the paper's rows."""
    lines = 1 + len(ours) + (len(published) + 1 if published else 0)
    ax.set(xlim=(-1.25, len(header) - 1), ylim=(lines - 0.5, -0.5))
    ax.set_axis_off()

    def write(line: int, cells: Sequence[str], **font: Any) -> None:
        font |= {"fontsize": SMALL, "va": "center", "in_layout": False}
        ax.text(-1.08, line, literal(cells[0]), **font)
        for column, cell in enumerate(cells[1:]):
            ax.text(column + 0.1, line, cell, **font)

    write(0, header, fontweight="bold")
    ax.axhline(0.5, color="black", linewidth=0.6)
    for line, (method, cells) in enumerate(ours.items(), start=1):
        ax.plot(-1.17, line, **styles[method].line())
        fitted = method if len(method) <= 24 else f"{method[:11]}…{method[-11:]}"
        write(line, [fitted, *cells])
    if published:
        first = len(ours) + 1
        ax.axhline(first - 0.5, color=GREY, linewidth=0.4)
        write(first, ["In the paper (not strictly comparable)"], color=GREY, fontstyle="italic")
        for line, (method, cells) in enumerate(published.items(), start=first + 1):
            write(line, [method, *cells], color=GREY)


def say(ax: Axes, message: str) -> None:
    """A panel that explains why it is empty."""
    ax.set_axis_off()
    ax.text(0.5, 0.5, message, ha="center", va="center", color=GREY, transform=ax.transAxes)


def finish(
    figure: Figure, numbers: Sequence[pd.DataFrame], caption: str, runs: Runs, key: str = ""
) -> Rendered:
    """Put `key` and the label at the figure's foot, and the failed runs into the caption."""
    foot = "    ".join(filter(None, [key, runs.label and f"[{runs.label}]"]))
    if runs.lacking:
        lack = f"Drawn without {' and '.join(runs.lacking)}, whose files could not be had."
        foot, caption = f"{lack}\n{foot}", f"{caption} {lack}"
    theme.stamp(figure, foot)
    failures = runs.scores[failed(runs.scores)].groupby(["method", "status"]).size()
    listed = ", ".join(f"{method} {count} ({why})" for (method, why), count in failures.items())
    outcome = (
        f"Failed runs: {listed}. They are scored as the empty graph, except on null data."
        if listed
        else "No run failed."
    )
    filled = [part for part in numbers if len(part)] or numbers or [pd.DataFrame()]
    return Rendered(figure, pd.concat(filled, ignore_index=True), f"{caption} {outcome}")
