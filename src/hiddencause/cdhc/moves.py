"""Add a confounder to a model, or take one away."""

import numpy as np

from hiddencause.cdhc.model import (
    Model,
    first_hidden,
    measure,
    residual_of,
    set_row,
    standardise_hidden,
)
from hiddencause.cdhc.refit import FROZEN, STEPWISE, refit, withdraw
from hiddencause.learners.families import Families, family_of
from hiddencause.learners.regression import add_multiple, assign, dot
from hiddencause.learners.reinsertion import place_nodes
from hiddencause.numerics.compiled import inner_kernel, kernel

#: An edge inside a seed is taken as real if losing it multiplies the noise variance by this much.
_INDISPENSABLE = 30.0
#: A new confounder starts short of the principal component, which also holds noise.
_CAUTION = 0.9


@kernel
def plant(model: Model, families: Families, seed: np.ndarray, hidden: int) -> None:
    """Make the unused regressor `hidden` the common cause of `seed`, for the edges inside it.

    No node takes new parents meanwhile: they would stand in for Z as the deleted ones did.
    """
    members = [node for node in range(len(seed)) if seed[node]]
    residuals = np.empty((len(members), len(model.residual)))
    for i, node in enumerate(members):
        family, trial = withdraw(model, families, node), model.scratch[: len(model.position)]
        assign(trial, model.weights[node])
        for column, owner in enumerate(model.data.owner):
            if owner >= 0 and seed[owner] and families.savings[family, column] > -_INDISPENSABLE:
                trial[column] = 0.0
        set_row(model, model.data, families, family_of(model.data, families, node, trial))
        residual_of(model, node, residuals[i])
    factor = _leading_factor(residuals)
    for i, node in enumerate(members):
        _split_noise(model, node, hidden, _CAUTION * dot(residuals[i], factor))
    for _ in range(2):
        for node in members:
            for column in range(len(model.position)):
                free = model.weights[node, column] != 0 and column != hidden
                model.position[column] = -1 if free else FROZEN
            model.position[node] = 0
            # As a literal, the effort would make numba compile `refit` a second time.
            refit(model, families, node, np.int64(STEPWISE))  # type: ignore[arg-type]
        standardise_hidden(model, hidden)
    place_nodes(model.data, model.order, model.position)


@kernel
def _leading_factor(residuals: np.ndarray) -> np.ndarray:
    """Scale the rows to length 1; return their first principal direction, by power iteration."""
    factor, image = np.zeros(residuals.shape[1]), np.zeros(residuals.shape[1])
    for row in residuals:
        _normalise(row)
    most = 0.0
    for row in residuals:
        likeness = 0.0
        for other in residuals:
            likeness += dot(row, other) ** 2
        if likeness > most + 1e-9:
            most = likeness
            assign(factor, row)
    for _ in range(4):
        for row in residuals:
            add_multiple(image, dot(row, factor), row)
        _normalise(image)
        assign(factor, image)
        add_multiple(image, -1.0, factor)
    return factor


@inner_kernel
def _normalise(vector: np.ndarray) -> None:
    length = np.sqrt(dot(vector, vector))
    for i in range(len(vector)):
        vector[i] /= length


@inner_kernel
def _split_noise(model: Model, node: int, hidden: int, correlation: float) -> None:
    """Attribute part of the node's noise to `hidden`; with correlation 0, take it back."""
    measure(model, node, -1.0)
    variance = model.noise[node] + model.weights[node, hidden] ** 2
    model.weights[node, hidden] = correlation * np.sqrt(variance)
    model.noise[node] = (1 - correlation**2) * variance
    measure(model, node, 1.0)


@kernel
def uproot(model: Model, hidden: int) -> None:
    """Turn the effects of regressor `hidden` into independent noise."""
    for node in range(len(model.order)):
        if model.weights[node, hidden] != 0:
            _split_noise(model, node, hidden, 0.0)
    _reset(model, hidden)


@inner_kernel
def _reset(model: Model, hidden: int) -> None:
    """Return an unused hidden variable to its prior exactly, not just up to rounding."""
    data = model.data
    index = hidden - first_hidden(model)
    for i in range(len(model.residual)):
        data.vectors[hidden, i] = 0.0
    for other in range(len(data.gram)):
        data.gram[hidden, other] = data.gram[other, hidden] = 0.0
    for other in range(len(data.spread)):
        data.spread[index, other] = data.spread[other, index] = other == index


@kernel
def transplant(model: Model, members: np.ndarray, rows: np.ndarray, hidden: int) -> None:
    """Give `members` these rows of weights, and `hidden` as the one factor of their residuals."""
    residuals = np.empty((len(members), len(model.residual)))
    for i, node in enumerate(members):
        measure(model, node, -1.0)
        assign(model.weights[node], rows[i])
        residual_of(model, node, residuals[i])
        model.noise[node] = dot(residuals[i], residuals[i])
        measure(model, node, 1.0)
    correlations = _one_factor(residuals)
    for i, node in enumerate(members):
        _split_noise(model, node, hidden, correlations[i])


@kernel
def _one_factor(residuals: np.ndarray) -> np.ndarray:
    """The rows' correlations with their most likely common factor, fitted a row at a time."""
    k, factor = len(residuals), _leading_factor(residuals)
    loading, likeness = np.empty(k), np.empty((k, k))
    for i in range(k):
        loading[i] = _CAUTION * dot(residuals[i], factor)
        for j in range(k):
            likeness[i, j] = dot(residuals[i], residuals[j])
    reading = np.empty(k)
    for _ in range(30):
        for i in range(k):
            for j in range(k):
                reading[j] = loading[j] / (1 - loading[j] ** 2) if j != i else 0.0
            spread, variance = 1 / (1 + dot(reading, loading)), 0.0
            for j in range(k):
                variance += reading[j] * dot(likeness[j], reading)
            slope = dot(likeness[i], reading) / (spread * variance + 1e-300)
            noise = max(1 - slope**2 * spread * (spread * variance + 1), 0.002)
            loading[i] = slope / np.sqrt(slope**2 + noise)
    return loading
