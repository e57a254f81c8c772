"""A sample of a long table that does not depend on the order of its rows, or on its units."""

import numpy as np


def evenly_sampled(values: np.ndarray, rows: np.ndarray, most: int) -> np.ndarray:
    """Of `rows`, some spread evenly from the most typical to the most extreme."""
    if len(rows) <= most:
        return rows
    places = (np.arange(most) + 0.5) * len(rows) / most
    return np.sort(rows[np.argsort(extremeness(values)[rows])[places.astype(int)]])


def extremeness(values: np.ndarray) -> np.ndarray:
    """The sum of each row's squared standard scores; gaps count as typical."""
    distances = np.zeros(len(values))
    for column in values.T:
        seen = column[~np.isnan(column)] if np.isnan(column.sum()) else column
        scores = (column - seen.mean()) / (seen.std() or 1)
        distances += np.fmax(np.square(scores, out=scores), 0, out=scores)
    return distances
