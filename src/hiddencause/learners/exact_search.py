"""The DAG of least BIC on a few variables, by dynamic programming (Silander and Myllymäki 2006).

Sets of variables are bit masks.
"""

import numpy as np

from hiddencause.learners.least_squares import NEGLIGIBLE, inner, project_out
from hiddencause.numerics.compiled import kernel

#: Keeps rounding from choosing among equivalent DAGs.
_TIE = 1e-9


@kernel
def exact_search(columns: np.ndarray, rows: int) -> np.ndarray:
    size = len(columns)
    costs, parents = _best_parents(columns, rows)
    totals, sinks = np.zeros(1 << size), np.zeros(1 << size, np.int64)
    for subset in range(1, 1 << size):
        totals[subset] = np.inf
        for node in range(size - 1, -1, -1):
            rest = subset & ~(1 << node)
            if rest != subset and totals[rest] + costs[rest, node] < totals[subset] - _TIE:
                totals[subset], sinks[subset] = totals[rest] + costs[rest, node], node
    dag = np.zeros((size, size), np.bool_)
    subset = (1 << size) - 1
    while subset:
        sink = sinks[subset]
        subset ^= 1 << sink
        for node in range(size):
            dag[node, sink] = parents[subset, sink] >> node & 1
    return dag


@kernel
def _best_parents(columns: np.ndarray, rows: int) -> tuple[np.ndarray, np.ndarray]:
    """For each subset and each node outside it, the least BIC / n and the parents that give it."""
    size, length = columns.shape
    costs, parents = np.zeros((1 << size, size)), np.zeros((1 << size, size), np.int64)
    # residuals[k] is given the k highest members of the subset, which the previous subset shares.
    residuals = np.empty((size + 1, size, length))
    members = np.empty(size, np.int64)
    edge_cost = np.log(rows) / rows
    for subset in range(1, 1 << size):
        count = 0
        for node in range(size):
            members[count] = node
            count += subset >> node & 1
        source, vectors = residuals[count - 1] if count > 1 else columns, residuals[count]
        for node in range(size):
            for axis in range(length):
                vectors[node, axis] = source[node, axis]
        pivot_variance = inner(vectors, members[0], members[0])
        for node in range(size):
            if subset >> node & 1:
                continue
            project_out(vectors, members[0], node, pivot_variance)
            variance = max(inner(vectors, node, node), NEGLIGIBLE)
            cost, chosen = np.log(variance) + count * edge_cost, subset
            for member in range(count):
                smaller = subset ^ (1 << members[member])
                if costs[smaller, node] <= cost:
                    cost, chosen = costs[smaller, node], parents[smaller, node]
            costs[subset, node], parents[subset, node] = cost, chosen
    return costs, parents
