"""The picture of an answer: its graph, beside a heat map of its loadings."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from hiddencause.network import Network
from hiddencause.output.drawing import COLORS, draw, inches, picture
from hiddencause.output.labels import node_labels
from hiddencause.output.naming import hidden_names, undecided_names

_ROW_INCHES, _COLUMN_INCHES, _LETTER_INCHES = 0.17, 0.42, 0.07
_FONT_SIZE = 8
#: Beyond so many rows, the map has neither names nor numbers.
_MOST_LABELLED = 100
#: Undecided candidates with more children than this would bury the graph; the map has them all.
_MOST_UNDECIDED_ARROWS = 12


def answer_picture(
    network: Network, deviations: Mapping[str, float], new_figure: Callable[..., Figure] = Figure
) -> Figure:
    """`deviations` are the variables' standard deviations, without which there is no map."""
    few = sum(len(each.children) for each in network.undecided) <= _MOST_UNDECIDED_ARROWS
    children, loadings = _standardised_loadings(network, deviations)
    if not children:
        return picture(network, new_figure, deviations=deviations, undecided=few)
    labels, fonts = node_labels([*children, *hidden_names(network), *undecided_names(network)])
    labels = [label.replace("_\n", "_").replace("\n", " ") for label in labels]
    graph_width, graph_height = inches(network)
    map_width = _COLUMN_INCHES * loadings.shape[1]
    map_height = _ROW_INCHES * min(len(children), _MOST_LABELLED)
    margin = _LETTER_INCHES * max(map(len, labels)) + 0.9
    height = max(graph_height, map_height + 1)
    figure = new_figure(figsize=(graph_width + map_width + margin, height), layout="constrained")
    graph, heat = figure.subplots(1, 2, width_ratios=(graph_width, map_width))
    draw(network, graph, undecided=few, legend=True, deviations=deviations)
    heat.set_box_aspect(min(height - 1, 1.7 * map_height) / map_width)
    _draw_map(heat, loadings, labels, fonts, len(network.confounders))
    return figure


def _standardised_loadings(
    network: Network, deviations: Mapping[str, float]
) -> tuple[list[str], np.ndarray]:
    """[child, cause], NaN where there is none. Children are grouped by their strongest cause."""
    causes = [e.loadings | e.minor_loadings for e in network.confounders + network.undecided]
    names = [name for name in deviations if any(name in each for each in causes)]
    if not names:
        return [], np.empty((0, len(causes)))
    loadings = np.array(
        [[e.get(name, np.nan) / deviations[name] for e in causes] for name in names]
    )
    sizes = np.abs(np.nan_to_num(loadings))
    sizes[:, len(network.confounders) :] *= 1e-6  # Any accepted cause comes first.
    order = np.lexsort((-sizes.max(axis=1), sizes.argmax(axis=1)))
    return [names[at] for at in order], loadings[order]


def _draw_map(
    ax: Axes, loadings: np.ndarray, labels: list[str], fonts: list[str], accepted: int
) -> None:
    rows, columns = loadings.shape
    image = ax.imshow(loadings, "RdBu_r", vmin=-1, vmax=1, aspect="auto", interpolation="nearest")
    font: dict[str, Any] = {"fontsize": _FONT_SIZE, "fontfamily": fonts, "parse_math": False}
    ax.tick_params(length=0, labeltop=True, labelbottom=False)
    long = max(map(len, labels[rows:])) > 4
    ax.set_xticks(range(columns), labels[rows:], rotation=90 * long, fontweight="bold", **font)
    for at, label in enumerate(ax.get_xticklabels()):
        label.set_color(COLORS[at % len(COLORS)] if at < accepted else "#777777")
    labelled = range(rows if rows <= _MOST_LABELLED else 0)
    ax.set_yticks(labelled, labels[: len(labelled)], **font)
    for row, column in np.argwhere(np.isfinite(loadings[: len(labelled)])):
        value = loadings[row, column]
        color = "white" if abs(value) > 0.6 else "black"
        ax.text(column, row, f"{value:.2f}", ha="center", va="center", fontsize=7, color=color)
    if 0 < accepted < columns:
        ax.axvline(accepted - 0.5, color="#777777", linestyle="--", linewidth=0.8)
    ax.spines[:].set_color("#cccccc")
    bar = ax.figure.colorbar(image, cax=ax.inset_axes((1 + 0.25 / columns, 0, 0.25 / columns, 1)))
    bar.set_ticks([-1, -0.5, 0, 0.5, 1])
    bar.ax.tick_params(labelsize=7)
    undecided = "; U is undecided" if accepted < columns else ""
    bar.set_label(f"standardised loading{undecided}", fontsize=_FONT_SIZE)
