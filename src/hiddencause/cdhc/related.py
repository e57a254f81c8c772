"""Tell apart hidden causes that are correlated with each other.

The model's confounders are independent. The search therefore describes related causes by one that
has all their children, and perhaps others for their differences. Here each child goes to just one
of some correlated factors instead, if that is shorter.
"""

from math import comb
from typing import NamedTuple

import numpy as np

from hiddencause.cdhc.fitter import FEWEST_CHILDREN
from hiddencause.cdhc.model import Model, confounders_of, hidden_columns
from hiddencause.cdhc.seeds import clear_loadings
from hiddencause.learners.regression import NOISE_FLOOR

#: Nats that each split of a cause must save.
_MARGIN = 10.0
_SWEEPS = 12


class Cause(NamedTuple):
    #: The hidden regressor that it is, or is most like.
    hidden: int
    #: Its weight in each node.
    loadings: np.ndarray
    #: E[Z | X], as weights on what the nodes' observed parents leave unexplained.
    reading: np.ndarray
    #: Nats saved by the narrowest of the splits that led to it.
    distinctness: float = np.inf


class _Factors(NamedTuple):
    #: The factor of each child.
    labels: np.ndarray
    #: A row for each factor, over the children; as in `Cause`.
    loadings: np.ndarray
    readings: np.ndarray
    length: float


def independent_causes(model: Model) -> dict[int, Cause]:
    """The confounders as the model has them."""
    first = hidden_columns(model).start
    readings = model.data.spread @ (model.weights[:, first:].T / model.noise)
    return {h: Cause(h, model.weights[:, h], readings[h - first]) for h in confounders_of(model)}


def related_causes(model: Model) -> list[Cause]:
    """The causes for which the model's confounders stand; mostly, just themselves."""
    causes, sets, found = independent_causes(model), confounders_of(model), []
    for cluster in _overlapping(sets):
        others = [cause for hidden, cause in causes.items() if hidden not in cluster]
        found += _correlated(model, cluster, others) or [causes[hidden] for hidden in cluster]
    return found


def _overlapping(sets: dict[int, np.ndarray]) -> list[list[int]]:
    """Clusters of confounders that share enough children to be one."""
    clusters: list[list[int]] = []
    for hidden, children in sets.items():
        close = [
            cluster
            for cluster in clusters
            if any((sets[other] & children).sum() >= FEWEST_CHILDREN for other in cluster)
        ]
        clusters = [cluster for cluster in clusters if cluster not in close]
        clusters.append([other for cluster in close for other in cluster] + [hidden])
    return clusters


def _correlated(model: Model, cluster: list[int], others: list[Cause]) -> list[Cause]:
    """Correlated causes in place of the confounders in `cluster`; none unless that is shorter."""
    data, children = model.data, np.flatnonzero(model.weights[:, cluster].any(axis=1))
    k, loadings = len(children), model.weights[children][:, cluster]
    # What the children's other parents, hidden ones included, leave unexplained.
    signals = data.vectors[children] - model.weights[children] @ data.vectors
    signals += loadings @ data.vectors[cluster]
    covariance, price = signals @ signals.T, data.prices[cluster].mean()
    implied = loadings @ loadings.T + np.diag(model.noise[children])
    goal = data.rows / 2 * _misfit(implied, covariance) + price * (np.count_nonzero(loadings) - k)
    goal -= _MARGIN if len(cluster) == 1 else 0
    # Factors fall short of a free covariance, by about half a nat for each of its further
    # parameters. Allowing half of that mostly settles the matter without a fit.
    bound = data.rows / 2 * (np.linalg.slogdet(covariance)[1] + k) + (comb(k, 2) - k) / 4
    bound += price + k * np.log(2)
    if k < 2 * FEWEST_CHILDREN or bound > goal:
        return []
    factors, distinctness = _divided(signals, data.rows, price)
    if len(factors.loadings) == 1 or not factors.length < goal:
        return []

    to_children = np.eye(len(model.order))[children]
    to_signals = to_children - sum(np.outer(o.loadings[children], o.reading) for o in others)
    inside, old = factors.loadings != 0, loadings != 0
    likeness = (inside.astype(int) @ old) / np.add.outer(inside.sum(axis=1), old.sum(axis=0))
    return [
        Cause(cluster[like], own @ to_children, reading @ to_signals, distinctness)
        for like, own, reading in zip(
            likeness.argmax(axis=1), factors.loadings, factors.readings, strict=True
        )
    ]


