"""The Bayesian signed-rank test (Benavoli et al. 2014)."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

#: The region of practical equivalence that the paper uses.
ROPE = 0.05
#: Weight of the pseudo-observation z₀ = 0.
_PRIOR = 0.5
#: F1 scores are ratios of small integers, so sums do land on ±2r; rounding must not move them.
_ROUNDING = 1e-12
_DRAWS_AT_ONCE = 250


def posterior(
    differences: ArrayLike, ropes: Sequence[float] = (ROPE,), draws: int = 10_000, seed: int = 0
) -> np.ndarray:
    """Draws of θ, indexed [rope, draw, region]: zᵢ + zⱼ below −2r, within ±2r, and above 2r."""
    z = np.append(0.0, np.asarray(differences, dtype=float))
    order = np.argsort(z)
    concentration = np.where(order == 0, _PRIOR, 1.0)
    z = z[order]
    # In sorted z, the partners that put zᵢ + zⱼ below a bound are a prefix. One cumulative sum
    # of the weights then replaces the sum over pairs.
    bounds = np.outer(ropes, [-1, 1]) * 2 + [-_ROUNDING, _ROUNDING]
    prefixes = np.searchsorted(z, bounds[..., None] - z)

    random = np.random.default_rng(seed)
    below = np.empty((len(ropes), draws, 2))
    for start in range(0, draws, _DRAWS_AT_ONCE):
        weights = random.dirichlet(concentration, min(_DRAWS_AT_ONCE, draws - start)).T.copy()
        cumulative = np.pad(weights.cumsum(axis=0), ((1, 0), (0, 0)))
        for rope, bound in np.ndindex(bounds.shape):
            partners = cumulative[prefixes[rope, bound]]
            below[rope, start : start + _DRAWS_AT_ONCE, bound] = np.einsum(
                "id,id->d", weights, partners
            )
    return np.diff(below, prepend=0, append=1).clip(0, 1)


def largest_shares(theta: np.ndarray) -> np.ndarray:
    """How often each region is the largest, indexed [rope, region]."""
    return (theta.argmax(axis=-1)[..., None] == np.arange(3)).mean(axis=-2)
