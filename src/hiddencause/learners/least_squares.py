"""Regressions among the variables by Gram-Schmidt, which keeps nearly exact relations intact.

`columns[v]` is variable v as a unit vector; inner products between them are correlations.
"""

import numpy as np

from hiddencause.learners.moments import Moments
from hiddencause.numerics.compiled import inner_kernel, reordered_kernel

#: A residual variance below this is rounding error.
NEGLIGIBLE = 1e-26


def unit_columns(moments: Moments) -> np.ndarray:
    return np.ascontiguousarray(moments.standardised().root.T)


def bic(moments: Moments, dag: np.ndarray) -> float:
    """-2 log-likelihood + ln(n) for each edge, on standardised columns; lower is better."""
    columns = unit_columns(moments)
    variances = [
        variances_without(columns, node, np.flatnonzero(dag[:, node]))[node]
        for node in range(moments.size)
    ]
    fit = moments.rows * np.log(2 * np.pi * np.e * np.array(variances)).sum()
    return float(fit + np.log(moments.rows) * dag.sum())


@inner_kernel
def inner(vectors: np.ndarray, first: int, second: int) -> float:
    total = 0.0
    for axis in range(vectors.shape[1]):
        total += vectors[first, axis] * vectors[second, axis]
    return total


@inner_kernel
def project_out(vectors: np.ndarray, pivot: int, row: int, pivot_variance: float) -> float:
    """Replace `row` by its residual on `pivot`, and return the regression weight."""
    if pivot_variance < NEGLIGIBLE:
        return 0.0
    weight = inner(vectors, pivot, row) / pivot_variance
    for axis in range(vectors.shape[1]):
        vectors[row, axis] -= weight * vectors[pivot, axis]
    return weight


@inner_kernel
def variance_given(vectors: np.ndarray, target: int, other: int) -> float:
    """The variance left in `target` once it is regressed on `other`."""
    variance = inner(vectors, other, other)
    weight = inner(vectors, other, target) / variance if variance >= NEGLIGIBLE else 0.0
    left = 0.0
    for axis in range(vectors.shape[1]):
        left += (vectors[target, axis] - weight * vectors[other, axis]) ** 2
    return max(left, NEGLIGIBLE)


@reordered_kernel
def gather(columns: np.ndarray, first: np.ndarray, last: int) -> np.ndarray:
    """A copy of the columns `first`, then `last`."""
    vectors = np.empty((len(first) + 1, columns.shape[1]))
    for row in range(len(vectors)):
        node = first[row] if row < len(first) else last
        for axis in range(columns.shape[1]):
            vectors[row, axis] = columns[node, axis]
    return vectors


@reordered_kernel
def variances_with(columns: np.ndarray, target: int, parents: np.ndarray) -> np.ndarray:
    """The target's residual variance with each other variable as one more parent.

    The entry of the target is its variance on `parents` alone; those of the parents are infinite.
    """
    vectors = columns.copy()
    variances = np.zeros(len(columns))
    for parent in parents:
        variances[parent] = np.inf
        pivot_variance = inner(vectors, parent, parent)
        for node in range(len(columns)):
            if variances[node] == 0:
                project_out(vectors, parent, node, pivot_variance)
    for node in range(len(columns)):
        if variances[node] == 0:
            variances[node] = variance_given(vectors, target, node)
    variances[target] = max(inner(vectors, target, target), NEGLIGIBLE)
    return variances


@reordered_kernel
def variances_without(columns: np.ndarray, target: int, parents: np.ndarray) -> np.ndarray:
    """The target's residual variance with each of its parents left out.

    The entry of the target is its variance on all `parents`; those of non-parents are infinite.
    """
    count = len(parents)
    vectors = gather(columns, parents, target)
    # recipes[i] writes vectors[i] as a combination of the original parents.
    recipes = np.zeros((count + 1, count))
    precisions = np.zeros(count)
    for pivot in range(count):
        recipes[pivot, pivot] = 1.0
        pivot_variance = inner(vectors, pivot, pivot)
        for row in range(pivot + 1, count + 1):
            weight = project_out(vectors, pivot, row, pivot_variance)
            for parent in range(pivot + 1):
                recipes[row, parent] -= weight * recipes[pivot, parent]
        for parent in range(pivot + 1):
            precisions[parent] += recipes[pivot, parent] ** 2 / max(pivot_variance, NEGLIGIBLE)
    variances = np.full(len(columns), np.inf)
    variances[target] = max(inner(vectors, count, count), NEGLIGIBLE)
    for parent in range(count):
        lost = recipes[count, parent] ** 2 / precisions[parent]
        variances[parents[parent]] = variances[target] + lost
    return variances
