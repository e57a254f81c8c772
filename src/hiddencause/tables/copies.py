"""Rows that are copies of others, as a join leaves them. They prove nothing new."""

import numpy as np
import pandas as pd

#: Rows of columns with no more values than this agree by chance.
_COARSE = 10


def original_rows(values: np.ndarray) -> np.ndarray:
    """The first row of each kind; every row, if coarse columns make rows agree by chance."""
    everyone, finest = np.arange(len(values)), 0
    for column in values.T:
        finest = max(finest, len(pd.unique(column)))
        if finest == len(values):
            return everyone
    if finest <= _COARSE:
        return everyone
    keys = np.zeros(len(values), np.uint64)
    for column in values.T:
        keys = pd.util.hash_array(keys) ^ pd.util.hash_array(np.ascontiguousarray(column))
    firsts = everyone[~pd.Index(keys).duplicated()]
    return firsts if finest > 0.9 * len(firsts) else everyone
