"""The normal variables behind columns with few values: ratings, yes or no, counts, many zeros.

Such a column is a step function of a normal variable. In Hermite polynomials, it is a multiple of
that variable plus higher terms, which act as an error of measurement. Two columns with Hermite
coefficients aₖ and bₖ correlate as Σₖ aₖ bₖ ρᵏ (Mehler's formula), where ρ is the polychoric
correlation. Only the first term is wanted, so the others are taken out of the covariance. What is
left is the covariance of the normal variables plus independent errors of a known size, which is
what the model describes, and each column keeps just the information that it has.
"""

import numpy as np

from hiddencause.learners.moments import Moments
from hiddencause.numerics.compiled import kernel

_TERMS = 25
#: A column that loses less than this share of its variance to ties is as good as continuous.
NEGLIGIBLE_ERROR = 0.01
#: How far a polychoric correlation may be expected to lie from what the first term suggests. It
#: matters only where the data say little, as when two rare answers never meet.
_PRIOR_DEVIATION = 0.6
#: The correction may take at most this share of the variance from any combination of columns.
_MOST_REMOVED = 0.7


def hermite_coefficients(values: np.ndarray) -> np.ndarray:
    """A row for each standardised column, from the first term on; NaN is a missing value."""
    coefficients = np.zeros((values.shape[1], _TERMS))
    coefficients[:, 0] = 1
    ordered = np.sort(values.T)
    for column in np.flatnonzero((ordered[:, 1:] == ordered[:, :-1]).any(axis=1)):
        from scipy.special import ndtri

        seen = ordered[column][np.isfinite(ordered[column])]
        steps = np.flatnonzero(np.diff(seen))
        cuts = ndtri((steps + 1) / len(seen))
        density = np.exp(-(cuts**2) / 2) / np.sqrt(2 * np.pi)
        # The mean of the normal variable at each level says how much of it the levels keep.
        shares = np.diff(np.r_[0, steps + 1, len(seen)]) / len(seen)
        if (np.diff(np.r_[0, density, 0]) ** 2 / shares).sum() < 1 - NEGLIGIBLE_ERROR:
            jumps = np.diff(seen)[steps] / seen.std()
            terms = (jumps * density) @ np.polynomial.hermite_e.hermevander(cuts, _TERMS - 1)
            coefficients[column] = terms / np.sqrt(np.arange(1.0, _TERMS + 1).cumprod())
    return coefficients


def without_higher_terms(moments: Moments, coefficients: np.ndarray) -> Moments:
    """`moments`, whose first columns have these coefficients, with independent errors."""
    coarse = np.flatnonzero(coefficients[:, 0] < 1)
    if len(coarse) < 2 or moments.rows <= moments.size:
        return moments
    standardised = moments.standardised()
    correlations = standardised.covariance[np.ix_(coarse, coarse)]
    correction = _first_terms(correlations, coefficients[coarse], moments.rows) - correlations
    root = standardised.root + 1e-12 * np.eye(*moments.root.shape)
    whitener = np.linalg.pinv(root)[coarse]
    changes, directions = np.linalg.eigh(whitener.T @ correction @ whitener)
    # Few rows cannot bear the whole correction, which would leave negative variances.
    changes *= _MOST_REMOVED / max(-changes[0], _MOST_REMOVED)
    corrected = (directions * np.sqrt(1 + changes)).T @ moments.root
    return Moments(corrected, moments.rows)


@kernel
def _first_terms(correlations: np.ndarray, coefficients: np.ndarray, rows: float) -> np.ndarray:
    """a₁b₁ρ for each pair, with ρ at the mode of its posterior."""
    firsts = correlations.copy()
    for i in range(len(firsts)):
        for j in range(i):
            products, seen = coefficients[i] * coefficients[j], correlations[i, j]
            guess = min(max(seen / products[0], -1.0), 1.0)
            weight = (1 - seen**2) ** 2 / (rows * _PRIOR_DEVIATION**2)
            low, high = -1.0, 1.0
            for _ in range(30):
                rho, series, slope = (low + high) / 2, 0.0, 0.0
                for product in products[::-1]:
                    series, slope = series * rho + product, slope * rho + series
                series, slope = series * rho, series + slope * rho
                # Where the series is flat, the correlation also varies less from sample to sample.
                if (series - seen) * max(slope, products[0]) + weight * (rho - guess) < 0:
                    low = rho
                else:
                    high = rho
            firsts[i, j] = firsts[j, i] = products[0] * low
    return firsts
