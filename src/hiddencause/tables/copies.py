"""Rows that are copies of others, as a join leaves them. They prove nothing new."""

import numpy as np
import pandas as pd

#: Rows of columns with no more values than this agree by chance.
_COARSE = 10


def original_rows(values: np.ndarray) -> np.ndarray:
    """The first row of each kind; every row, if coarse columns make rows agree by chance."""
    everyone = twins = np.arange(len(values))
    if all(len(pd.unique(column)) <= _COARSE for column in values.T):
        return everyone
    keys = np.zeros(len(values), np.uint64)
    for column in values.T:
        keys = pd.util.hash_array(keys) ^ pd.util.hash_array(column[twins])
        # Only rows that agree so far need the next column.
        alike = pd.Index(keys).duplicated(keep=False)
        twins, keys = twins[alike], keys[alike]
        if not len(twins):
            return everyone
    firsts = np.delete(everyone, twins[pd.Index(keys).duplicated()])
    is_fine = any(len(pd.unique(column)) > 0.9 * len(firsts) for column in values.T)
    return firsts if is_fine else everyone
