"""FCI's orientation rules (Zhang 2008) for data without selection bias, run by causal-learn."""

from collections.abc import Callable, Collection
from itertools import combinations
from typing import Any

import numpy as np
from causallearn.graph.Endpoint import Endpoint
from causallearn.graph.GeneralGraph import GeneralGraph
from causallearn.graph.GraphNode import GraphNode
from causallearn.search.ConstraintBased import FCI

from hiddencause.rivals.marks import CIRCLE, HEAD

#: From two non-adjacent variables to a set that separates them, or None if none is known.
Separator = Callable[[int, int], Collection[int] | None]


def pag_of(skeleton: np.ndarray, separator: Separator) -> np.ndarray:
    """The marks that a skeleton and its separating sets imply."""
    marks = np.where(skeleton, CIRCLE, 0)
    for middle, joined in enumerate(skeleton):
        for a, b in combinations(np.flatnonzero(joined).tolist(), 2):
            separating = None if skeleton[a, b] else separator(a, b)
            if separating is not None and middle not in separating:
                marks[middle, [a, b]] = HEAD
    return complete(marks, separator)


def complete(marks: np.ndarray, separator: Separator) -> np.ndarray:
    """Apply rules 1 to 4 and 8 to 10 to a graph whose colliders are marked."""
    graph, separating_sets = _Graph(marks), _SeparatingSets(separator)
    while True:
        before = graph.graph.copy()
        FCI.rulesR1R2cycle(graph, None, False)
        FCI.ruleR3(graph, separating_sets, None, False)
        # Told that every p-value is 0, rule 4 reads the separating set, as Zhang's does.
        FCI.ruleR4B(graph, -1, None, lambda *_: 0.0, 1.0, separating_sets, False, None)
        if (graph.graph == before).all():
            FCI.rule8(graph, None, False)
            FCI.rule9(graph, None, False)
            FCI.rule10(graph, False)
        if (graph.graph == before).all():
            return before


class _SeparatingSets:
    """What causal-learn takes for a dictionary; sets are found only when a rule asks."""

    def __init__(self, separator: Separator) -> None:
        self.get = lambda pair: separator(*pair)


class _Graph(GeneralGraph):
    """A graph on a fixed skeleton, without the upkeep that the rules do not need."""

    def __init__(self, marks: np.ndarray) -> None:
        # Numbers, unlike strings, make the rules walk sets in the same order in every process.
        super().__init__([GraphNode(node) for node in range(len(marks))])
        self.graph = marks.copy()
        self._adjacent = [[self.nodes[other] for other in np.flatnonzero(row)] for row in marks]

    def get_adjacent_nodes(self, node: GraphNode) -> list[GraphNode]:
        return list(self._adjacent[self.node_map[node]])

    def get_endpoint(self, far: GraphNode, near: GraphNode) -> Endpoint | None:
        return _ENDPOINTS.get(self.graph.item(self.node_map[near], self.node_map[far]))

    def adjust_dpath(self, *_: Any) -> None:
        """The table of ancestors is never read."""

    reconstitute_dpath = adjust_dpath


_ENDPOINTS = {end.value: end for end in (Endpoint.TAIL, Endpoint.ARROW, Endpoint.CIRCLE)}
