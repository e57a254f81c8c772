"""NOTEARS (Zheng, Aragam, Ravikumar and Xing 2018) with the least-squares loss.

Minimise ½‖X - XW‖²/n + λΣ|W| subject to h(W) = tr expm(W∘W) - m = 0. The answer depends on
the units of the columns.
"""

from collections.abc import Callable

import numpy as np

from hiddencause.learners.acyclicity import augmented_lagrangian, weighted_walks, without_cycles
from hiddencause.learners.moments import Moments
from hiddencause.learners.quasi_newton import Objective, minimise
from hiddencause.numerics.compiled import reordered_kernel

L1 = 0.1
THRESHOLD = 0.3
#: A weak constraint would let the first round forget a warm start.
_WARM_RHO = 1e6
_TIE_BREAK = 1e-4


def notears(
    moments: Moments, start: np.ndarray | None = None, l1: float = L1, threshold: float = THRESHOLD
) -> np.ndarray:
    """The DAG that NOTEARS finds, from the empty graph or from the DAG `start`."""
    return pruned(notears_weights(moments, start, l1), threshold) != 0


def pruned(weights: np.ndarray, threshold: float) -> np.ndarray:
    return without_cycles(np.where(np.abs(weights) < threshold, 0.0, weights))


def notears_weights(
    moments: Moments,
    start: np.ndarray | None = None,
    l1: float = L1,
    minimiser: Callable[[Objective, np.ndarray, float], np.ndarray] = minimise,
) -> np.ndarray:
    """The solution W, before small weights are pruned."""
    root, size = np.ascontiguousarray(moments.root), moments.size
    if np.allclose(moments.deviations / moments.deviations[0], 1):
        # Between equal variances the two directions of an edge tie, and both shrink to zero.
        root = root * np.linspace(1 + _TIE_BREAK, 1, size)
    variances = (root**2).sum(axis=0)

    def solve(weights: np.ndarray, rho: float, alpha: float, _: int) -> tuple[np.ndarray, float]:
        weights = minimiser(
            lambda point: _objective(point, root, variances, rho, alpha), weights.ravel(), l1
        ).reshape(size, size)
        return weights, weighted_walks(weights**2).trace()

    weights = np.zeros((size, size))
    if start is None:
        return augmented_lagrangian(solve, weights)
    for node, parents in enumerate(start.T != 0):
        weights[parents, node] = np.linalg.lstsq(root[:, parents], root[:, node])[0]
    return augmented_lagrangian(solve, weights, _WARM_RHO)


def score(moments: Moments, weights: np.ndarray, l1: float = L1) -> float:
    """What NOTEARS minimises."""
    residuals = moments.root - moments.root @ weights
    return float((residuals**2).sum() / 2 + l1 * np.abs(weights).sum())


@reordered_kernel
def _objective(
    point: np.ndarray, root: np.ndarray, variances: np.ndarray, rho: float, alpha: float
) -> tuple[float, np.ndarray, np.ndarray]:
    size = len(variances)
    weights = point.reshape(size, size)
    errors = root @ weights
    loss = 0.0
    for i in range(len(root)):
        for j in range(size):
            errors[i, j] -= root[i, j]
            loss += errors[i, j] ** 2 / 2
    gradient = root.T @ errors
    walks = weighted_walks(weights * weights)
    h = 0.0
    for i in range(size):
        h += walks[i, i]
    curvature = np.empty((size, size))
    for i in range(size):
        for j in range(size):
            stiffness = 2 * (rho * h + alpha) * walks[j, i]
            gradient[i, j] += stiffness * weights[i, j]
            curvature[i, j] = variances[i] + stiffness
        gradient[i, i] = 0.0
    return loss + rho * h * h / 2 + alpha * h, gradient.ravel(), curvature.ravel()
