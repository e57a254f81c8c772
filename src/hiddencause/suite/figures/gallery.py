"""Grids of small graphs whose observed nodes stay in the same place."""

import math
import textwrap
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from hiddencause.network import Network
from hiddencause.output.drawing import draw
from hiddencause.suite.figures import parts, theme

KEY = (
    "Filled circle: hidden cause.  Dashed circle: undecided candidate.\n"
    "Dashed edge: confounded pair.  Dotted edge: possibly confounded."
)
#: Inches for a panel's title and remark.
_MARGIN = 0.35


@dataclass(frozen=True)
class Panel:
    title: str
    #: None if the run failed, or only its published scores are known.
    network: Network | None
    remark: str = ""
    hidden_labels: tuple[str, ...] = ()


def gallery(
    sections: Mapping[str, Sequence[Panel]],
    positions: Mapping[str, tuple[float, float]] | None,
    height: float,
    most_columns: int = 4,
) -> Figure:
    """Each section's panels under its title, in as many equal rows as they need."""
    longest = max(map(len, sections.values()))
    columns = max(2, math.ceil(longest / math.ceil(longest / most_columns)))
    lines = [
        ("" if start else title, panels[start : start + columns])
        for title, panels in sections.items()
        for start in range(0, len(panels), columns)
    ]
    titles = [title for title, _ in lines]
    figure, rows = parts.titled_rows(titles, [height] * len(lines), [1] * columns, _MARGIN)
    for (_, panels), axes in zip(lines, rows, strict=True):
        for ax in axes:
            ax.set_axis_off()
        for panel, ax in zip(panels, axes, strict=False):
            _draw_panel(ax, panel, positions)
    return figure


def _draw_panel(
    ax: Axes, panel: Panel, positions: Mapping[str, tuple[float, float]] | None
) -> None:
    if panel.network is None:
        parts.say(ax, "no graph")
    else:
        # More than the best undecided candidate would bury the graph.
        network = replace(panel.network, undecided=panel.network.undecided[:1])
        size = 0.8 * theme.look().font_size
        draw(network, ax, positions=positions, hidden_labels=panel.hidden_labels, font_size=size)
    color = theme.HIGHLIGHT if panel.title == theme.look().method_under_test else "black"
    ax.set_title(theme.literal(textwrap.fill(panel.title, 24)), weight="bold", color=color, pad=2)
    remark = theme.literal(panel.remark)
    font = {"fontsize": theme.SMALL, "color": theme.GREY}
    ax.text(0.5, 0, remark, font, ha="center", va="top", transform=ax.transAxes)
