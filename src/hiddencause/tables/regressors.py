"""Columns as the terms of a regression."""

import numpy as np
import pandas as pd


def standardised(values: np.ndarray) -> np.ndarray:
    """For columns without gaps; a constant one becomes zeros."""
    centred = values - values.mean(axis=0)
    return centred / np.sqrt(np.einsum("ij,ij->j", centred, centred) / len(values) + 1e-300)


def centred_within(values: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """Less the mean of each row's group; gaps stay gaps."""
    return values - pd.DataFrame(values).groupby(groups).transform("mean").to_numpy(float)


def orthonormal(terms: np.ndarray) -> np.ndarray:
    """A basis of what the terms span. They should be of about unit size."""
    sizes, directions = np.linalg.eigh(terms.T @ terms)
    kept = sizes > 1e-10 * len(terms)
    return terms @ (directions[:, kept] / np.sqrt(sizes[kept]))


def indicators(codes: np.ndarray) -> np.ndarray:
    """A 0/1 column for each level of each column of codes."""
    levels = [column[:, None] == np.unique(column) for column in codes.T]
    return np.hstack([np.empty((len(codes), 0)), *levels])
