"""Choose the parents of a few nodes together, letting their noises be freely correlated.

In a dense graph, a confounder's children reach it through stand-ins: each other, and each other's
parents and children. No child can give those up unless the weights of the others move with it.
Here all weights move at once, by Newton steps on n/2 · log det R, where R is the covariance of the
nodes' residuals (full-information maximum likelihood).
"""

from typing import NamedTuple

import numpy as np

from hiddencause.learners.regression import Regressors, add_multiple, assign, dot
from hiddencause.numerics.compiled import inner_kernel, reordered_kernel

#: Nats that a step must save.
_PROGRESS = 0.1
_ROUNDS = 12
_NEWTON_STEPS = 6
#: Below 1, so that weights which the correlations could replace still have a finite variance.
_ABSORBED = 0.999
#: The share of its diagonal entry below which a pivot is rounding.
_SINGULAR = 1e-12


class Group(NamedTuple):
    members: np.ndarray
    #: A row for each member, as in `Model.weights`.
    weights: np.ndarray
    #: Masks like `weights`: the edges there are, and those there may be.
    active: np.ndarray
    offered: np.ndarray
    residuals: np.ndarray
    #: The inverse of R.
    precision: np.ndarray
    #: Working space for a sweep.
    pivots: np.ndarray


class Table(NamedTuple):
    """The normal equations of some edges, swept on the active ones (Goodnight 1979).

    Only the lower triangle is kept. For the active edges, it holds minus their covariance times n
    and, in the last row, their best weights.
    """

    values: np.ndarray
    #: The line of each edge [member, regressor]; -1 if it has none.
    line: np.ndarray
    #: The member and the regressor of each line.
    edges: np.ndarray
    #: The diagonal before any sweep.
    scale: np.ndarray


@reordered_kernel
def join(data: Regressors, position: np.ndarray, members: np.ndarray, weights: np.ndarray) -> float:
    """Refit `weights` after the last member has joined; return the members' code length."""
    k, width = weights.shape
    group = Group(
        members,
        weights.copy(),
        np.zeros((k, width), np.bool_),
        np.zeros((k, width), np.bool_),
        np.empty((k, data.vectors.shape[1])),
        np.empty((k, k)),
        np.empty(k * width + 1),
    )
    _open(group, position)
    shortest, idle = np.inf, 0
    for _ in range(_ROUNDS):
        length, idle = _newton(data, group), idle + 1
        if length < shortest - _PROGRESS:
            shortest, idle = length, 0
            assign(weights.ravel(), group.weights.ravel())
        # One idle round is allowed: a contraction pays only when the next drops its edges.
        if idle > 1:
            break
        table = _equations(data, group, group.offered)
        if not _stepwise(data, group, table) and not _contract(data, group, table, position):
            break
    return shortest


@inner_kernel
def _open(group: Group, position: np.ndarray) -> None:
    """Trade the newcomer's edges in the group for correlations, and offer all parents to all."""
    members, weights, last = group.members, group.weights, len(group.members) - 1
    for _ in range(last):
        for i in range(last):
            _absorb(group, last, i, -weights[last, members[i]])
    for i in range(last):
        _absorb(group, i, last, -weights[i, members[last]])
    for column in range(weights.shape[1]):
        used = False
        for i in range(len(members)):
            used |= weights[i, column] != 0
        for i in range(len(members)):
            group.offered[i, column] = used and position[column] < position[members[i]]
    for i in range(len(members)):
        for member in members:
            group.offered[i, member] = weights[i, member] != 0
        for column in range(weights.shape[1]):
            group.active[i, column] = group.offered[i, column] and (
                weights[i, column] != 0 or i == last
            )


@inner_kernel
def _absorb(group: Group, target: int, source: int, share: float) -> None:
    """Take `share` of one member's residual out of another's, which leaves det R as it is."""
    add_multiple(group.weights[target], -share, group.weights[source])
    group.weights[target, group.members[source]] += share


@reordered_kernel
def _newton(data: Regressors, group: Group) -> float:
    """Fit the active weights; return the code length."""
    length = _length(data, group)
    for _ in range(_NEWTON_STEPS):
        table = _equations(data, group, group.active)
        if -0.5 * data.rows * table.values[-1, -1] < _PROGRESS:
            break
        before, longer = group.weights.copy().ravel(), length
        _adopt(group, table)
        weights, length = group.weights.ravel(), _length(data, group)
        for _ in range(8):
            if length < longer:
                break
            for i in range(len(weights)):
                weights[i] += 0.7 * (before[i] - weights[i])
            length = _length(data, group)
    return length


@inner_kernel
def _length(data: Regressors, group: Group) -> float:
    """The code length, for which it updates the residuals and their precision."""
    residuals, precision, length = group.residuals, group.precision, 0.0
    for i in range(len(residuals)):
        assign(residuals[i], data.vectors[group.members[i]])
        for column in range(len(data.gram)):
            if group.active[i, column]:
                add_multiple(residuals[i], -group.weights[i, column], data.vectors[column])
                length += data.prices[group.members[i], column]
        for other in range(i + 1):
            precision[i, other] = -dot(residuals[i], residuals[other])
    for i in range(len(residuals)):
        length += 0.5 * data.rows * np.log(-precision[i, i])
        _sweep(precision, i, 1.0, group.pivots)
    for i in range(len(residuals)):
        for other in range(i):
            precision[other, i] = precision[i, other]
    return length


