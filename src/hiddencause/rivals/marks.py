"""Graphs whose edges carry a mark at each end, in causal-learn's coding.

`marks[i, j]` is the mark at i on the edge between i and j, or 0 without an edge.

The suite also loads this file inside a user's own environment. So loading it imports nothing of
ours, and needs only Python 3.8 and numpy.
"""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

if TYPE_CHECKING:
    from hiddencause.network import Network

TAIL, HEAD, CIRCLE = -1, 1, 2
_TAIL_AND_HEAD, _TWO_HEADS = 4, 5

_KINDS = {
    (TAIL, HEAD): ["-->"],
    (CIRCLE, HEAD): ["o->"],
    (HEAD, HEAD): ["<->"],
    (CIRCLE, CIRCLE): ["o-o"],
    (TAIL, TAIL): ["---"],
    # Only FCI's rules for selection bias draw a tail opposite a circle.
    (TAIL, CIRCLE): ["---"],
    (_TAIL_AND_HEAD, _TWO_HEADS): ["-->", "<->"],
}


def decode_marks(
    names: Sequence[str], marks: np.ndarray, latent: Collection[int] = ()
) -> dict[str, Any]:
    """The content of a network file. A `latent` node with two observed children is a confounder.

    Edges into a latent node, and between two, are left out.
    """
    observed = [node for node in range(len(names)) if node not in latent]
    edges = []
    for a, b in np.argwhere(np.triu((marks != 0) | (marks.T != 0))).tolist():
        source, target = (a, b) if (marks[a, b], marks[b, a]) in _KINDS else (b, a)
        kinds = _KINDS.get((marks[source, target], marks[target, source]))
        if kinds is None:
            raise ValueError(f"the marks between {names[a]} and {names[b]} fit no kind")
        if a not in latent and b not in latent:
            edges += [{"source": names[source], "target": names[target], "kind": k} for k in kinds]
    families = (
        [names[node] for node in observed if marks[cause, node] in (TAIL, CIRCLE, _TAIL_AND_HEAD)]
        for cause in latent
    )
    return {
        "variables": [names[node] for node in observed],
        "edges": edges,
        "confounders": [{"children": children} for children in families if len(children) > 1],
    }


def decode_graph(graph: Any) -> dict[str, Any]:
    """The same for one of causal-learn's graphs."""
    nodes = graph.get_nodes()
    latent = [at for at, node in enumerate(nodes) if node.get_node_type().name == "LATENT"]
    return decode_marks([node.get_name() for node in nodes], graph.graph, latent)


def network_of_marks(
    names: Sequence[str], marks: np.ndarray, latent: Collection[int] = ()
) -> Network:
    from hiddencause.network import Network

    return Network.from_dict(decode_marks(names, marks, latent))
