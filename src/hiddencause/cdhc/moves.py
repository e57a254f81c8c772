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
from hiddencause.cdhc.refit import FROZEN, STEPWISE, forced, refit, withdraw
from hiddencause.compiled import inner_kernel, kernel
from hiddencause.learners.families import Families, family_of, has_parent
from hiddencause.learners.regression import NOISE_FLOOR, add_multiple, assign, dot
from hiddencause.learners.reinsertion import place_nodes

#: An edge inside a seed is taken as real if losing it multiplies the noise variance by this much.
_INDISPENSABLE = 30.0
#: A new confounder starts short of the principal component, which also holds noise.
_CAUTION = 0.9


@kernel
def plant(
    model: Model, families: Families, seed: np.ndarray, hidden: int, spared: np.ndarray
) -> None:
    """Make the unused regressor `hidden` the common cause of `seed`, for the edges inside it.

    No node takes new parents meanwhile: they would stand in for Z as the deleted ones did.
    """
    members = [node for node in range(len(seed)) if seed[node]]
    residuals = np.empty((len(members), len(model.residual)))
    for i, node in enumerate(members):
        family, trial = withdraw(model, families, node), model.scratch[: len(model.position)]
        assign(trial, model.weights[node])
        for column, owner in enumerate(model.data.owner):
            if (
                owner >= 0
                and seed[owner]
                and families.savings[family, column] > -_INDISPENSABLE
                and not spared[node]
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
def promote(model: Model, families: Families, proxy: int, hidden: int) -> None:
    """Make most of a node's noise the unused regressor `hidden`, and offer that to its children.

    This swaps an observed hub for a hidden one and keeps every other edge, which suits graphs
    so dense that most edges inside a seed are real.
    """
    _split_noise(model, proxy, hidden, np.sqrt(_CAUTION))
    for node in model.order:
        if model.weights[node, proxy] != 0:
            now = withdraw(model, families, node)
            family = forced(model, families, node, hidden)
            affordable = (
                families.costs[family] < families.costs[now] + 2 * model.data.prices[hidden]
            )
            taken = affordable and has_parent(families, family, hidden)
            set_row(model, model.data, families, family if taken else now)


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
def residual_links(model: Model, families: Families, hidden: int) -> np.ndarray:
    """The edges [i, j] for which the residual of i describes j more briefly than i does.

    Such a j uses i only to get at what they share, and i's parents only to cancel their effect.
    `hidden` is an unused regressor, borrowed to hold the residual.
    """
    m, weights = len(model.order), model.weights
    links = np.zeros((m, m), np.bool_)
    for i in range(m):
        borrowed = False
        for j in range(m):
            if weights[j, i] != 0 and _share_a_parent(model, i, j):
                if not borrowed:
                    _split_noise(model, i, hidden, np.sqrt(1 - NOISE_FLOOR))
                    borrowed = True
                now = withdraw(model, families, j)
                links[i, j] = (
                    families.costs[forced(model, families, j, hidden)] < families.costs[now] - 1
                )
                measure(model, j, 1.0)
        if borrowed:
            uproot(model, hidden)
    return links


@inner_kernel
def _share_a_parent(model: Model, i: int, j: int) -> bool:
    shared = False
    for column in range(len(model.order)):
        shared |= (model.weights[i, column] != 0) & (model.weights[j, column] != 0)
    return shared
