"""Filling gaps, without the cost of its imports where there are none."""

import numpy as np


def completed(values: np.ndarray) -> np.ndarray:
    """With an estimate in each gap."""
    if not np.isnan(values).any():
        return values
    # Few tables have gaps, and this import brings numba.
    from hiddencause.tables.gaps import complete

    return complete(values)[0]
