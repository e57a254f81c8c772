"""The errors of measurement that a table could have.

A variable that was measured with error leaves its effects correlated, so its true value looks like
a hidden cause. Any cause could be explained away like that, as its best child without noise, if
each column could have an error of its own. So the errors of all columns follow one pattern, and
only their level is fitted: a small share of every variance, or the scatter of counts.
"""

import numpy as np

#: The least share of a column's variance that is worth modelling as error, and the most.
_SLIGHT = 0.03, 0.12
#: The same as multiples of a Poisson variance, which is known only roughly on a column's scale.
_POISSON = 0.6, 1.3
#: Levels to try, in turn, as shares of the most that the table allows.
_LEVELS = (0.85, 1.0, 0.7, 0.5)


def possible_errors(
    values: np.ndarray,
    correlations: np.ndarray,
    rows: int,
    rounding_error: np.ndarray,
    measured: np.ndarray,
) -> list[list[np.ndarray]]:
    """For each pattern that the table allows, each column's share of error at a few levels.

    Only the `measured` columns have any.
    """
    m, ladders = len(correlations), []
    for pattern, (least, most) in ((np.ones(m), _SLIGHT), (_poisson_shares(values), _POISSON)):
        pattern = pattern * measured
        # Rounding error already stands in for a slight error of about its own size.
        if np.median(most * pattern - 2 * rounding_error * (most < 1)) <= 0:
            continue
        # No combination of columns varies less than its error, but for chance (Marchenko, Pastur).
        scales = np.sqrt(np.maximum(pattern, 1e-6))
        allowed = np.linalg.eigvalsh(correlations / np.outer(scales, scales))[0]
        allowed = min(most, allowed / max(1 - np.sqrt(m / rows), 0.1) ** 2)
        if levels := [share * allowed for share in _LEVELS if share * allowed > least]:
            ladders.append([np.minimum(level * pattern, 0.9) for level in levels])
    return ladders


def _poisson_shares(values: np.ndarray) -> np.ndarray:
    """The share of each column's variance that counting would explain; 0 if it is no count.

    A count starts near 0, which tells it from a test score, and varies more than its mean.
    """
    shares = np.zeros(values.shape[1])
    for column in np.flatnonzero(np.nanmin(values, axis=0) >= 0):
        seen = values[:, column][np.isfinite(values[:, column])]
        if (seen == seen.round()).all() and seen.mean() < min(seen.var(), 3 * seen.std()):
            # Anscombe's root of a Poisson count has a variance of 1/4.
            shares[column] = 0.25 / np.sqrt(seen + 3 / 8).var()
    return shares
