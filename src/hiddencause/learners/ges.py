"""Greedy equivalence search (Chickering 2002) with the Gaussian BIC.

Insert(x, y, T) and Delete(x, y, H) both compare y's regression with and without x, given y's
parents and a clique of its undirected neighbours: NA ∪ T, or NA minus H, where NA holds the
neighbours of y that are adjacent to x. So each node keeps a table of gains with a row for each
clique and a column for each x, and a step rebuilds only the tables of the nodes that it touched.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice

import numpy as np

from hiddencause.learners.equivalence import cpdag, extend
from hiddencause.learners.least_squares import unit_columns, variances_with, variances_without
from hiddencause.learners.moments import Moments
from hiddencause.numerics.compiled import kernel

#: Cliques tried around one node. All are tried up to 9 mutually adjacent undirected neighbours.
MAX_CLIQUES = 512
#: Gains closer than this are ties, which go to the earlier column.
_TIE = 1e-7
_CACHED_GAINS = 10_000_000


def ges(moments: Moments, penalty: float = 1.0) -> np.ndarray:
    """One DAG of the class that GES finds. An edge costs `penalty` times ln(n)."""
    columns, size = unit_columns(moments), moments.size
    edge_cost = penalty * np.log(moments.rows)
    pdag = np.zeros((size, size), bool)
    for phase in (_FORWARD, _BACKWARD):
        pdag = _climb(pdag, phase, columns, moments.rows, edge_cost)
    return extend(pdag)


@dataclass(frozen=True)
class _Phase:
    inserts: bool
    variances: Callable[[np.ndarray, int, np.ndarray], np.ndarray]
    apply: Callable[[np.ndarray, int, int, np.ndarray], None]


def _climb(
    pdag: np.ndarray, phase: _Phase, columns: np.ndarray, rows: int, edge_cost: float
) -> np.ndarray:
    """Apply the phase's best valid operator until none lowers the BIC."""
    size = len(pdag)

    @lru_cache(maxsize=_CACHED_GAINS // size)
    def gains_given(y: int, parents: frozenset[int]) -> np.ndarray:
        variances = phase.variances(columns, y, np.array(sorted(parents), np.int64))
        gains = rows * np.log(variances[y]) - rows * np.log(variances)
        gains += -edge_cost if phase.inserts else edge_cost
        gains[y] = -np.inf
        return gains

    tables: dict[int, tuple[np.ndarray, np.ndarray]] = {}
    bounds = np.zeros(size)
    touched = np.ones(size, bool)
    while True:
        for y in np.flatnonzero(touched).tolist():
            parents = frozenset(np.flatnonzero(pdag[:, y] > pdag[y]).tolist())
            cliques = _cliques(pdag, y)
            members = np.zeros((len(cliques), size), bool)
            for row, clique in enumerate(cliques):
                members[row, list(clique)] = True
            gains = np.array([gains_given(y, parents | clique) for clique in cliques])
            if phase.inserts:
                gains[:, pdag[y] | pdag[:, y]] = -np.inf
            tables[y], bounds[y] = (members, gains), gains.max()

        best_gain, best = 0.0, None
        for y in np.argsort(-bounds.round(5), kind="stable").tolist():
            if bounds[y] <= best_gain + _TIE:
                break
            members, gains = tables[y]
            row, x = _best_valid(pdag, y, members, gains, best_gain, phase.inserts)
            if row >= 0:
                best_gain, best = gains[row, x], (x, y, members[row])
        if best is None:
            return pdag

        x, y, chosen = best
        changed = pdag.copy()
        phase.apply(changed, x, y, chosen)
        changed = cpdag(extend(changed))
        differs = changed != pdag
        common_neighbours = changed[x] & changed[:, x] & changed[y] & changed[:, y]
        touched = differs.any(axis=0) | differs.any(axis=1) | common_neighbours
        pdag = changed


def _insert(pdag: np.ndarray, x: int, y: int, clique: np.ndarray) -> None:
    pdag[y, clique & ~pdag[x] & ~pdag[:, x]] = False
    pdag[x, y] = True


def _delete(pdag: np.ndarray, x: int, y: int, clique: np.ndarray) -> None:
    pdag[x, y] = pdag[y, x] = False
    colliders = pdag[y] & pdag[:, y] & (pdag[x] | pdag[:, x]) & ~clique
    pdag[colliders, y] = False
    pdag[colliders & pdag[x], x] = False


_FORWARD = _Phase(True, variances_with, _insert)
_BACKWARD = _Phase(False, variances_without, _delete)


def _cliques(pdag: np.ndarray, y: int) -> list[frozenset[int]]:
    """The cliques among y's undirected neighbours.

    Of more than `MAX_CLIQUES`, the smallest are kept, and those of the operators whose T or H
    is empty.
    """
    neighbours = np.flatnonzero(pdag[y] & pdag[:, y]).tolist()
    cliques = list(islice(_cliques_by_size(pdag, neighbours), MAX_CLIQUES + 1))
    if len(cliques) > MAX_CLIQUES:
        joined = pdag | pdag.T | np.eye(len(pdag), dtype=bool)
        for adjacent in np.unique(joined[:, neighbours], axis=0):
            shared = np.compress(adjacent, neighbours)
            if joined[np.ix_(shared, shared)].all():
                cliques.append(frozenset(shared.tolist()))
    return cliques


def _cliques_by_size(pdag: np.ndarray, nodes: list[int]) -> Iterator[frozenset[int]]:
    yield frozenset()
    growing: list[tuple[frozenset[int], list[int]]] = [(frozenset(), nodes)]
    for clique, extensions in growing:
        for place, node in enumerate(extensions):
            yield clique | {node}
            later = extensions[place + 1 :]
            growing.append((clique | {node}, [z for z in later if pdag[z, node] or pdag[node, z]]))


@kernel
def _best_valid(
    pdag: np.ndarray, y: int, cliques: np.ndarray, gains: np.ndarray, floor: float, inserts: bool
) -> tuple[int, int]:
    """The row and the x of y's best valid operator above `floor` (Theorems 15 and 17), or -1."""
    best = (-1, -1)
    for row in range(len(cliques)):
        reached = np.zeros(0, np.bool_)
        for x in range(len(pdag)):
            if gains[row, x] <= floor + _TIE:
                continue
            if inserts and len(reached) == 0:
                reached = _reached_around(pdag, y, cliques[row])
            valid = not (inserts and reached[x])
            for z in range(len(pdag)):
                if valid and z != x and pdag[y, z] and pdag[z, y]:
                    in_na = pdag[x, z] or pdag[z, x]
                    valid = (cliques[row, z] >= in_na) if inserts else (cliques[row, z] <= in_na)
            if valid:
                best, floor = (row, x), gains[row, x]
    return best


@kernel
def _reached_around(pdag: np.ndarray, start: int, blocked: np.ndarray) -> np.ndarray:
    """The ends of the semi-directed paths from `start` that avoid `blocked`."""
    reached = np.zeros(len(pdag), np.bool_)
    waiting = np.empty(len(pdag), np.int64)
    reached[start], waiting[0], count = True, start, 1
    while count:
        count -= 1
        node = waiting[count]
        for other in range(len(pdag)):
            if pdag[node, other] and not reached[other] and not blocked[other]:
                reached[other], waiting[count] = True, other
                count += 1
    return reached
