"""Add a confounder to a model, split one, or take one away."""

import numpy as np

from hiddencause.cdhc.model.posterior import (
    Model,
    adopt_graph,
    expected_regressors,
    measure,
    owned_by,
    refresh,
    residual_of,
    set_row,
)
from hiddencause.cdhc.model.refit import FROZEN, STEPWISE, refit, refit_causes, withdraw
from hiddencause.learners.families import Families, family_of
from hiddencause.learners.regression import add_multiple, assign, dot
from hiddencause.learners.reinsertion import place_nodes
from hiddencause.numerics.compiled import inner_kernel, kernel

#: An edge inside a candidate set is kept if losing it multiplies the noise variance by this much.
_INDISPENSABLE = 30.0
#: A new confounder starts short of the principal component, which also holds noise.
_CAUTION = 0.9


@kernel
def add_cause(model: Model, families: Families, candidate: np.ndarray, hidden: int) -> None:
    """Make the unused regressor `hidden` the common cause of `candidate`, for the edges inside it.

    No node takes new parents meanwhile: they would stand in for Z as the deleted ones did.
    """
    members = [node for node in range(len(candidate)) if candidate[node]]
    residuals = np.empty((len(members), len(model.residual)))
    for i, node in enumerate(members):
        family, trial = withdraw(model, families, node), model.scratch[-1]
        assign(trial, model.equations[node])
        for column, owner in enumerate(model.data.owner):
            if (
                owner >= 0
                and candidate[owner]
                and families.savings[family, column] > -_INDISPENSABLE
            ):
                trial[column] = 0.0
        set_row(model, model.data, families, family_of(model.data, families, node, trial))
        residual_of(model, node, residuals[i])
    factor = _leading_factor(residuals)
    for i, node in enumerate(members):
        _split_noise(model, node, hidden, _CAUTION * dot(residuals[i], factor))
    for _ in range(2):
        for node in members:
            for column in range(len(model.position)):
                free = model.equations[node, column] != 0 and column != hidden
                model.position[column] = -1 if free else FROZEN
            model.position[node] = 0
            # As a literal, the effort would make numba compile `refit` a second time.
            refit(model, families, node, np.int64(STEPWISE))  # type: ignore[arg-type]
        model.position[:] = FROZEN
        refit_causes(model, families, candidate)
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
    """Attribute part of the node's noise to `hidden`."""
    measure(model, node, -1.0)
    variance = model.noise[node]
    model.equations[node, hidden] = correlation * np.sqrt(variance)
    model.noise[node] = (1 - correlation**2) * variance
    measure(model, node, 1.0)


@kernel
def remove_cause(model: Model, hidden: int) -> None:
    """Hand the effects of cause `hidden` to its own causes, and the rest to independent noise."""
    equations = model.equations
    for node in range(len(equations)):
        loading, equations[node, hidden] = equations[node, hidden], 0.0
        if loading != 0:
            add_multiple(equations[node], loading, equations[hidden])
            model.noise[node] += loading**2 * model.noise[hidden]
    equations[hidden], model.noise[hidden] = 0.0, 1.0
    refresh(model)


def split_cause(
    model: Model, families: Families, members: np.ndarray, hidden: int, newest: int
) -> None:
    """Hand `members` from `hidden` to a closely related cause; drop edges among the children."""
    children = model.weights[:, hidden] != 0
    siblings = np.ix_(children, owned_by(model, children))
    chosen = model.weights.copy()
    chosen[siblings] = 0
    adopt_graph(model, expected_regressors(model), families, chosen)
    model.weights[members, newest], model.weights[members, hidden] = (
        model.weights[members, hidden],
        0,
    )
    model.equations[newest, hidden], model.noise[newest] = _CAUTION, 1 - _CAUTION**2
    refresh(model)


def route_through_cause(model: Model, columns: np.ndarray, hidden: int) -> None:
    """Replace the edges from `columns` to a cause's children by the nearest edges to the cause."""
    children = np.flatnonzero(model.weights[:, hidden])
    loadings, direct = model.weights[children, hidden], np.ix_(children, columns)
    reading = loadings / model.noise[children]
    model.equations[hidden, columns] += reading @ model.weights[direct] / (reading @ loadings)
    model.weights[direct] = 0
    refresh(model)


@kernel
def add_cause_with_rows(model: Model, members: np.ndarray, rows: np.ndarray, hidden: int) -> None:
    """Give `members` these rows of weights, and `hidden` as the one factor of their residuals."""
    residuals = np.empty((len(members), len(model.residual)))
    for i, node in enumerate(members):
        measure(model, node, -1.0)
        assign(model.equations[node], rows[i])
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
