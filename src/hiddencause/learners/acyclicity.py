"""Acyclicity as a smooth constraint h = 0: what NOTEARS and DCD share."""

from collections.abc import Callable
from typing import TypeVar

import numpy as np
from scipy.sparse.csgraph import connected_components

from hiddencause.numerics.compiled import reordered_kernel

Model = TypeVar("Model")

_MAX_ROUNDS = 100
_MAX_RHO = 1e16
_TOLERATED_VIOLATION = 1e-8


def augmented_lagrangian(
    solve: Callable[[Model, float, float, int], tuple[Model, float]], model: Model, rho: float = 1.0
) -> Model:
    """Tighten ½ρh² + αh until h vanishes; `solve(model, ρ, α, round)` gives a model and its h."""
    alpha, violation = 0.0, np.inf
    for round_number in range(1, _MAX_ROUNDS + 1):
        while rho < _MAX_RHO:
            solved, new_violation = solve(model, rho, alpha, round_number)
            if new_violation <= violation / 4:
                break
            rho *= 10
        model, violation = solved, new_violation
        alpha += rho * violation
        if violation <= _TOLERATED_VIOLATION or rho >= _MAX_RHO:
            break
    return model


def without_cycles(weights: np.ndarray) -> np.ndarray:
    """`weights` less the weakest edge on a cycle, until none is left."""
    weights = weights.copy()
    while True:
        _, component = connected_components(weights != 0, connection="strong")
        cyclic = (weights != 0) & (component[:, None] == component)
        if not cyclic.any():
            return weights
        weights.flat[np.where(cyclic, np.abs(weights), np.inf).argmin()] = 0


@reordered_kernel
def weighted_walks(strengths: np.ndarray) -> np.ndarray:
    """expm(strengths) - I for a non-negative matrix, by a scaled Taylor series and squaring.

    Every term is positive, so a trace near zero keeps all its digits.
    """
    size = len(strengths)
    norm = 0.0
    for i in range(size):
        total = 0.0
        for j in range(size):
            total += strengths[i, j]
        norm = max(norm, total)
    squarings, shrink = 0, 1.0
    while norm * shrink > 0.25:
        squarings, shrink = squarings + 1, shrink / 2
    first = np.empty((size, size))
    for i in range(size):
        for j in range(size):
            first[i, j] = strengths[i, j] * shrink
    second = first @ first
    third = second @ first
    walks = np.empty((size, size))
    for i in range(size):
        for j in range(size):
            walks[i, j] = first[i, j] / 24 + second[i, j] / 120 + third[i, j] / 720
    walks = third @ walks
    for i in range(size):
        for j in range(size):
            walks[i, j] += first[i, j] + second[i, j] / 2 + third[i, j] / 6
    for _ in range(squarings):
        walks = joined_walks(walks, walks)
    return walks


@reordered_kernel
def joined_walks(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """(I + first)(I + second) - I."""
    walks = first @ second
    for i in range(len(walks)):
        for j in range(len(walks)):
            walks[i, j] += first[i, j] + second[i, j]
    return walks