@reordered_kernel
def _equations(data: Regressors, group: Group, wanted: np.ndarray) -> Table:
    (k, width), size = wanted.shape, 0
    line, edges = np.full((k, width), -1), np.empty((k * width, 2), np.int64)
    # Each regressor's covariances with the residuals, and its regression on them.
    shared, along = np.zeros((width, k)), np.zeros((width, k))
    for column in range(width):
        first = size
        for i in range(k):
            if wanted[i, column]:
                line[i, column], edges[size, 0], edges[size, 1] = size, i, column
                size += 1
        for i in range(k if size > first else 0):
            shared[column, i] = dot(data.vectors[column], group.residuals[i])
            add_multiple(along[column], shared[column, i], group.precision[i])
    table = Table(np.zeros((size + 1, size + 1)), line, edges[:size], np.empty(size))
    values, left = table.values, 0.0
    for a in range(size):
        i, p = edges[a, 0], edges[a, 1]
        for b in range(a + 1):
            q = edges[b, 1]
            if b == 0 or q != edges[b - 1, 1]:
                left = data.gram[p, q] - _ABSORBED * dot(along[p], shared[q])
            values[a, b] = group.precision[i, edges[b, 0]] * left
        values[size, a] = along[p, i]
        table.scale[a] = values[a, a]
        values[a, a] *= 1 + 0.1 * _SINGULAR
    for a in range(size):
        if group.active[edges[a, 0], edges[a, 1]]:
            _sweep(values, a, 1.0, group.pivots)
    for a in range(size):
        values[size, a] += group.weights[edges[a, 0], edges[a, 1]]
    return table


@inner_kernel
def _sweep(values: np.ndarray, line: int, sign: float, pivots: np.ndarray) -> None:
    """Solve for one more unknown (1), or undo that (-1), in the lower triangle of `values`."""
    inverse = 1 / values[line, line]
    for other in range(len(values)):
        pivots[other] = values[max(other, line), min(other, line)]
    for other in range(len(values)):
        row, factor = values[other], pivots[other] * inverse
        for i in range(other + 1):
            row[i] -= factor * pivots[i]
    for other in range(len(values)):
        values[max(other, line), min(other, line)] = sign * pivots[other] * inverse
    values[line, line] = -inverse


@inner_kernel
def _adopt(group: Group, table: Table) -> None:
    for a in range(len(table.edges)):
        i, column = table.edges[a, 0], table.edges[a, 1]
        group.weights[i, column] = table.values[-1, a] if group.active[i, column] else 0.0


@inner_kernel
def _stepwise(data: Regressors, group: Group, table: Table) -> bool:
    """Add and drop edges by their score and Wald tests; return whether any changed."""
    values, edges = table.values, table.edges
    for step in range(2 * len(edges) + 1):
        best, most = -1, 0.0
        for a in range(len(edges)):
            active = group.active[edges[a, 0], edges[a, 1]]
            if active or values[a, a] > _SINGULAR * table.scale[a]:
                worth = 0.5 * data.rows * values[-1, a] ** 2 / abs(values[a, a])
                price = data.prices[group.members[edges[a, 0]], edges[a, 1]]
                saving = (worth - price) * (-1 if active else 1)
                if saving > most + _PROGRESS:
                    best, most = a, saving
        if best < 0:
            if step == 0:
                return False
            break
        i, column = edges[best, 0], edges[best, 1]
        _sweep(values, best, -1.0 if group.active[i, column] else 1.0, group.pivots)
        group.active[i, column] = not group.active[i, column]
    _adopt(group, table)
    return True


@inner_kernel
def _contract(data: Regressors, group: Group, table: Table, position: np.ndarray) -> bool:
    """Let an edge between two members replace several of the cause's parents, or the reverse.

    Either fits equally well, so no test of one edge would see it. Return whether any was found.
    """
    members, weights = group.members, group.weights
    most, target, source, pivot = 0.5, -1, -1, -1
    for a in range(len(table.edges)):
        j, column = table.edges[a, 0], table.edges[a, 1]
        for i in range(len(members) if group.active[j, column] else 0):
            related = group.active[i, column] or column == members[i]
            if related and position[members[i]] < position[members[j]]:
                saving = _contraction_saving(data, group, table, j, i, column)
                if saving > most + _PROGRESS:
                    most, target, source, pivot = saving, j, i, column
    if target < 0:
        return False
    _absorb(group, target, source, _cancelling(group, target, source, pivot))
    weights[target, pivot] = 0.0
    for column in range(weights.shape[1]):
        group.active[target, column] = weights[target, column] != 0
        group.offered[target, column] |= group.active[target, column]
    return True


@inner_kernel
def _cancelling(group: Group, j: int, i: int, column: int) -> float:
    """The share of member i's residual that takes `column` out of member j's parents."""
    own = -1.0 if column == group.members[i] else group.weights[i, column]
    return group.weights[j, column] / own


@inner_kernel
def _contraction_saving(
    data: Regressors, group: Group, table: Table, j: int, i: int, pivot: int
) -> float:
    share, values, cause = _cancelling(group, j, i, pivot), table.values, group.members[i]
    prices = data.prices[group.members[j]]
    saving = prices[cause] * ((pivot == cause) - (not group.active[j, cause]))
    for column in range(len(data.gram)):
        if group.active[i, column]:
            a, b = table.line[i, column], table.line[j, column]
            variance = -(share**2) * values[a, a]
            if group.active[j, column]:
                variance += 2 * share * values[max(a, b), min(a, b)] - values[b, b]
                saving += prices[column]
            left = group.weights[j, column] - share * group.weights[i, column]
            saving -= min(prices[column], 0.5 * data.rows * left**2 / abs(variance))
    return saving
