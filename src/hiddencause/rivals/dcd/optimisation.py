"""Differentiable causal discovery under confounding (Bhattacharya, Nagarajan and others 2021).

The parameters are the directed weights B and the noise covariances O, which is Ω off its
diagonal; a point holds B and then O's lower triangle. A pass freezes (B₀, Ω₀), regresses every
variable on the others and on the pseudo-variables that stand for their noise, and then updates
Ω's diagonal. With K = Ω₀⁻¹, A = I - B₀ and P(Y) = KY - K·diag(diag(KY) / diag(K)), all the
residuals are X·V, where V = I - B - A·P(O); so a pass needs only the covariance.
"""

from contextlib import suppress
from functools import partial

import numpy as np
from scipy.sparse.csgraph import shortest_path

from hiddencause.errors import InputError
from hiddencause.learners.acyclicity import (
    augmented_lagrangian,
    joined_walks,
    weighted_walks,
    without_cycles,
)
from hiddencause.learners.moments import Moments
from hiddencause.learners.quasi_newton import minimise
from hiddencause.numerics.compiled import reordered_kernel
from hiddencause.rivals.dcd.admg import FittedAdmg, fit_admg

_BOUND = 4.0
_ITERATIONS_A_PASS = 100
_TOLERANCE = 1e-4

#: The point, and the diagonal of Ω.
_Model = tuple[np.ndarray, np.ndarray]


def dcd(
    moments: Moments, seed: int, restarts: int, ancestral: bool, l0: float, threshold: float
) -> FittedAdmg:
    """The bow-free or ancestral graph of least BIC among the restarts."""
    fits = []
    for random in np.random.default_rng(seed).spawn(restarts):
        # Ω is not held positive definite during the search, so a restart can end singular.
        with suppress(np.linalg.LinAlgError), np.errstate(all="ignore"):
            point = _search(moments, random, ancestral, l0)
            fits.append(fit_admg(moments, *_graph_of(point, ancestral, threshold)))
    fits = [fit for fit in fits if np.isfinite(fit.bic)]
    if not fits:
        raise InputError(
            "Every restart of DCD ended with a singular noise covariance. "
            "Standardise the columns or allow more restarts."
        )
    return min(fits, key=lambda fit: fit.bic)


def _search(
    moments: Moments, random: np.random.Generator, ancestral: bool, l0: float
) -> np.ndarray:
    root, size = np.ascontiguousarray(moments.root), moments.size
    sharpness = np.log(moments.rows) / 2

    def solve(model: _Model, rho: float, alpha: float, passes: int) -> tuple[_Model, float]:
        point, variances = model
        for _ in range(passes):
            objective = partial(
                _objective, *_frozen(root, point, variances), l0, sharpness, rho, alpha, ancestral
            )
            solved = minimise(objective, point.ravel(), l0 * sharpness, _ITERATIONS_A_PASS, _BOUND)
            solved = solved.reshape(point.shape)
            residual_variances = ((root - root @ solved[0]) ** 2).sum(axis=0)
            moved = np.abs(solved - point).sum(axis=(1, 2)) @ [1, 2]
            moved += np.abs(residual_variances - variances).sum()
            point, variances = solved, residual_variances
            if moved < _TOLERANCE:
                break
        return (point, variances), _violation(point, ancestral)[0]

    weights = random.uniform(-0.5, 0.5, (size, size)) * (1 - np.eye(size))
    covariances = np.tril(random.uniform(-0.05, 0.05, (size, size)), -1)
    return augmented_lagrangian(solve, (np.stack([weights, covariances]), moments.deviations**2))[0]


