"""One node regressed on its parents, and what adding or dropping any one parent would save."""

from typing import NamedTuple

import numpy as np

from hiddencause.numerics.compiled import inner_kernel

#: A column keeps less than this share of its variance only through rounding.
COLLINEAR = 1e-15
#: The same for a posterior mean, whose covariances gather rounding with every update.
_COLLINEAR_IF_HIDDEN = 1e-9
#: The least share of a node's unexplained variance that is its own noise.
NOISE_FLOOR = 0.005


class Regressors(NamedTuple):
    """What nodes can be regressed on: the nodes, then their curves, then hidden variables."""

    #: One vector a regressor, whose inner products are the covariances.
    vectors: np.ndarray
    gram: np.ndarray
    #: Posterior covariance of the hidden variables, whose vectors are their posterior means.
    spread: np.ndarray
    #: The node of each regressor; -1 for a hidden variable.
    owner: np.ndarray
    #: The regressors of each node, padded with -1.
    owned: np.ndarray
    #: Each node's noise variance where it is known; 0 where it is to be estimated.
    known_noise: np.ndarray
    rows: float
    #: Nats that each regressor costs as a parent.
    prices: np.ndarray
    #: True if `gram` includes `spread`, as in EM. False if the hidden variables were estimated
    #: without the node at hand, which makes its cost the exact marginal likelihood.
    expected: bool


class Fit(NamedTuple):
    """The latest regression; its arrays are reused by the next."""

    weights: np.ndarray
    residual: np.ndarray
    #: Every regressor's coordinates along the orthonormalised parents.
    coordinates: np.ndarray
    #: Inverse of the parents' Cholesky factor.
    inverse: np.ndarray
    #: Each regressor's variance, and covariance with the node, given the parents.
    variances: np.ndarray
    covariances: np.ndarray


def new_fit(regressors: int, length: int, most_parents: int) -> Fit:
    return Fit(
        np.empty(most_parents),
        np.empty(length),
        np.empty((most_parents, regressors)),
        np.empty((most_parents, most_parents)),
        np.empty(regressors),
        np.empty(regressors),
    )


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
def regress(data: Regressors, fit: Fit, node: int, parents: np.ndarray) -> tuple[float, float]:
    """Fit `node` on `parents` (ascending); return its code length and its noise variance."""
    _orthonormalise(data, fit, parents)
    variance, uncertainty = _solve(data, fit, node, parents, 1.0)
    if data.expected:
        variance, uncertainty = variance + uncertainty, 0.0
    predicted = variance
    if data.known_noise[node] > 0:
        predicted = data.known_noise[node]
    elif uncertainty > (1 - NOISE_FLOOR) * variance:
        # The loadings would leave the node a negative noise. On the boundary, the likelihood is
        # greatest when they shrink by the root of a quadratic.
        explained = 0.0
        for i in range(len(parents)):
            if data.owner[parents[i]] < 0:
                explained += fit.coordinates[i, node] ** 2
        total = variance + explained
        root = np.sqrt(explained**2 + 4 * total * uncertainty / (1 - NOISE_FLOOR))
        variance, uncertainty = _solve(data, fit, node, parents, 2 * total / (explained + root))
        predicted = uncertainty / (1 - NOISE_FLOOR)
    length = 0.5 * data.rows * (np.log(predicted) + variance / predicted)
    for parent in parents:
        length += data.prices[parent]
    return length, predicted - uncertainty


@inner_kernel
def _orthonormalise(data: Regressors, fit: Fit, parents: np.ndarray) -> None:
    for i in range(len(parents)):
        parent, row = parents[i], fit.coordinates[i]
        assign(row, data.gram[parent])
        for t in range(i + 1):
            fit.inverse[i, t] = 0.0
        for t in range(i):
            overlap = fit.coordinates[t, parent]
            add_multiple(row, -overlap, fit.coordinates[t])
            add_multiple(fit.inverse[i, : t + 1], -overlap, fit.inverse[t])
        fit.inverse[i, i] = 1.0
        pivot = row[parent]
        rounding = COLLINEAR if data.owner[parent] >= 0 else _COLLINEAR_IF_HIDDEN
        scale = 1 / np.sqrt(pivot) if pivot > rounding * data.gram[parent, parent] else 0.0
        for column in range(len(row)):
            row[column] *= scale
        for t in range(i + 1):
            fit.inverse[i, t] *= scale


@inner_kernel
def _solve(
    data: Regressors, fit: Fit, node: int, parents: np.ndarray, shrinkage: float
) -> tuple[float, float]:
    """Set the weights; return the residual variance and that due to uncertain hidden parents."""
    count, first_hidden = len(parents), len(data.gram) - len(data.spread)
    for i in range(count):
        fit.weights[i] = 0.0
        along = fit.coordinates[i, node] * (shrinkage if parents[i] >= first_hidden else 1.0)
        add_multiple(fit.weights[: i + 1], along, fit.inverse[i])
    # The Gram matrix rounds tiny variances away. The residual vector does not, and an error in
    # the weights changes its length only in the second order.
    assign(fit.residual, data.vectors[node])
    uncertainty = 0.0
    for i in range(count):
        add_multiple(fit.residual, -fit.weights[i], data.vectors[parents[i]])
        if parents[i] >= first_hidden:
            for t in range(count):
                if parents[t] >= first_hidden:
                    spread = data.spread[parents[i] - first_hidden, parents[t] - first_hidden]
                    uncertainty += fit.weights[i] * fit.weights[t] * spread
    return max(dot(fit.residual, fit.residual), COLLINEAR**2), uncertainty


@inner_kernel
def rate_changes(
    data: Regressors, fit: Fit, node: int, parents: np.ndarray, noise: float, savings: np.ndarray
) -> None:
    """After `regress`, the share of variance saved, net of price, by toggling each regressor."""
    variance = noise if data.expected else max(dot(fit.residual, fit.residual), noise)
    assign(fit.covariances, data.gram[node])
    for column in range(len(data.gram)):
        fit.variances[column] = data.gram[column, column] + COLLINEAR
    for i in range(len(parents)):
        row, along = fit.coordinates[i], fit.coordinates[i, node]
        for column in range(len(row)):
            fit.covariances[column] -= along * row[column]
            fit.variances[column] -= row[column] ** 2
    for column in range(len(data.gram)):
        left = max(fit.variances[column], COLLINEAR)
        worth = 2 * data.prices[column] / (data.rows + data.prices[column])
        savings[column] = fit.covariances[column] ** 2 / (left * variance) - worth
    for i in range(len(parents)):
        precision = COLLINEAR
        for t in range(i, len(parents)):
            precision += fit.inverse[t, i] ** 2
        worth = np.expm1(2 * data.prices[parents[i]] / data.rows)
        savings[parents[i]] = worth - fit.weights[i] ** 2 / (precision * variance)
