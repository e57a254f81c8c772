"""Where the nodes of a picture go: near their neighbours, on a grid so that no two overlap."""

import networkx as nx
import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.sparse.csgraph import shortest_path
from scipy.spatial.distance import cosine, pdist, squareform

_CELLS_PER_NODE = 2.5
_STARTS = 6


def grid_shape(nodes: int, cell_aspect: float) -> tuple[int, int]:
    """Columns and rows for a landscape page, given a cell's width over its height."""
    cells = _CELLS_PER_NODE * nodes
    columns = max(2, round(np.sqrt(1.35 * cells / cell_aspect)))
    return columns, max(2, int(np.ceil(cells / columns)))


def place(lengths: np.ndarray, cell_aspect: float) -> np.ndarray:
    """Points in the unit square for a graph with these wanted edge lengths (0 for no edge)."""
    columns, rows = grid_shape(len(lengths), cell_aspect)
    column, row = np.meshgrid(np.arange(columns), np.arange(rows))
    # Staggered rows keep a straight edge from running through a whole line of nodes.
    cells = np.column_stack(
        [(column + row % 2 / 2).ravel() / (columns - 0.5), row.ravel() / (rows - 1)]
    )
    points = _unfold(lengths)
    points = (points - points.min(axis=0)) / np.maximum(np.ptp(points, axis=0), 1e-9)
    # Mixing in the ranks thins out the crowded middle.
    points = 0.4 * points + 0.6 * points.argsort(axis=0).argsort(axis=0) / max(1, len(points) - 1)
    offsets = (points[:, None] - cells) * (columns * cell_aspect, rows)
    return cells[linear_sum_assignment((offsets**2).sum(axis=2))[1]]


def _unfold(lengths: np.ndarray) -> np.ndarray:
    """Kamada and Kawai's layout: distances on the page follow distances in the graph."""
    if len(lengths) < 2:
        return np.zeros((len(lengths), 2))
    wanted = shortest_path(lengths, directed=False)
    apart = np.isinf(wanted)
    # Left to networkx, unconnected parts would lie so far apart that each shrinks to a dot.
    wanted[apart] = 0.6 * wanted[~apart].max() + 1
    distances = {node: dict(enumerate(row)) for node, row in enumerate(wanted)}
    graph = nx.empty_graph(len(wanted))
    starts = (nx.random_layout(graph, seed=seed) for seed in range(_STARTS))
    layouts = (np.array([*nx.kamada_kawai_layout(graph, distances, at).values()]) for at in starts)
    # networkx rescales each layout, so the best is the one whose distances point the wanted way.
    points = min(layouts, key=lambda each: cosine(pdist(each), squareform(wanted, checks=False)))
    # Turn the longest axis across the page.
    return points @ np.linalg.eigh(points.T @ points)[1][:, ::-1]
