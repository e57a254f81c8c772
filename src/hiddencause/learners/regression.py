"""One node regressed on its parents, and what adding or dropping any one parent would save."""

from typing import NamedTuple

import numpy as np

from hiddencause.numerics.compiled import inlined_kernel, inner_kernel
from hiddencause.numerics.references import by_reference

#: A column keeps less than this share of its variance only through rounding.
COLLINEAR = 1e-15
#: The same for a posterior mean, whose covariances gather rounding with every update.
_COLLINEAR_IF_HIDDEN = 1e-9
#: The least share of a node's unexplained variance that is its own noise.
NOISE_FLOOR = 0.005


@by_reference
class Regressors(NamedTuple):
    """What nodes can be regressed on: the nodes, then their curves, then hidden variables."""

    #: One vector a regressor, whose inner products are the covariances.
    vectors: np.ndarray
    gram: np.ndarray
    #: Posterior covariance of the last regressors, whose vectors are their posterior means. These
    #: are the hidden variables, or all regressors if columns were measured with error.
    spread: np.ndarray
    #: The node of each regressor; -1 for a hidden variable.
    owner: np.ndarray
    #: The regressors of each node, padded with -1.
    owned: np.ndarray
    #: Each node's noise variance where it is known; 0 where it is to be estimated.
    known_noise: np.ndarray
    rows: float
    #: Nats that each edge [node, regressor] costs.
    prices: np.ndarray
    #: True if `gram` includes `spread`, as in EM. False if the hidden variables were estimated
    #: without the node at hand, which makes its cost the exact marginal likelihood.
    expected: bool
    #: How many regressors are not hidden variables.
    visible: int


@by_reference
class Fit(NamedTuple):
    """The latest regression. The next keeps the rows of those first parents that it shares."""

    #: The parents that have a row, ended by -1.
    parents: np.ndarray
    weights: np.ndarray
    residual: np.ndarray
    #: Every regressor's coordinates along the orthonormalised parents.
    coordinates: np.ndarray
    #: Inverse of the parents' Cholesky factor, and a last row of zeros.
    inverse: np.ndarray
    #: Each regressor's variance given the first 0, 1, … parents.
    variances: np.ndarray
    #: Each regressor's covariance with the node, given the parents.
    covariances: np.ndarray
    #: Each parent's posterior covariance with the residual, and the regression of those.
    pull: np.ndarray
    direction: np.ndarray


def new_fit(regressors: int, length: int, most_parents: int) -> Fit:
    return Fit(
        np.full(most_parents + 1, -1),
        np.empty(most_parents),
        np.empty(length),
        np.empty((most_parents, regressors)),
        np.zeros((most_parents + 1, most_parents)),
        np.empty((most_parents + 1, regressors)),
        np.empty(regressors),
        np.empty(most_parents),
        np.empty(most_parents),
    )


@inlined_kernel
def start_fit(data: Regressors, fit: Fit) -> None:
    """Call this before the first regression, and whenever `data` have changed."""
    fit.parents[0] = -1
    gram, variances = data.gram, fit.variances[0]
    for column in range(len(gram)):
        variances[column] = gram[column, column]


@inner_kernel
def dot(left: np.ndarray, right: np.ndarray) -> float:
    total = 0.0
    for i in range(len(left)):
        total += left[i] * right[i]
    return total


@inner_kernel
def add_multiple(target: np.ndarray, factor: float, source: np.ndarray) -> None:
    for i in range(len(target)):
        target[i] += factor * source[i]


@inner_kernel
def assign(target: np.ndarray, source: np.ndarray) -> None:
    for i in range(len(target)):
        target[i] = source[i]


@inner_kernel
def _subtract_rows(
    target: np.ndarray, scale: float, start: np.ndarray, factors: np.ndarray, rows: np.ndarray
) -> None:
    """target = scale · (start - factors @ rows), four rows at a time to spare the stores."""
    for i in range(len(target)):
        target[i] = scale * start[i]
    whole = len(factors) - len(factors) % 4
    for t in range(0, whole, 4):
        a, b, c, d = factors[t], factors[t + 1], factors[t + 2], factors[t + 3]
        for i in range(len(target)):
            target[i] -= scale * (
                a * rows[t, i] + b * rows[t + 1, i] + c * rows[t + 2, i] + d * rows[t + 3, i]
            )
    for t in range(whole, len(factors)):
        factor = scale * factors[t]
        for i in range(len(target)):
            target[i] -= factor * rows[t, i]


@inlined_kernel
def first_uncertain(data: Regressors) -> int:
    return len(data.gram) - len(data.spread)


@inner_kernel
def regress(data: Regressors, fit: Fit, node: int, parents: np.ndarray) -> tuple[float, float]:
    """Fit `node` on `parents`; return its code length and its noise variance."""
    _orthonormalise(data, fit, parents)
    size, zeros = len(parents), fit.inverse[-1]
    _subtract_rows(fit.weights[:size], -1.0, zeros, fit.coordinates[:size, node], fit.inverse)
    variance, uncertainty = _residual(data, fit, node, parents)
    if data.expected:
        variance, uncertainty = variance + uncertainty, 0.0
    predicted = variance
    if data.known_noise[node] > 0:
        predicted = data.known_noise[node]
    elif uncertainty > (1 - NOISE_FLOOR) * variance:
        _leave_room_for_noise(data, fit, parents, variance, uncertainty)
        variance, uncertainty = _residual(data, fit, node, parents)
        predicted = uncertainty / (1 - NOISE_FLOOR)
    length = 0.5 * data.rows * (np.log(predicted) + variance / predicted)
    for parent in parents:
        length += data.prices[node, parent]
    return length, predicted - uncertainty


