"""Maximum likelihood for a linear path model, by Fisher scoring.

Each node is a weighted sum of its parents plus noise. The first nodes are the true values of
standardised columns, and the others are hidden causes. For any one parameter, the derivative of
the nodes' covariance is uvᵀ + vuᵀ, where u is a column of the total effects and v is one of the
covariance or of the total effects. The gradient and the information follow from their products.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from scipy.linalg import cho_factor, cho_solve, solve_triangular
from scipy.linalg.lapack import dpotri

from hiddencause.errors import InputError
from hiddencause.learners.moments import Moments

#: Parameters that have to be fitted together. Time grows with the cube of their number.
MAX_JOINT = 4000
_MOST_STEPS = 300
#: Scoring stops when the next step is this small a share of a standard error.
_TOLERANCE = 1e-3
#: Noise keeps at least this share of the variance that a column's observed parents leave.
_LEAST_NOISE = 1e-6
#: A direction with less than this share of a parameter's information has none.
_UNINFORMED = 1e-11


@dataclass(frozen=True)
class Paths:
    """Which parameters there are: a weight for each arc, then a noise for each modelled column."""

    #: The table, standardised.
    moments: Moments
    #: [effect, cause] among all nodes.
    arcs: np.ndarray
    #: A mask of the columns that are taken as they come, with any association among them.
    given: np.ndarray
    #: The variance of each column's error of measurement, which is held fixed.
    error: np.ndarray

    @cached_property
    def modelled(self) -> np.ndarray:
        return np.flatnonzero(~self.given)

    @cached_property
    def ends(self) -> tuple[np.ndarray, np.ndarray]:
        """The effect and the cause of each arc."""
        effects, causes = np.nonzero(self.arcs)
        return effects, causes

    @cached_property
    def equations(self) -> np.ndarray:
        """The node to whose equation each parameter belongs."""
        return np.r_[self.ends[0], self.modelled]

    @cached_property
    def joint(self) -> np.ndarray:
        """A mask of the parameters whose equations involve something unobserved."""
        unobserved = np.ones(len(self.arcs), bool)
        unobserved[: len(self.error)] = self.error > 0
        return (unobserved | self.arcs[:, unobserved].any(axis=1))[self.equations]


@dataclass(frozen=True)
class PathModel:
    paths: Paths
    #: [effect, cause]
    weights: np.ndarray
    noise: np.ndarray
    converged: bool = False

    @cached_property
    def total_effects(self) -> np.ndarray:
        return np.linalg.inv(np.eye(len(self.weights)) - self.weights)

    @cached_property
    def root(self) -> np.ndarray:
        """With rootᵀ·root the covariance of the nodes; it keeps digits that the latter loses."""
        given, shocks = np.flatnonzero(self.paths.given), np.diag(np.sqrt(self.noise))
        if len(given):
            block = np.linalg.qr(self.paths.moments.root[:, given], mode="r")
            shocks[np.ix_(given, given)] = block
        return shocks @ self.total_effects.T

    @cached_property
    def covariance(self) -> np.ndarray:
        return self.root.T @ self.root

    @cached_property
    def recorded_covariance(self) -> np.ndarray:
        """The same with the errors of measurement."""
        error = self.paths.error
        return self.covariance + np.diag(np.pad(error, (0, len(self.noise) - len(error))))

    @cached_property
    def discrepancy(self) -> float:
        """log |Σ| + tr(Σ⁻¹S): twice the negative log-likelihood of a row, less a constant."""
        log_determinant = 2 * np.log(np.abs(self.column_root.diagonal())).sum()
        return float(log_determinant + (self._whitened_table**2).sum())

    def gradient(self, left: np.ndarray, right: np.ndarray) -> np.ndarray:
        """Of leftᵀ·covariance·right, for each parameter."""
        u, v, halves = self._derivatives
        a, b = left @ self._vectors, right @ self._vectors
        return halves * (a[u] * b[v] + a[v] * b[u])

    def unmodelled(self, left: np.ndarray, right: np.ndarray) -> tuple[float, float]:
        """The covariance of two sums of nodes that the model calls unrelated, and its variance.

        It is read from the table, through what each row reveals of the two.
        """
        sums = self.root @ np.column_stack([left, right])
        revealed = self._whitened(self.root.T) @ sums
        sizes = (revealed**2).sum(axis=0)
        shrinkage = (sizes / (sums**2).sum(axis=0)).prod()
        first, second = revealed.T @ self._whitened_table
        covariance = first @ second - revealed[:, 0] @ revealed[:, 1]
        return covariance / shrinkage, sizes.prod() / shrinkage**2 / self.paths.moments.rows

    def score(self, chosen: np.ndarray) -> np.ndarray:
        """The gradient of a row's log-likelihood."""
        u, v, halves = (each[chosen] for each in self._derivatives)
        seen = self._whitened_table.T @ self._whitened_vectors
        return halves * (np.einsum("ij,ij->j", seen[:, u], seen[:, v]) - self._products[u, v])

    def information(self, chosen: np.ndarray) -> np.ndarray:
        """Fisher's, in one row."""
        u, v, halves = (each[chosen] for each in self._derivatives)
        by_u, by_v = self._products[u], self._products[v]
        information, mixed = by_u.take(u, axis=1), by_u.take(v, axis=1)
        information *= by_v.take(v, axis=1)
        mixed *= by_v.take(u, axis=1)
        information += mixed
        information *= halves
        information *= halves[:, None]
        return information

    def with_unit_causes(self) -> Self:
        """The same distribution, with a variance of 1 for each hidden cause."""
        scales = np.sqrt(self.covariance.diagonal())
        scales[: self.paths.moments.size] = 1
        weights = self.weights * scales / scales[:, None]
        return replace(self, weights=weights, noise=self.noise / scales**2)

    @cached_property
    def column_root(self) -> np.ndarray:
        error = self.paths.error
        stacked = np.vstack([self.root[:, : len(error)], np.diag(np.sqrt(error))[error > 0]])
        return np.asarray(np.linalg.qr(stacked, mode="r"))

    def _whitened(self, vectors: np.ndarray) -> np.ndarray:
        columns = vectors[: self.paths.moments.size]
        return solve_triangular(self.column_root, columns, trans="T", check_finite=False)

    @cached_property
    def _whitened_table(self) -> np.ndarray:
        return self._whitened(self.paths.moments.root.T)

    @cached_property
    def _vectors(self) -> np.ndarray:
        return np.hstack([self.total_effects, self.covariance])

    @cached_property
    def _whitened_vectors(self) -> np.ndarray:
        return np.hstack(
            [self._whitened(self.total_effects), self._whitened(self.root.T) @ self.root]
        )

    @cached_property
    def _products(self) -> np.ndarray:
        return self._whitened_vectors.T @ self._whitened_vectors

    @cached_property
    def _derivatives(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The places of u and v in `_vectors`, and a factor, which is a half for a variance."""
        u, v = (
            self.paths.equations,
            np.r_[len(self.noise) + self.paths.ends[1], self.paths.modelled],
        )
        return u, v, np.where(u == v, 0.5, 1.0)


def maximise(paths: Paths, guess: np.ndarray) -> PathModel:
    """`guess` has a first value for each weight [effect, cause], or NaN."""
    if paths.joint.sum() > MAX_JOINT:
        raise InputError(
            f"the model has {paths.joint.sum():,} parameters to fit jointly, and the limit is "
            f"{MAX_JOINT:,}"
        )
    model, floors = _start(paths, guess)
    if not paths.joint.any():
        return replace(model, converged=True)
    arcs = len(paths.ends[0])
    for _ in range(_MOST_STEPS):
        values = np.r_[model.weights[paths.ends], model.noise[paths.modelled]]
        free = np.flatnonzero(paths.joint)
        score = model.score(free)
        inside = (values[free] > floors[free]) | (score > 0)
        free, score = free[inside], score[inside]
        if not len(free):
            break
        information, scales = _scaled(model.information(free))
        step = _solved(information, score / scales) / scales
        if paths.moments.rows * (step @ score) < _TOLERANCE**2:
            break
        # Far from the optimum, or along a flat direction, the step is damped (Levenberg).
        for damping in (0, *np.logspace(-4, 3, 8)):
            if damping:
                step = _solved(information, score / scales, damping) / scales
            moved = values.copy()
            moved[free] = np.maximum(values[free] + step, floors[free])
            weights, noise = model.weights.copy(), model.noise.copy()
            weights[paths.ends], noise[paths.modelled] = moved[:arcs], moved[arcs:]
            trial = PathModel(paths, weights, noise)
            if trial.discrepancy < model.discrepancy - (moved - values)[free] @ score / 4:
                model = trial
                break
        else:
            break  # Rounding hides any further gain.
    else:
        return model.with_unit_causes()
    return replace(model.with_unit_causes(), converged=True)


def _start(paths: Paths, guess: np.ndarray) -> tuple[PathModel, np.ndarray]:
    """Least squares, which is final where all is observed; and the floor of each parameter."""
    root, columns = paths.moments.root, paths.moments.size
    weights, noise = np.where(paths.arcs, guess, 0.0), np.ones(len(paths.arcs))
    plain = np.isin(np.arange(columns), paths.equations[~paths.joint])
    unexplained = np.ones(columns)
    for node in paths.modelled:
        parents = np.flatnonzero(paths.arcs[node, :columns])
        slopes = np.linalg.lstsq(root[:, parents], root[:, node])[0]
        unexplained[node] = ((root[:, node] - root[:, parents] @ slopes) ** 2).sum()
        if plain[node] or np.isnan(weights[node, parents]).any():
            weights[node, parents] = slopes
    residuals = root - root @ weights[:columns, :columns].T
    for cause in range(columns, len(weights)):
        children = np.flatnonzero(paths.arcs[:columns, cause])
        if np.isnan(weights[children, cause]).any():
            _, sizes, directions = np.linalg.svd(residuals[:, children], full_matrices=False)
            first = directions[0] * np.sign(directions[0][np.abs(directions[0]).argmax()])
            weights[children, cause] = 0.8 * sizes[0] * first
    weights = np.nan_to_num(weights)
    for cause in range(columns, len(weights)):
        noise[cause] = max(1 - (weights[cause] ** 2).sum(), 0.1)
    shared = (weights[:columns, columns:] ** 2).sum(axis=1) + paths.error
    left = (residuals**2).sum(axis=0)
    noise[:columns] = np.maximum(left - shared, 0.02 * unexplained)
    floors = np.r_[np.full(len(paths.ends[0]), -np.inf), _LEAST_NOISE * unexplained[paths.modelled]]
    return PathModel(paths, weights, noise), floors


def _scaled(information: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Scales `information` in place."""
    scales = np.sqrt(np.maximum(information.diagonal(), 1e-30))
    information /= scales
    information /= scales[:, None]
    return information, scales


def _factor(information: np.ndarray, damping: float = 0.0) -> tuple[np.ndarray, bool]:
    # The transpose is the same matrix, laid out as LAPACK needs it.
    ridged = information.copy().T
    ridged[np.diag_indices_from(ridged)] += damping + _UNINFORMED
    return cho_factor(ridged, overwrite_a=True, check_finite=False)


def _solved(information: np.ndarray, right: np.ndarray, damping: float = 0.0) -> np.ndarray:
    return cho_solve(_factor(information, damping), right, check_finite=False)


def _inverse(information: np.ndarray) -> np.ndarray:
    upper = np.triu(dpotri(_factor(information)[0], overwrite_c=True)[0])
    return upper + np.triu(upper, 1).T


class Uncertainty:
    """The sampling covariance of a model's parameters, which is block diagonal."""

    def __init__(self, model: PathModel) -> None:
        paths = model.paths
        labels = np.where(paths.joint, -1, paths.equations)
        self._blocks = []
        #: How many combinations of parameters the table says nothing about.
        self.unidentified = 0
        for label in np.unique(labels):
            chosen = np.flatnonzero(labels == label)
            information, scales = _scaled(model.information(chosen))
            inverse = _inverse(information)
            # The ridge alone bounds the variance in a direction without information.
            self.unidentified += round(_UNINFORMED * inverse.trace()) if label < 0 else 0
            self._blocks.append((chosen, inverse / scales / scales[:, None] / paths.moments.rows))
        self.variances = np.zeros(len(labels))
        for chosen, block in self._blocks:
            self.variances[chosen] = block.diagonal()

    def times(self, gradients: np.ndarray) -> np.ndarray:
        """The covariance of each quantity, given by a row of gradients, with each parameter."""
        product = np.empty_like(gradients)
        for chosen, block in self._blocks:
            product[..., chosen] = gradients[..., chosen] @ block
        return product
