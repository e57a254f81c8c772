"""Missing values in a table with few rows for its columns, by chained regressions.

A full covariance would reproduce each row from itself and learn nothing about its gaps. Instead
each column is drawn in turn from its regression on the few others that predict it (van Buuren and
Groothuis-Oudshoorn 2011).
"""

import numpy as np

from hiddencause.tables.conditioning import BLOCK_NUMBERS

_ROUNDS, _SWEEPS = 4, 2
_MOST_PREDICTORS = 16


def chained_draws(scores: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """The standardised table with a draw in each gap."""
    missing = np.isnan(scores.T)
    columns, gappy = np.where(missing, 0, scores.T), np.flatnonzero(missing.any(axis=1))
    seen = (~missing).sum(axis=1)
    for stage in range(_ROUNDS):
        centred = columns - columns.mean(axis=1, keepdims=True)
        gram = centred @ centred.T
        pieces = len(gappy) * len(gram) * _MOST_PREDICTORS // BLOCK_NUMBERS + 1
        predictors = [
            each
            for targets in np.array_split(gappy, pieces)
            for each in _predictors(gram, targets, seen[targets])
        ]
        for _ in range(_SWEEPS):
            for target, chosen in zip(gappy, predictors, strict=True):
                gaps = missing[target]
                design = np.vstack([np.ones(len(scores)), columns[chosen]]).T
                slopes = np.linalg.lstsq(design[~gaps], columns[target, ~gaps])[0]
                residuals = columns[target, ~gaps] - design[~gaps] @ slopes
                spread = np.sqrt(residuals @ residuals / max(len(residuals) - len(slopes), 1))
                # Noise would blur the first choice of predictors.
                noise = spread * random.standard_normal(gaps.sum()) if stage else 0
                columns[target, gaps] = design[gaps] @ slopes + noise
    return columns.T


def _predictors(gram: np.ndarray, targets: np.ndarray, rows: np.ndarray) -> list[np.ndarray]:
    """Forward selection for all targets at once, while a column pays for naming it."""
    size, each = len(gram), np.arange(len(targets))
    covariances, variances = gram[targets], np.tile(gram.diagonal(), (len(targets), 1))
    residuals = gram.diagonal()[targets]
    variances[each, targets] = np.inf
    cholesky = np.zeros((len(targets), _MOST_PREDICTORS, size))
    chosen = np.full((len(targets), _MOST_PREDICTORS), -1)
    going, tiny = np.ones(len(targets), bool), 1e-12 * gram.diagonal().max()
    for step in range(_MOST_PREDICTORS):
        gains = covariances**2 / np.where(variances > tiny, variances, np.inf)
        best = gains.argmax(axis=1)
        is_worth = gains[each, best] > residuals * -np.expm1(-2 * np.log(2 * size) / rows) + tiny
        going &= is_worth & (4 * (step + 1) < rows)
        if not going.any():
            break
        chosen[going, step] = best[going]
        explained = (cholesky[each, :step, best][:, None] @ cholesky[:, :step])[:, 0]
        length = np.sqrt(np.where(going, variances[each, best], np.inf))
        cholesky[:, step] = row = (gram[best] - explained) / length[:, None]
        share = covariances[each, best] / length
        covariances -= share[:, None] * row
        variances -= row**2
        residuals = residuals - share**2
    return [row[row >= 0] for row in chosen]
