"""How well a method does on the data sets where it is most confident."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike


def decision_rate(values: ArrayLike, confidences: ArrayLike) -> pd.DataFrame:
    """Row k holds the `mean` of the k most confident values, its `standard_error` and `fraction`.

    Tied confidences share their mean, so the order of the input cannot matter. A missing
    confidence ranks last.
    """
    values = np.asarray(values, dtype=float)
    doubt = -np.asarray(confidences, dtype=float)
    _, rank, tied = np.unique(doubt, return_inverse=True, return_counts=True)
    counts = np.arange(1, len(values) + 1)

    def running_mean(terms: np.ndarray) -> np.ndarray:
        shared = np.bincount(rank, weights=terms) / tied
        return np.repeat(shared, tied).cumsum() / counts

    mean = running_mean(values)
    spread = np.maximum(running_mean(values**2) - mean**2, 0)
    return pd.DataFrame(
        {
            "fraction": counts / len(values),
            "datasets": counts,
            "mean": mean,
            "standard_error": np.sqrt(spread / np.where(counts > 1, counts - 1, np.nan)),
        }
    )


def at_fractions(curve: pd.DataFrame, fractions: ArrayLike) -> pd.DataFrame:
    """For each fraction, the first row of a decision-rate curve that covers it."""
    # Rounding keeps 0.07 × 100 from becoming 8 data sets.
    needed = np.ceil(np.round(np.asarray(fractions) * len(curve), 9)).astype(int)
    return curve.iloc[np.maximum(needed, 1) - 1]
