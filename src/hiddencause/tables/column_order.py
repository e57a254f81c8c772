"""An order of the columns that depends on their content alone."""

import numpy as np


def column_order(values: np.ndarray) -> np.ndarray:
    """The same columns come first whatever their places, units and offsets, and the row order."""
    shapes = np.empty((3, values.shape[1]))
    for at, column in enumerate(values.T):
        scores = standard_scores(column)
        shapes[:, at] = (
            np.nanmean(np.abs(scores)),
            abs(np.nanmean(scores**3)),
            np.isnan(scores).sum(),
        )
    keys = shapes.round(9)
    if len(np.unique(keys, axis=1).T) < values.shape[1]:
        # Ranks and balanced factors share one shape, and differ only in how they correlate.
        scores = np.nan_to_num(standard_scores(values))
        correlations = scores.T @ scores / len(values)
        keys = np.vstack([(correlations**2).sum(axis=0).round(9), keys])
    return np.lexsort(keys)


def standard_scores(values: np.ndarray) -> np.ndarray:
    return (values - np.nanmean(values, axis=0)) / np.nanstd(values, axis=0)