def _divided(signals: np.ndarray, rows: float, price: float) -> tuple[_Factors, float]:
    """Split one factor for as long as that pays; also return the least saving of a split."""
    sizes = np.linalg.norm(signals, axis=1)
    directions, strengths, _ = np.linalg.svd(signals / sizes[:, None], full_matrices=False)
    start, labels = directions[:, 0] * strengths[0] * sizes, np.zeros(len(signals), int)
    factors, least = _fitted(signals, start, labels, rows, price), np.inf
    while splits := _splits(signals, factors, rows, price):
        best = min(splits, key=lambda each: round(each.length, 2))
        if not best.length < factors.length - _MARGIN:
            break
        factors, least = best, min(least, factors.length - best.length)
    return factors, least


def _splits(signals: np.ndarray, factors: _Factors, rows: float, price: float) -> list[_Factors]:
    """Each factor divided where its children's noises pull in opposite directions."""
    noises = signals - factors.loadings.T @ (factors.readings @ signals)
    loadings, splits = factors.loadings.sum(axis=0), []
    for label in range(len(factors.loadings)):
        own = np.flatnonzero(factors.labels == label)
        sides = np.sign(loadings[own]) * clear_loadings(noises[own], rows)
        leaving = own[sides * sides[np.abs(sides).argmax()] > 0]
        if FEWEST_CHILDREN <= len(leaving) <= len(own) - FEWEST_CHILDREN:
            labels = factors.labels.copy()
            labels[leaving] = len(factors.loadings)
            splits.append(_fitted(signals, loadings, labels, rows, price))
    return splits


def _fitted(
    signals: np.ndarray, loadings: np.ndarray, labels: np.ndarray, rows: float, price: float
) -> _Factors:
    """Each child in turn takes the factor that predicts it best from the other children."""
    covariance, (k,), count = signals @ signals.T, labels.shape, labels.max() + 1
    variances, among = np.diag(covariance), np.eye(count)
    weights = np.eye(count)[:, labels] * loadings
    noise = np.maximum(variances - loadings**2, 0.1 * variances)

    def posterior() -> tuple[np.ndarray, np.ndarray]:
        spread = np.linalg.inv(np.linalg.inv(among) + (weights / noise) @ weights.T)
        return spread, spread @ (weights / noise)

    for _ in range(_SWEEPS):
        spread, readings = posterior()
        among = readings @ covariance @ readings.T + spread
        scale = np.sqrt(np.diag(among))
        among, weights = among / np.outer(scale, scale), weights * scale[:, None]
        for j in range(k):
            weights[:, j] = 0
            spread, readings = posterior()
            shared = readings @ covariance[j]
            slopes = shared / np.einsum("ij,ij->i", readings @ covariance, readings)
            if np.count_nonzero(labels == labels[j]) > FEWEST_CHILDREN:
                labels[j] = np.argmax(slopes * shared)
            label = labels[j]
            weights[label, j], left = slopes[label], variances[j] - (slopes * shared)[label]
            noise[j] = max(left - slopes[label] ** 2 * spread[label, label], NOISE_FLOOR * left)
    implied = weights.T @ among @ weights + np.diag(noise)
    length = rows / 2 * _misfit(implied, covariance) + price * comb(count, 2) + k * np.log(count)
    return _Factors(labels, weights, posterior()[1], float(length))


def _misfit(implied: np.ndarray, covariance: np.ndarray) -> float:
    return np.linalg.slogdet(implied)[1] + np.trace(np.linalg.solve(implied, covariance))
