"""A categorical column as a few contrasts, which its effects may take as regressors."""

import numpy as np


def contrasts_of(codes: np.ndarray, others: np.ndarray) -> np.ndarray:
    """Uncorrelated scores of the levels, a column each; those that `others` follow most go first.

    So they do not depend on how the levels are labelled, and an effect needs few of them. `others`
    are standardised columns, and NaN is a missing value.
    """
    present = ~np.isnan(codes)
    levels, inverse, counts = np.unique(codes[present], return_inverse=True, return_counts=True)
    sums = np.zeros((len(levels), others.shape[1]))
    np.add.at(sums, inverse, np.nan_to_num(others[present]))
    # An orthonormal basis of the scores that have mean 0.
    basis = np.linalg.qr(np.sqrt(counts)[:, None], mode="complete")[0][:, 1:]
    directions = np.linalg.svd(basis.T @ (sums / np.sqrt(counts)[:, None]), full_matrices=False)[0]
    scores = basis @ directions * np.sqrt(counts.sum() / counts)[:, None]
    contrasts = np.full((len(codes), scores.shape[1]), np.nan)
    contrasts[present] = scores[inverse]
    return contrasts


def within_categories(values: np.ndarray, contrasts: np.ndarray) -> np.ndarray:
    """`values` less what the contrasts explain. A small group is then neither wild nor skewed."""
    if not contrasts.shape[1]:
        return values
    regressors = np.nan_to_num(contrasts - np.nanmean(contrasts, axis=0))
    centred = np.nan_to_num(values - np.nanmean(values, axis=0))
    return values - regressors @ np.linalg.lstsq(regressors, centred)[0]
