"""A fitted model as a picture: links coloured by sign and as thick as they are strong."""

from collections.abc import Callable, Sequence
from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from hiddencause.network import Edge, Network
from hiddencause.output.drawing import draw, picture

_ON: Any = {"color": "#0072B2", "linestyle": "-"}
_OFF: Any = {"color": "#D55E00", "linestyle": "-."}
#: A broad pale band, so that it still shows under a link between the same pair.
_HIDDEN: Any = {"color": "#E8D77A", "linestyle": "-", "linewidth": 7, "alpha": 0.6}


def draw_model(
    variables: Sequence[str],
    links: pd.DataFrame,
    confounding: pd.DataFrame,
    where: Axes | Callable[..., Figure],
) -> Figure:
    """`where` is an axes, or a function that makes a figure."""
    signed = links["strength"] * links["sign"]
    kinds = ["-->"] * len(links)
    edges = [
        *map(Edge, links["source"], links["target"], kinds, signed),
        *(Edge(pair.first, pair.second, "<->") for pair in confounding.itertuples()),
    ]
    network = Network(tuple(variables), tuple(edges))
    if isinstance(where, Axes):
        ax = where
        draw(network, ax, edge_style=_style)
    else:
        ax = picture(network, where, edge_style=_style).axes[0]
    meanings = (
        ("fires when its source is 1", _ON),
        ("fires when its source is 0", _OFF),
        ("hidden confounding", _HIDDEN),
    )
    ax.legend(
        handles=[Line2D([], [], label=meaning, **look) for meaning, look in meanings],
        title="Thicker links are stronger",
        loc="upper center",
        bbox_to_anchor=(0.5, 0),
        ncols=3,
        frameon=False,
        fontsize=8,
        title_fontsize=8,
    )
    return ax.get_figure(root=True)  # type: ignore[return-value]


def _style(edge: Edge) -> dict[str, Any]:
    if edge.weight is None:
        return _HIDDEN | {"arrowstyle": "-", "zorder": 0}
    return (_ON if edge.weight > 0 else _OFF) | {"linewidth": 0.4 + 3 * abs(edge.weight)}
