"""One network as a picture, with matplotlib alone."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import cycle, repeat
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import FancyArrowPatch

from hiddencause.network import Confounder, Edge, Network
from hiddencause.output.labels import node_labels, wrapped
from hiddencause.output.naming import EDGE_MEANINGS, hidden_names, undecided_names
from hiddencause.output.placement import grid_shape, place

#: Beyond this a picture shows only the confounders' children, or else the best connected.
MAX_DRAWN = 150

_INK, _FAINT = "#444444", "#999999"
# Okabe and Ito's colours, then some of Tol's, which colour-blind readers can tell apart.
COLORS = (
    *("#D55E00", "#0072B2", "#009E73", "#CC79A7", "#E69F00", "#56B4E9"),
    *("#332288", "#882255", "#999933", "#117733"),
)
_KINDS: dict[str, dict[str, Any]] = {
    "-->": {"arrowstyle": "-|>"},
    "---": {"arrowstyle": "-"},
    "<->": {"arrowstyle": "<|-|>", "linestyle": "--", "color": COLORS[1], "linewidth": 1.2},
    "o->": {"arrowstyle": "-|>", "linestyle": ":"},
    "o-o": {"arrowstyle": "-", "linestyle": ":"},
}
_LINK = "#7B6FB0"
_NEGATIVE = (0, (4, 1.5, 1, 1.5))
_UNDECIDED: dict[str, Any] = {"linestyle": "--", "linewidth": 0.7}
_FONT_SIZE = 9
_CELL_HEIGHT_INCHES = 0.68


@dataclass(frozen=True)
class _Hidden:
    name: str
    children: list[int]
    color: str
    accepted: bool
    #: The standardised loading of each child; None if it is not known.
    strengths: list[float | None]


def picture(network: Network, new_figure: Callable[..., Figure] = Figure, **options: Any) -> Figure:
    """A figure that is large enough for this network, with a legend. Options go to `draw`."""
    figure = new_figure(figsize=inches(network), layout="constrained")
    options = {"undecided": False, "legend": True, **options}
    draw(network, figure.subplots(), **options)
    return figure


def save(figure: Figure, file: Path | BinaryIO, dpi: int, **options: Any) -> None:
    """Left to itself, matplotlib would trace every arrow twice: for the layout, then to draw it."""
    if engine := figure.get_layout_engine():
        figure.set_dpi(dpi)
        engine.execute(figure)
        figure.set_layout_engine(None)
    figure.savefig(file, dpi=dpi, **options)


def inches(network: Network) -> tuple[float, float]:
    """The width and height that `draw` needs."""
    shown = drawable(network)
    aspect = _cell_aspect([wrapped(name) for name in shown.variables])
    columns, rows = grid_shape(len(shown.variables) + len(shown.confounders), aspect)
    return max(columns * aspect * _CELL_HEIGHT_INCHES, 6), max(
        (rows + 1) * _CELL_HEIGHT_INCHES, 3.5
    )


def draw(
    network: Network,
    ax: Axes,
    *,
    positions: Mapping[str, tuple[float, float]] | None = None,
    hidden_labels: Sequence[str] = (),
    undecided: bool = True,
    legend: bool = False,
    font_size: float = _FONT_SIZE,
    edge_style: Callable[[Edge], dict[str, Any]] = lambda edge: {},
    deviations: Mapping[str, float] | None = None,
) -> None:
    """Draw `network` on `ax`.

    `positions` fixes the observed nodes, in any units. `hidden_labels` replaces H1, H2 and so on.
    With `undecided`, close candidates appear in grey. `edge_style` overrides the keywords of an
    edge's `FancyArrowPatch`. Given the variables' standard `deviations`, lines show their sign
    and standardised strength.
    """
    shown = drawable(network)
    names = [*hidden_labels, *hidden_names(shown)[len(hidden_labels) :]]
    if shown is not network:
        counts = f"{len(shown.variables)} of {len(network.variables):,}"
        ax.set_title(f"{counts} variables are shown", loc="right", fontsize=font_size)
    index = {name: at for at, name in enumerate(shown.variables)}
    scales = deviations or {}

    def strength(weight: float | None, source: float | None, target: str) -> float | None:
        known = weight is not None and source is not None and target in scales
        return weight * source / scales[target] if known else None  # type: ignore[operator]

    def hidden_node(name: str, cause: Confounder, color: str) -> _Hidden:
        strengths = [strength(cause.loadings.get(child), 1, child) for child in cause.children]
        return _Hidden(name, [index[c] for c in cause.children], color, color != _FAINT, strengths)

    hidden = list(map(hidden_node, names, shown.confounders, cycle(COLORS)))
    if undecided:
        hidden += map(hidden_node, undecided_names(network), shown.undecided, repeat(_FAINT))
    texts, fonts = node_labels([*shown.variables, *(each.name for each in hidden)])
    labels = texts[: len(index)]
    pairs = [(index[edge.source], index[edge.target]) for edge in shown.edges]
    links = [(len(index) + link.source, len(index) + link.target) for link in shown.cause_links]
    parents = [
        (index[parent], at)
        for at, each in enumerate(shown.confounders, len(index))
        for parent in each.parents
    ]
    if positions is None:
        points = place(_lengths(len(labels), pairs, links + parents, hidden), _cell_aspect(labels))
    else:
        points = _with_hidden(np.array([positions[name] for name in index], float), hidden)

    boxes = [
        _node(ax, points[at], label, font_size, fonts, _observed_look(at, hidden))
        for at, label in enumerate(labels)
    ] + [
        _node(ax, points[at], texts[at], font_size, fonts, _hidden_look(each))
        for at, each in enumerate(hidden, len(labels))
    ]

    def connect(source: int, target: int, **style: Any) -> None:
        ax.add_artist(
            FancyArrowPatch(
                points[source],
                points[target],
                patchA=boxes[source],
                patchB=boxes[target],
                shrinkA=0,
                shrinkB=1,
                mutation_scale=font_size,
                connectionstyle=f"arc3,rad={_bend(points, source, target)}",
                in_layout=False,
                clip_on=False,
                **style,
            )
        )

    # In a thicket the edges recede, so that the confounders still stand out.
    crowded = len(pairs) > max(30, 3 * len(labels))
    ink: Any = {"color": _FAINT, "linewidth": 0.4} if crowded else {"color": _INK, "linewidth": 0.9}
    for pair, edge in zip(pairs, shown.edges, strict=True):
        size = None if crowded else strength(edge.weight, scales.get(edge.source), edge.target)
        connect(*pair, **(ink | _weighted(size) | _KINDS[edge.kind] | edge_style(edge)))
    for pair in parents:
        connect(*pair, **(ink | _KINDS["-->"]))
    for pair, link in zip(links, shown.cause_links, strict=True):
        look = ink | {"color": _LINK, "linewidth": 2} | _weighted(link.weight if scales else None)
        connect(*pair, **(look | _KINDS[link.kind]))
    for at, each in enumerate(hidden, len(labels)):
        for child, size in zip(each.children, each.strengths, strict=True):
            look = {"linewidth": 1.3} | _weighted(size) if each.accepted else _UNDECIDED
            connect(at, child, arrowstyle="-|>", color=each.color, **look)

    low, high = points.min(axis=0), points.max(axis=0)
    margin = np.where(high > low, high - low, 1) * max(0.03, 0.35 / np.sqrt(len(points)))
    ax.set(xlim=(low[0] - margin[0], high[0] + margin[0]))
    ax.set(ylim=(low[1] - margin[1], high[1] + margin[1]))
    ax.set_axis_off()
    if legend:
        _legend(ax, shown, hidden, font_size, bool(scales))


def _weighted(strength: float | None) -> dict[str, Any]:
    if strength is None:
        return {}
    line = _NEGATIVE if strength < 0 else "-"
    return {"linewidth": 0.4 + 2.2 * min(abs(strength), 1), "linestyle": line, "capstyle": "butt"}


def drawable(network: Network) -> Network:
    if len(network.variables) <= MAX_DRAWN:
        return network
    priority = dict.fromkeys(network.variables, 0.0)
    for edge in network.edges:
        priority[edge.source] += 1
        priority[edge.target] += 1
    for confounder in network.confounders:
        priority.update(dict.fromkeys(confounder.children, np.inf))
    kept = sorted(priority, key=lambda name: -priority[name])[:MAX_DRAWN]
    confounders = tuple(
        replace(each, children=children, minor_loadings={}, parents={}, name=name)
        for name, each in zip(hidden_names(network), network.confounders, strict=True)
        if (children := tuple(c for c in each.children if c in kept))
    )
    edges = tuple(edge for edge in network.edges if edge.source in kept and edge.target in kept)
    links = network.cause_links if len(confounders) == len(network.confounders) else ()
    return Network(tuple(kept), edges, confounders, cause_links=links)


def _cell_aspect(labels: Sequence[str]) -> float:
    longest = max((len(line) for label in labels for line in label.splitlines()), default=1)
    return max(1.25, (0.075 * longest + 0.4) / _CELL_HEIGHT_INCHES)


def _lengths(
    observed: int, pairs: list[tuple[int, int]], links: list[tuple[int, int]], hidden: list[_Hidden]
) -> np.ndarray:
    lengths = np.zeros((observed + len(hidden),) * 2)
    for pair in pairs:
        lengths[pair] = 1
    for link in links:
        lengths[link] = 2.5  # Room for the children of both.
    for at, each in enumerate(hidden, observed):
        lengths[at, each.children] = 1
    return lengths


def _with_hidden(points: np.ndarray, hidden: list[_Hidden]) -> np.ndarray:
    """Add each hidden node at the free spot that is nearest to its children."""
    points = (points - points.min(axis=0)) / np.maximum(np.ptp(points, axis=0), 1e-9)
    across, up = np.meshgrid(np.linspace(-0.4, 1.4, 37), np.linspace(-0.5, 1.6, 43))
    spots = np.column_stack([across.ravel(), up.ravel()])
    for each in hidden:
        distances = np.linalg.norm(spots[:, None] - points, axis=2)
        crowding = np.maximum(0, 1.1 / np.sqrt(len(points)) - distances.min(axis=1))
        cost = (distances[:, each.children] ** 2).mean(axis=1) + 30 * crowding
        points = np.vstack([points, spots[cost.argmin()]])
    return points


def _observed_look(node: int, hidden: list[_Hidden]) -> dict[str, Any]:
    sizes = [
        (abs(each.strengths[each.children.index(node)] or 0), each.color)
        for each in hidden
        if each.accepted and node in each.children
    ]
    if not sizes:
        return {"facecolor": "#f4f4f4", "edgecolor": _FAINT, "linewidth": 0.6}
    _, color = max(sizes, key=lambda each: each[0])
    return {"facecolor": "white", "edgecolor": color, "linewidth": 1.4}


def _hidden_look(hidden: _Hidden) -> dict[str, Any]:
    if hidden.accepted:
        return {"facecolor": hidden.color, "edgecolor": hidden.color, "boxstyle": "circle,pad=0.3"}
    return {"facecolor": "white", "edgecolor": _FAINT, "boxstyle": "circle,pad=0.3", "ls": "--"}


def _node(
    ax: Axes, point: np.ndarray, label: str, size: float, fonts: list[str], look: dict[str, Any]
) -> Any:
    """Write the label in a box, and return the box so that edges can stop at it."""
    text = ax.text(
        point[0],
        point[1],
        label,
        ha="center",
        va="center",
        fontsize=size,
        fontfamily=fonts,
        color="white" if look["facecolor"] in COLORS else "black",
        parse_math=False,
        usetex=False,
        bbox={"boxstyle": "round,pad=0.25", **look},
        zorder=0.5,
    )
    return text.get_bbox_patch()


def _bend(points: np.ndarray, source: int, target: int) -> float:
    """The gentlest curve that passes clear of the other nodes."""
    others = np.delete(points, [source, target], axis=0)
    start, end = points[source], points[target]
    along = np.linspace(0, 1, 25)[:, None]
    normal = (end - start)[::-1] * (1, -1)
    enough = 0.33 / np.sqrt(len(points))

    def clearance(bend: float) -> float:
        curve = start + along * (end - start) + 2 * along * (1 - along) * bend * normal
        outside = np.maximum(points.min(axis=0) - curve, curve - points.max(axis=0)).max()
        gap = np.linalg.norm(curve[:, None] - others, axis=2).min(initial=enough)
        return gap if outside < enough else -1

    return max((0, 0.1, -0.1, 0.2, -0.2, 0.3, -0.3, 0.45, -0.45), key=clearance)


def _legend(ax: Axes, network: Network, hidden: list[_Hidden], size: float, weighted: bool) -> None:
    kinds = {edge.kind for edge in network.edges}
    entries = []
    for kind in filter(kinds.__contains__, _KINDS):
        look: Any = {"color": _INK, "linewidth": 0.9, "label": EDGE_MEANINGS[kind]} | _KINDS[kind]
        marker = ">" if ">" in look.pop("arrowstyle") else ""
        entries.append(Line2D([], [], marker=marker, markersize=4, **look))
    for accepted, meaning in ((True, "hidden common cause"), (False, "undecided candidate")):
        color = next((each.color for each in hidden if each.accepted == accepted), None)
        if color:
            entries.append(Line2D([], [], color=color, marker="o", label=meaning))
    if network.cause_links:
        entries.append(Line2D([], [], color=_LINK, linewidth=2, label="link between causes"))
    if entries and weighted:
        entries.append(Line2D([], [], color=_INK, linestyle=_NEGATIVE, label="negative"))
        entries.append(Line2D([], [], color=_INK, linewidth=2.6, label="thicker is stronger"))
    if entries:
        where: Any = {"loc": "upper center", "bbox_to_anchor": (0.5, 0)}
        ax.legend(handles=entries, ncols=3, frameon=False, fontsize=size, **where)
