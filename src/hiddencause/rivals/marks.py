"""Graphs whose edges carry a mark at each end, in causal-learn's coding.

`marks[i, j]` is the mark at i on the edge between i and j, or 0 without an edge.
"""

from collections.abc import Sequence

import numpy as np

from hiddencause.network import Edge, Network

TAIL, HEAD, CIRCLE = -1, 1, 2

_KINDS = {
    (TAIL, HEAD): "-->",
    (CIRCLE, HEAD): "o->",
    (HEAD, HEAD): "<->",
    (CIRCLE, CIRCLE): "o-o",
    (TAIL, TAIL): "---",
    # Only FCI's rules for selection bias draw a tail opposite a circle.
    (TAIL, CIRCLE): "---",
}


def network_of_marks(variables: Sequence[str], marks: np.ndarray) -> Network:
    edges = []
    for a, b in np.argwhere(np.triu(marks)):
        source, target = (a, b) if (marks[a, b], marks[b, a]) in _KINDS else (b, a)
        kind = _KINDS[marks[source, target], marks[target, source]]
        edges.append(Edge(variables[source], variables[target], kind))
    return Network(tuple(variables), tuple(edges))