def _frozen(
    root: np.ndarray, point: np.ndarray, variances: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """What a pass holds fixed: X, the pseudo-variables XAK, K / diag(K), and their curvatures."""
    precision = np.linalg.inv(point[1] + point[1].T + np.diag(variances))
    pseudo = (root - root @ point[0]) @ precision
    overlap = precision / precision.diagonal()
    gram = pseudo.T @ pseudo
    own = gram.diagonal()
    lengths = np.abs(own[:, None] - 2 * overlap * gram + overlap**2 * own)
    curvature = np.empty_like(point)
    curvature[0], curvature[1] = (root**2).sum(axis=0)[:, None], lengths + lengths.T
    return root, pseudo, overlap, curvature


@reordered_kernel
def _objective(
    root: np.ndarray,
    pseudo: np.ndarray,
    overlap: np.ndarray,
    loss_curvature: np.ndarray,
    l0: float,
    sharpness: float,
    rho: float,
    alpha: float,
    ancestral: bool,
    flat: np.ndarray,
) -> tuple[float, np.ndarray, np.ndarray]:
    """½‖XV‖² + ½ρh² + αh + λΣ tanh(c|θ|), less the λc|θ| that the minimiser adds itself."""
    size = len(overlap)
    point = flat.reshape(2, size, size)
    # Column j holds the coefficients of the pseudo-variables in the regression of j.
    mixing = np.empty((size, size))
    for j in range(size):
        own = 0.0
        for i in range(size):
            mixing[i, j] = point[1, i, j] + point[1, j, i]
            own -= overlap[i, j] * mixing[i, j]
        mixing[j, j] = own
    errors, from_noise = root @ point[0], pseudo @ mixing
    value = 0.0
    for i in range(len(root)):
        for j in range(size):
            errors[i, j] += from_noise[i, j] - root[i, j]
            value += errors[i, j] ** 2 / 2
    by_weight, by_mixing = root.T @ errors, pseudo.T @ errors
    gradient = np.zeros((2, size, size))
    for i in range(size):
        for j in range(size):
            if i != j:
                gradient[0, i, j] = by_weight[i, j]
                by_covariance = by_mixing[i, j] - overlap[i, j] * by_mixing[j, j]
                gradient[1, max(i, j), min(i, j)] += by_covariance

    h, by_square = _violation(point, ancestral)
    slopes, bends, curvature = gradient.ravel(), by_square.ravel(), loss_curvature.flatten()
    for k in range(len(flat)):
        stiffness = 2 * (rho * h + alpha) * bends[k]
        curvature[k] += stiffness
        if flat[k] != 0:
            count = np.tanh(sharpness * abs(flat[k]))
            value += l0 * (count - sharpness * abs(flat[k]))
            slopes[k] += stiffness * flat[k] - np.copysign(l0 * sharpness * count**2, flat[k])
    return value + rho * h * h / 2 + alpha * h, slopes, curvature


@reordered_kernel
def _violation(point: np.ndarray, ancestral: bool) -> tuple[float, np.ndarray]:
    """h, and its derivative by the square of each parameter. W = B∘B and U = O∘O."""
    size = point.shape[1]
    steps = np.empty((size, size))
    for i in range(size):
        for j in range(size):
            steps[i, j] = point[0, i, j] ** 2 / size
    # Cycles: tr (I + W/m)ᵐ - m. Here walks becomes (I + W/m)ᵐ⁻¹ - I.
    walks, power, exponent = np.zeros((size, size)), steps, size - 1
    while exponent:
        if exponent & 1:
            walks = joined_walks(walks, power)
        exponent >>= 1
        if exponent:
            power = joined_walks(power, power)

    # Bows: Σ W∘U / m². Ancestors: Σ expm(W)∘U, whose derivative is a block of a larger expm.
    blocks = np.zeros((2 * size if ancestral else 0, 2 * size if ancestral else 0))
    if ancestral:
        for i in range(size):
            for j in range(size):
                blocks[j, i] = blocks[size + j, size + i] = point[0, i, j] ** 2
                blocks[i, size + j] = (point[1, i, j] + point[1, j, i]) ** 2
        blocks = weighted_walks(blocks)
    h, by_square = 0.0, np.zeros((2, size, size))
    for i in range(size):
        h += walks[i, i]
        for j in range(size):
            shared = (point[1, i, j] + point[1, j, i]) ** 2
            leads = blocks[j, i] if ancestral else steps[i, j] / size
            h += walks[j, i] * steps[i, j] + leads * shared
            by_square[0, i, j] = walks[j, i] + (
                blocks[i, size + j] if ancestral else shared / size**2
            )
            by_square[1, max(i, j), min(i, j)] += leads
    return h, by_square


def _graph_of(
    point: np.ndarray, ancestral: bool, threshold: float
) -> tuple[np.ndarray, np.ndarray]:
    """The directed and the confounded pairs. What thresholding leaves of a violation is dropped."""
    strengths = np.where(np.abs(point) > threshold, np.abs(point), 0.0)
    directed, confounded = without_cycles(strengths[0]), strengths[1] + strengths[1].T
    directed = directed > confounded
    leads = np.isfinite(shortest_path(directed)) if ancestral else directed
    return directed, (confounded > 0) & ~leads & ~leads.T
