"""Rows that are copies of others, as a join leaves them. They prove nothing new."""

import numpy as np
import pandas as pd


def original_rows(values: np.ndarray) -> np.ndarray:
    """The first row of each kind; every row, if coarse columns make rows agree by chance."""
    keys, everyone = np.zeros(len(values), np.uint64), np.arange(len(values))
    for column in values.T:
        keys = pd.util.hash_array(keys) ^ pd.util.hash_array(np.ascontiguousarray(column))
        firsts = everyone[~pd.Index(keys).duplicated()]
        if len(firsts) == len(values):
            return everyone
    finest = max(len(pd.unique(column)) for column in values.T)
    return firsts if finest > max(10, 0.9 * len(firsts)) else everyone
