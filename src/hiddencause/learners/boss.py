"""Best order score search (Andrews, Ramsey, Sanchez-Romero, Camchong and Kummerfeld 2023).

Unlike `order_search`, this is BOSS as published: every place is tried for every node, parents are
grown from nothing each time, and there are no restarts.
"""

import numpy as np

from hiddencause.learners.least_squares import (
    NEGLIGIBLE,
    gather,
    inner,
    project_out,
    unit_columns,
    variances_without,
)
from hiddencause.learners.moments import Moments
from hiddencause.numerics.compiled import kernel

_TIE = 1e-6


def boss(moments: Moments, penalty: float = 1.0) -> np.ndarray:
    """The DAG that BOSS finds from the order of the columns."""
    ordering = Ordering(unit_columns(moments), moments.rows, penalty)
    while ordering.improve(ordering.order.tolist()):
        pass
    return ordering.dag()


class Ordering:
    """An order of the variables, each regressed on its best parents among those before it."""

    def __init__(self, columns: np.ndarray, rows: int, penalty: float = 1.0) -> None:
        self.order = np.arange(len(columns))
        self._columns = columns
        # Scores are BIC / n, so a parent is worth having if it divides the variance by this.
        self._worth = float(rows) ** (penalty / rows)
        self._tie = _TIE / rows
        self._scores = np.empty(len(columns))
        self._grown = np.zeros((len(columns), len(columns)), bool)
        self._kept = self._grown.copy()
        self._refit(0, len(columns) - 1)

    def improve(self, nodes: list[int]) -> bool:
        """Move each of `nodes` to its best place, and say whether any moved."""
        moved = False
        for node in nodes:
            place = int(np.argmax(self.order == node))
            changes = _changes_by_place(
                self._columns, self.order, place, self._worth, self._scores, self._grown
            )
            best = int(np.argmax(changes <= changes.min() + self._tie))
            if changes[best] < -self._tie:
                first, last = sorted((place, best))
                passed = self.order[first : last + 1]
                passed[:] = np.roll(passed, 1 if best < place else -1)
                self._refit(first, last)
                moved = True
        return moved

    def dag(self) -> np.ndarray:
        return self._kept.T.copy()

    def _refit(self, first: int, last: int) -> None:
        earlier = np.zeros(len(self.order), bool)
        earlier[self.order[:first]] = True
        for node in self.order[first : last + 1].tolist():
            self._scores[node], self._grown[node], self._kept[node] = _grow_shrink(
                self._columns, node, earlier, self._worth
            )
            earlier[node] = True


@kernel
def _changes_by_place(
    columns: np.ndarray,
    order: np.ndarray,
    place: int,
    worth: float,
    scores: np.ndarray,
    grown: np.ndarray,
) -> np.ndarray:
    """How the score changes if the node at `place` moves to each other place.

    Losing a candidate that was never grown cannot change a node's parents.
    """
    size, node = len(order), order[place]
    changes = np.zeros(size)
    for step in (-1, 1):
        earlier = np.zeros(size, np.bool_)
        for before in range(place):
            earlier[order[before]] = True
        own_score, own_grown, others_change = scores[node], grown[node], 0.0
        for target in range(place + step, size if step > 0 else -1, step):
            passed = order[target]
            earlier[passed], earlier[node] = False, step < 0
            if step < 0 or grown[passed, node]:
                others_change += _grow_shrink(columns, passed, earlier, worth)[0] - scores[passed]
            earlier[passed], earlier[node] = step > 0, False
            if step > 0 or own_grown[passed]:
                own_score, own_grown, _ = _grow_shrink(columns, node, earlier, worth)
            changes[target] = others_change + own_score - scores[node]
    return changes


@kernel
def _grow_shrink(
    columns: np.ndarray, node: int, allowed: np.ndarray, worth: float
) -> tuple[float, np.ndarray, np.ndarray]:
    """Add the best parent while that pays, then drop the worst: the score, the grown, the kept."""
    candidates = np.nonzero(allowed)[0]
    vectors, target = gather(columns, candidates, node), len(candidates)
    grown = np.zeros(len(columns), np.bool_)
    variance, count = 1.0, 0
    while True:
        best, most = -1, variance - variance / worth
        for row in range(target):
            length = 0.0 if grown[candidates[row]] else inner(vectors, row, row)
            explained = inner(vectors, row, target) ** 2 / length if length > NEGLIGIBLE else 0.0
            if explained > most:
                best, most = row, explained
        if best < 0:
            break
        grown[candidates[best]], count = True, count + 1
        pivot_variance = inner(vectors, best, best)
        for row in range(target + 1):
            if row == target or not grown[candidates[row]]:
                project_out(vectors, best, row, pivot_variance)
        variance = max(inner(vectors, target, target), NEGLIGIBLE)
    if count < 3:  # Dropping the first of two would cost more than the second has just saved.
        return np.log(variance) + count * np.log(worth), grown, grown

    kept = grown.copy()
    while True:
        parents = np.nonzero(kept)[0]
        variances = variances_without(columns, node, parents)
        worst, least = -1, variances[node] * worth
        for parent in parents:
            if variances[parent] < least:
                worst, least = int(parent), variances[parent]
        if worst < 0:
            return np.log(variances[node]) + len(parents) * np.log(worth), grown, kept
        kept[worst] = False
