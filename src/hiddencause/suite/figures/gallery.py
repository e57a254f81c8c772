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
    "Filled circle: hidden cause.  Dashed circle: undecided candidate.  "
    "Dashed edge: confounded pair.  Dotted edge: possibly confounded."
)
_FEWEST_COLUMNS = 4


@dataclass(frozen=True)
class Panel:
    title: str
    #: None if the run failed; `remark` then says how.
    network: Network | None
    remark: str = ""
    hidden_labels: tuple[str, ...] = ()


def gallery(
    sections: Mapping[str, Sequence[Panel]],
    positions: Mapping[str, tuple[float, float]],
    size: tuple[float, float],
    most_columns: int,
) -> Figure:
    """Each section's panels under its title, in as many equal rows as they need."""
    longest = max(map(len, sections.values()))
    columns = max(_FEWEST_COLUMNS, math.ceil(longest / math.ceil(longest / most_columns)))
    lines = [
        ("" if start else title, panels[start : start + columns])
        for title, panels in sections.items()
        for start in range(0, len(panels), columns)
    ]
    figure, rows = parts.titled_rows(
        [title for title, _ in lines], [size[1]] * len(lines), [size[0]] * columns
    )
    for (_, panels), axes in zip(lines, rows, strict=True):
        for ax in axes:
            ax.set_axis_off()
        for panel, ax in zip(panels, axes, strict=False):
            _draw_panel(ax, panel, positions)
    return figure


def _draw_panel(ax: Axes, panel: Panel, positions: Mapping[str, tuple[float, float]]) -> None:
    if panel.network is None:
        parts.say(ax, "no answer")
    else:
        # More than the best undecided candidate would bury the graph.
        network = replace(panel.network, undecided=panel.network.undecided[:1])
        draw(network, ax, positions=positions, hidden_labels=panel.hidden_labels, font_size=6.5)
    ax.set_title(theme.literal(textwrap.fill(panel.title, 24)), fontweight="bold", pad=2)
    remark = theme.literal(panel.remark)
    font = {"fontsize": theme.SMALL, "color": theme.GREY}
    ax.text(0.5, 0, remark, font, ha="center", va="top", transform=ax.transAxes)
