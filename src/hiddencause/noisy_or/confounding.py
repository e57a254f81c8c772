"""Which disturbances are dependent: the hidden confounding. It needs no 2ⁿ table.

Given everything before it, Z_j = [X_j = 0] / q_j has expectation 1 - E_j. So two Zs have the
covariance of their disturbances in every experiment that leaves both variables alone.
"""

import numpy as np
from scipy.sparse import csr_array

from hiddencause.noisy_or.contrasts import MAX_POWER, Estimate, critical_z
from hiddencause.noisy_or.experiments import Experiments

#: The chance of any false pair in a whole table.
_ALPHA = 0.01
#: Larger tables are thinned evenly; by then the errors of the links set the precision.
_MAX_CELLS = 20_000_000


def dependent_pairs(
    experiments: Experiments, estimate: Estimate
) -> list[tuple[int, int, float, float]]:
    """Two variables, the correlation of their disturbances and its z; clearest first."""
    links, size = estimate.graph.links, len(experiments.variables)
    rate_errors = np.minimum(estimate.errors / (1 - np.abs(links)), 1)
    # A link of several standard errors can go unnoticed.
    rate_errors[links == 0] *= 1.4
    rate_errors[np.abs(links) >= MAX_POWER] = 1
    if_on, if_off = (csr_array(-np.log1p(-np.maximum(sign * links.T, 0))) for sign in (1, -1))
    stride = 1 + int(experiments.sizes.sum()) * size // _MAX_CELLS

    products, squares, with_values, rows = np.zeros((4, size, size))
    sums = np.zeros(size)
    for randomised, values, weights in experiments:
        values, weights = values[:, ::stride], weights[::stride]
        alone, total = ~randomised, weights.sum()
        rates = if_on @ values + if_off @ ~values
        undisturbed = np.exp(np.minimum(rates, 20)) * ~values * alone[:, None]
        centred = undisturbed - (undisturbed @ weights / total)[:, None]
        weighted = centred * weights
        products += weighted @ centred.T
        squares += (weighted * centred) @ (centred**2).T
        rows += total * np.outer(alone, alone)
        with_values += weighted @ values.T
        sums += undisturbed @ weights

    rows = np.maximum(rows, 1)
    off = sums / rows.diagonal()  # P(E_j = 0)
    covariance = products / rows
    # Z is skewed, so a few missing extremes would shrink the first estimate unfairly.
    sampling = np.maximum(squares / rows, np.outer(*[covariance.diagonal()] * 2)) / rows
    # An error in a link into j, or a link into j that was missed, imitates confounding.
    from_links = (with_values / rows) ** 2 @ (off * rate_errors) ** 2
    z = covariance / np.sqrt(sampling + from_links + from_links.T + 1e-300)
    spread = np.sqrt(np.maximum(off * (1 - off), 1e-12))
    correlation = (covariance / np.outer(spread, spread)).clip(-1, 1)
    found = np.argwhere(np.triu(np.abs(z) > critical_z(_ALPHA / (size * (size - 1) / 2)), k=1))
    pairs = [(i, j, float(correlation[i, j]), float(z[i, j])) for i, j in found.tolist()]
    return sorted(pairs, key=lambda pair: -abs(pair[3]))
