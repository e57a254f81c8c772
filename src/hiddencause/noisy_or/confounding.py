"""Which disturbances are dependent: the hidden confounding. It needs no 2ⁿ table.

Given everything before it, Z_j = [X_j = 0] / q_j has expectation 1 - E_j. So two Zs have the
covariance of their disturbances in every experiment that leaves both variables alone.
"""

from math import comb
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from hiddencause.noisy_or.contrasts import MAX_POWER, Z_95, Estimate, critical_z
from hiddencause.noisy_or.experiments import Experiments

#: The chance of any false pair in a whole table.
_ALPHA = 0.01
#: Larger tables are thinned evenly; by then the errors of the links set the precision.
_MAX_CELLS = 20_000_000


class Correlations(NamedTuple):
    """`[i, j]` for the disturbances of two variables; the error is inf where rows cannot tell."""

    values: np.ndarray
    errors: np.ndarray

    def dependent(self) -> list[tuple[int, int, float, float]]:
        """Two variables, their correlation and its z; clearest first."""
        found = np.argwhere(np.triu(self._is_clear(), k=1)).tolist()
        z, shown = self.values / self.errors, self.values.clip(-1, 1)
        pairs = [(i, j, float(shown[i, j]), float(z[i, j])) for i, j in found]
        return sorted(pairs, key=lambda pair: -abs(pair[3]))

    def largest_missed(self) -> tuple[int, int, float] | None:
        """The unlisted pair with the highest 95% bound on its correlation, and that bound."""
        unlisted = np.triu(np.isfinite(self.errors) & ~self._is_clear(), k=1)
        if not unlisted.any():
            return None
        bounds = np.where(unlisted, np.abs(self.values) + Z_95 * self.errors, -1)
        first, second = divmod(int(bounds.argmax()), len(bounds))
        return first, second, min(1.0, float(bounds[first, second]))

    def _is_clear(self) -> np.ndarray:
        pairs = comb(len(self.values), 2)
        return np.abs(self.values) > critical_z(_ALPHA / pairs) * self.errors


def disturbance_correlations(experiments: Experiments, estimate: Estimate) -> Correlations:
    links, size = estimate.graph.links, len(experiments.variables)
    rate_errors = np.minimum(estimate.errors / (1 - np.abs(links)), 1)
    # A link of several standard errors can go unnoticed.
    rate_errors[links == 0] *= 1.4
    rate_errors[np.abs(links) >= MAX_POWER] = 1
    if_on, if_off = (csr_array(-np.log1p(-np.maximum(sign * links.T, 0))) for sign in (1, -1))
    stride = 1 + int(experiments.runs.sizes.sum()) * size // _MAX_CELLS

    products, squares, with_values, rows = np.zeros((4, size, size))
    sums = np.zeros(size)
    for run in experiments:
        # A table of counts cannot be thinned without changing its frequencies.
        thinned = slice(None, None, stride if (run.weights == 1).all() else 1)
        values, weights, known = run.values[:, thinned], run.weights[thinned], run.known[:, thinned]
        usable = known & ~run.randomised[:, None] & ((if_on + if_off) @ ~known == 0)
        rates = if_on @ values + if_off @ ~values
        undisturbed = np.exp(np.minimum(rates, 20)) * (usable & ~values)
        means = undisturbed @ weights / np.maximum(usable @ weights, 1e-300)
        centred = (undisturbed - means[:, None]) * usable
        weighted = centred * weights
        products += weighted @ centred.T
        squares += (weighted * centred) @ (centred**2).T
        alone = ~run.randomised
        rows += (
            weights.sum() * np.outer(alone, alone) if known.all() else usable * weights @ usable.T
        )
        with_values += weighted @ values.T
        sums += undisturbed @ weights

    # Behind an open link, a cause looks just like confounding. An exogenous variable has none.
    judged = ~estimate.open.any(axis=0) & ~experiments.constraints.exogenous
    judged = np.outer(judged, judged) & (rows > 0)
    rows = np.maximum(rows, 1)
    off = sums / rows.diagonal()  # P(E_j = 0)
    covariance = products / rows
    # Z is skewed, so a few missing extremes would shrink the first estimate unfairly.
    sampling = np.maximum(squares / rows, np.outer(*[covariance.diagonal()] * 2)) / rows
    # An error in a link into j, or a link into j that was missed, imitates confounding.
    from_links = (with_values / rows) ** 2 @ (off * rate_errors) ** 2
    errors = np.where(judged, np.sqrt(sampling + from_links + from_links.T + 1e-300), np.inf)
    spread = np.sqrt(np.maximum(off * (1 - off), 1e-12))
    return Correlations(covariance / np.outer(spread, spread), errors / np.outer(spread, spread))
