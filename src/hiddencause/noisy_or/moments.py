"""Intervals for the links that hold whatever P(E) is.

Z_j = [X_j = 0] / q_j has one mean, P(E_j = 0), however j's ancestors were set. So the settings are
instruments for the links into j, and the generalised method of moments gives estimates that use
every experiment and assume nothing of the disturbances. The likelihood is more precise, but it is
biased if it restricts P(E) wrongly, or frees it with too few rows.
"""

import numpy as np

from hiddencause.noisy_or.experiments import Experiments
from hiddencause.noisy_or.model import Graph

#: The equations are linearised no further out than this, where 1/q is still tame.
_STRONGEST_START = 0.95


def moment_estimates(experiments: Experiments, graph: Graph) -> tuple[np.ndarray, np.ndarray]:
    """The strength of each listed `[source, target]`, one step from the graph's, and its error."""
    strengths, errors = np.zeros((2, *graph.links.shape))
    ancestors, runs = graph.ancestors(), list(experiments)
    for target in np.flatnonzero(graph.links.any(axis=0)):
        parents = np.flatnonzero(graph.links[:, target])
        links = graph.links[parents, target]
        start = np.minimum(np.abs(links), _STRONGEST_START)
        # Experiments that set the same ancestors are pooled.
        groups: dict[tuple[int, ...], list[tuple[np.ndarray, ...]]] = {}
        for randomised, values, weights, known in runs:
            if randomised[target]:
                continue
            is_set = (randomised | experiments.constraints.exogenous) & ancestors[target]
            weights = weights * known[[target, *parents, *np.flatnonzero(is_set)]].all(axis=0)
            rows = values[is_set], values[parents] == (links > 0)[:, None], ~values[target], weights
            groups.setdefault(tuple(np.flatnonzero(is_set)), []).append(rows)
        pooled = [tuple(map(np.hstack, zip(*parts, strict=True))) for parts in groups.values()]
        step, variances = _step(pooled, -np.log1p(-start))
        strengths[parents, target] = start + (1 - start) * step
        errors[parents, target] = (1 - start) * np.sqrt(variances)
    return strengths, errors


def _step(groups: list[tuple[np.ndarray, ...]], rates: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The change in each λ, and its variance.

    A group holds, by row: the settings, the active links, whether the target is 0, and a weight.
    """
    scales = [np.exp(rates @ active) for _, active, _, _ in groups]
    zeros = sum(
        (weights * off) @ scale for (_, _, off, weights), scale in zip(groups, scales, strict=True)
    )
    mean = float(np.clip(zeros / max(1, sum(group[3].sum() for group in groups)), 1e-3, 1 - 1e-3))
    # The ridge settles directions that no row informs.
    information, slope = 1e-6 * np.eye(len(rates) + 1), np.zeros(len(rates) + 1)
    for (settings, active, off, weights), scale in zip(groups, scales, strict=True):
        instruments, z = np.vstack([np.ones(len(off)), settings]), off * scale
        weighted = instruments * weights
        jacobian = weighted @ np.vstack([active * z, -np.ones(len(z))]).T
        covariance = (weighted * mean * (scale - mean)) @ instruments.T
        # A variable that is held at one value repeats the constant instrument.
        best = np.linalg.pinv(covariance, rcond=1e-10, hermitian=True) @ jacobian
        information += jacobian.T @ best
        slope += best.T @ (weighted @ (z - mean))
    inverse = np.linalg.inv(information)
    return -(inverse @ slope)[:-1], inverse.diagonal()[:-1]
