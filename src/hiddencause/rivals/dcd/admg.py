"""Linear Gaussian models on acyclic directed mixed graphs: X = XB + ε, with cov(ε) = Ω."""

from dataclasses import dataclass

import numpy as np

from hiddencause.learners.moments import Moments

_SWEEPS = 100
_TOLERANCE = 1e-4


@dataclass(frozen=True)
class FittedAdmg:
    #: B, indexed [cause, effect], in the units of the table.
    weights: np.ndarray
    #: The pairs with correlated noise, as a symmetric boolean matrix.
    confounded: np.ndarray
    #: n(ln det Σ + tr Σ⁻¹S) + ln(n) for each edge.
    bic: float


def fit_admg(moments: Moments, directed: np.ndarray, confounded: np.ndarray) -> FittedAdmg:
    """Maximum likelihood by residual iterative conditional fitting (Drton and others 2009)."""
    data, size = moments.standardised().root, moments.size
    weights, noise, residuals = np.zeros((size, size)), np.eye(size), data.copy()
    linked = np.flatnonzero(confounded.any(axis=0))
    for sweep in range(_SWEEPS):
        before = weights.copy(), noise.copy()
        # A node without a partner is an ordinary regression, which one sweep settles.
        for node in linked if sweep else range(size):
            parents, partners = np.flatnonzero(directed[:, node]), np.flatnonzero(confounded[node])
            others = linked[linked != node] if len(partners) else partners
            precision = np.linalg.solve(noise[np.ix_(others, others)], others[:, None] == partners)
            design = np.hstack([data[:, parents], residuals[:, others] @ precision])
            lengths = np.linalg.norm(design, axis=0)
            fitted = np.linalg.lstsq(design / lengths, data[:, node])[0] / lengths
            weights[parents, node], shared = np.split(fitted, [len(parents)])
            noise[node, partners] = noise[partners, node] = shared
            explained = shared @ precision[np.searchsorted(others, partners)] @ shared
            noise[node, node] = ((data[:, node] - design @ fitted) ** 2).sum() + explained
            residuals[:, node] = data[:, node] - data @ weights[:, node]
        if np.abs(weights - before[0]).sum() + np.abs(noise - before[1]).sum() < _TOLERANCE:
            break

    factor, deviations = np.linalg.cholesky(noise), moments.deviations
    log_determinant = 2 * np.log(factor.diagonal() * deviations).sum()
    misfit = moments.rows * (log_determinant + (np.linalg.solve(factor, residuals.T) ** 2).sum())
    bic = misfit + np.log(moments.rows) * (directed.sum() + confounded.sum() / 2)
    return FittedAdmg(weights * deviations / deviations[:, None], confounded, float(bic))