@inner_kernel
def _orthonormalise(data: Regressors, fit: Fit, parents: np.ndarray) -> None:
    shared, width = 0, len(data.gram)
    while shared < len(parents) and fit.parents[shared] == parents[shared]:
        shared += 1
    for i in range(shared, len(parents)):
        parent, row = parents[i], fit.coordinates[i, :width]
        fit.parents[i], fit.parents[i + 1] = parent, -1
        pivot, overlaps = fit.variances[i, parent], fit.coordinates[:i, parent]
        rounding = COLLINEAR if parent < first_uncertain(data) else _COLLINEAR_IF_HIDDEN
        scale = 1 / np.sqrt(pivot) if pivot > rounding * data.gram[parent, parent] else 0.0
        _subtract_rows(row, scale, data.gram[parent], overlaps, fit.coordinates)
        _subtract_rows(fit.inverse[i, :i], scale, fit.inverse[-1], overlaps, fit.inverse)
        fit.inverse[i, i] = scale
        before, after = fit.variances[i], fit.variances[i + 1]
        for column in range(width):
            after[column] = before[column] - row[column] ** 2


@inner_kernel
def _residual(data: Regressors, fit: Fit, node: int, parents: np.ndarray) -> tuple[float, float]:
    """The variance of the residual's posterior mean, and its posterior variance."""
    # The Gram matrix rounds tiny variances away. The residual vector does not, and an error in
    # the weights changes its length only in the second order.
    assign(fit.residual, data.vectors[node])
    first = first_uncertain(data)
    uncertainty = data.spread[node - first, node - first] if node >= first else 0.0
    for i in range(len(parents)):
        add_multiple(fit.residual, -fit.weights[i], data.vectors[parents[i]])
        fit.pull[i] = 0.0
        if parents[i] >= first:
            own = data.spread[parents[i] - first, node - first] if node >= first else 0.0
            fit.pull[i] = own - _spread_along(data, parents[i], parents, fit.weights)
            uncertainty -= fit.weights[i] * (own + fit.pull[i])
    return max(dot(fit.residual, fit.residual), COLLINEAR**2), uncertainty


@inlined_kernel
def _spread_along(data: Regressors, column: int, parents: np.ndarray, weights: np.ndarray) -> float:
    """The posterior covariance of an uncertain regressor with a weighted sum of `parents`."""
    first, total = first_uncertain(data), 0.0
    for i in range(len(parents)):
        if parents[i] >= first:
            total += weights[i] * data.spread[column - first, parents[i] - first]
    return total


@inner_kernel
def _leave_room_for_noise(
    data: Regressors, fit: Fit, parents: np.ndarray, variance: float, uncertainty: float
) -> None:
    """Move least-squares weights that would imply a negative noise (a Heywood case).

    They go along the direction that removes uncertainty at the least cost in variance, to where
    the likelihood with the noise at its floor is greatest.
    """
    slope = curvature = 0.0
    for i in range(len(parents)):
        along, fit.direction[i] = dot(fit.inverse[i, : i + 1], fit.pull), 0.0
        add_multiple(fit.direction[: i + 1], along, fit.inverse[i])
        slope += along**2
    for i in range(len(parents)):
        if parents[i] >= first_uncertain(data):
            curvature += fit.direction[i] * _spread_along(data, parents[i], parents, fit.direction)
    low, high = 0.0, slope / curvature if curvature > 0 else 0.0
    for _ in range(30):
        step = (low + high) / 2
        predicted = (uncertainty - 2 * step * slope + step**2 * curvature) / (1 - NOISE_FLOOR)
        shortfall = predicted - variance - step**2 * slope
        if shortfall * (slope - step * curvature) > (1 - NOISE_FLOOR) * predicted * step * slope:
            low = step
        else:
            high = step
    add_multiple(fit.weights[: len(parents)], low, fit.direction)


@inner_kernel
def rate_changes(
    data: Regressors, fit: Fit, node: int, parents: np.ndarray, noise: float, savings: np.ndarray
) -> None:
    """After `regress`, the share of variance saved, net of price, by toggling each regressor."""
    variance = noise if data.expected else max(dot(fit.residual, fit.residual), noise)
    prices, variances, rows = data.prices[node], fit.variances[len(parents)], data.rows
    covariances, along = fit.covariances[: len(data.gram)], fit.coordinates[: len(parents), node]
    _subtract_rows(covariances, 1.0, data.gram[node], along, fit.coordinates)
    for column in range(len(data.gram)):
        left = max(variances[column], 0.0) + COLLINEAR
        worth = 2 * prices[column] / (rows + abs(prices[column]))
        savings[column] = covariances[column] ** 2 / (left * variance) - worth
    for i in range(len(parents)):
        precision = COLLINEAR
        for t in range(i, len(parents)):
            precision += fit.inverse[t, i] ** 2
        worth = np.expm1(2 * prices[parents[i]] / data.rows)
        savings[parents[i]] = worth - fit.weights[i] ** 2 / (precision * variance)
