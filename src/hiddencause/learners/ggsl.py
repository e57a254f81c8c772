"""Graph growing structure learning (Gao, Fadnis and Campbell 2017), reconstructed.

The graph grows one target at a time, from the best small DAGs around that target. Which
candidates are offered, and how the local answers are merged, are our choices.
"""

from collections import deque
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import combinations

import numpy as np

from hiddencause.learners.boss import Ordering
from hiddencause.learners.exact_search import exact_search
from hiddencause.learners.least_squares import unit_columns
from hiddencause.learners.moments import Moments

#: Local DAGs on more variables than this are found by BOSS's moves rather than exactly.
EXACT_VARIABLES = 12


@dataclass(frozen=True)
class _LocalDag:
    #: Causes before effects.
    nodes: np.ndarray
    dag: np.ndarray

    def parents(self, node: int) -> set[int]:
        return set(self.nodes[self.dag[:, self._places[node]]].tolist())

    def children(self, node: int) -> set[int]:
        return set(self.nodes[self.dag[self._places[node]]].tolist())

    def neighbours(self, node: int) -> set[int]:
        return self.parents(node) | self.children(node)

    def spouses(self, node: int) -> set[int]:
        others = self.dag[:, self.dag[self._places[node]]].any(axis=1)
        return set(self.nodes[others].tolist()) - {node}

    def colliders_with(self, node: int) -> list[tuple[int, int, int]]:
        """The unshielded colliders a → middle ← b of which `node` is any one part."""
        return [
            (a, middle, b)
            for middle in sorted({node} | self.children(node))
            for a, b in combinations(sorted(self.parents(middle)), 2)
            if node in (a, middle, b) and not self._joined(a, b)
        ]

    def _joined(self, a: int, b: int) -> bool:
        first, second = self._places[a], self._places[b]
        return self.dag[first, second] or self.dag[second, first]

    @cached_property
    def _places(self) -> dict[int, int]:
        return {node: place for place, node in enumerate(self.nodes.tolist())}


class _LocalSearch:
    def __init__(self, moments: Moments) -> None:
        self._columns, self._rows = unit_columns(moments), moments.rows
        self._exact = lru_cache(maxsize=10_000)(self._solve_exactly)
        #: Where each variable stood when last seen, as a share of that order's length.
        self._standing = np.linspace(0, 1, moments.size)

    def best(self, nodes: set[int], moving: list[int]) -> _LocalDag:
        """The best DAG on `nodes`; on many, the best from moving `moving` in the last order."""
        if len(nodes) <= EXACT_VARIABLES:
            return self._exact(tuple(sorted(nodes)))
        start = np.array(sorted(nodes, key=lambda node: (self._standing[node], node)))
        ordering = Ordering(self._compressed(start), self._rows)
        ordering.improve([start.tolist().index(node) for node in moving])
        self._standing[start[ordering.order]] = self._standing[start]
        return _LocalDag(start, ordering.dag())

    def _solve_exactly(self, nodes: tuple[int, ...]) -> _LocalDag:
        chosen = np.array(nodes)
        return _LocalDag(chosen, exact_search(self._compressed(chosen), self._rows))

    def _compressed(self, nodes: np.ndarray) -> np.ndarray:
        return np.ascontiguousarray(np.transpose(np.linalg.qr(self._columns[nodes].T, mode="r")))


def ggsl(moments: Moments) -> np.ndarray:
    search, size = _LocalSearch(moments), moments.size
    arrows = np.zeros((size, size), bool)
    colliders: list[tuple[int, int, int]] = []
    unvisited, queue = set(range(size)), deque[int]()
    while unvisited:
        target = queue.popleft() if queue else min(unvisited)
        if target not in unvisited:
            continue
        unvisited.remove(target)
        known = set(np.flatnonzero(arrows[target] | arrows[:, target]).tolist())
        local = _learn_around(target, known, sorted(unvisited), size, search)
        arrows[target] = arrows[:, target] = False
        arrows[list(local.parents(target)), target] = True
        arrows[target, list(local.children(target))] = True
        colliders += local.colliders_with(target)
        queue.extend(sorted(local.neighbours(target)))
    return _merge(arrows, colliders)


def _learn_around(
    target: int, neighbours: set[int], unvisited: list[int], size: int, search: _LocalSearch
) -> _LocalDag:
    """Offer each variable as a neighbour of `target`, then as a spouse."""
    for x in unvisited:
        if x not in neighbours:
            neighbours = search.best({target, x} | neighbours, [x]).neighbours(target)
    blanket = {target} | neighbours
    for x in range(size):
        if x not in blanket:
            local = search.best(blanket | {x}, [x])
            blanket = {target} | local.neighbours(target) | local.spouses(target)
    return search.best(blanket, sorted(blanket))


def _merge(arrows: np.ndarray, colliders: list[tuple[int, int, int]]) -> np.ndarray:
    """Orient the skeleton: colliders, newest first; then what they force; then as found."""
    skeleton = arrows | arrows.T
    dag, pushed = np.zeros_like(arrows), np.zeros_like(arrows)
    reaches = np.eye(len(arrows), dtype=bool)

    def orient(cause: int, effect: int) -> None:
        if reaches[effect, cause]:
            cause, effect = effect, cause
        dag[cause, effect] = True
        reaches[reaches[:, cause]] |= reaches[effect]
        pushed[effect] |= ~skeleton[cause]  # An arrow the other way would be a new collider.

    for a, middle, b in reversed(colliders):
        current = skeleton[a, middle] and skeleton[b, middle] and not skeleton[a, b]
        if current and not reaches[middle, [a, b]].any():
            orient(a, middle)
            orient(b, middle)
    while (open_edges := skeleton & ~dag & ~dag.T).any():
        forced = open_edges & (reaches | pushed)
        orient(*np.argwhere(forced if forced.any() else open_edges & arrows)[0])
    return dag
