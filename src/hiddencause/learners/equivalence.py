"""Between a DAG and its Markov equivalence class.

Graphs are boolean matrices indexed [cause, effect]; an undirected edge is both arcs.
"""

import numpy as np

from hiddencause.numerics.compiled import kernel


def cpdag(dag: np.ndarray) -> np.ndarray:
    """The class of `dag`: an edge stays directed only if every member directs it that way."""
    dag = np.ascontiguousarray(dag, dtype=bool)
    return _free_reversible_edges(dag, causal_order(dag))


def extend(pdag: np.ndarray) -> np.ndarray:
    """A DAG with the skeleton, arrows and unshielded colliders of `pdag`.

    Where there is none, the result is still a DAG on that skeleton; see `causal_order`.
    """
    position = np.argsort(causal_order(pdag))
    return np.logical_or(pdag, pdag.T) & (position[:, None] < position)


def causal_order(pdag: np.ndarray) -> np.ndarray:
    """The nodes, causes first, by removing sinks (Dor and Tarsi 1992).

    If no node can be a sink without a new collider or a reversed arrow, the one with the fewest
    outgoing arrows is taken. Ties go to the later column.
    """
    return _remove_sinks(np.ascontiguousarray(pdag, dtype=bool))


@kernel
def _remove_sinks(pdag: np.ndarray) -> np.ndarray:
    size = len(pdag)
    left = np.ones(size, np.bool_)
    outgoing = np.zeros(size, np.int64)
    for cause in range(size):
        for effect in range(size):
            outgoing[cause] += pdag[cause, effect] and not pdag[effect, cause]
    order = np.empty(size, np.int64)
    for place in range(size - 1, -1, -1):
        sink = -1
        for node in range(size - 1, -1, -1):
            if not left[node]:
                continue
            if outgoing[node] == 0 and _makes_no_collider(pdag, left, node):
                sink = node
                break
            if sink < 0 or outgoing[node] < outgoing[sink]:
                sink = node
        order[place] = sink
        left[sink] = False
        for node in range(size):
            outgoing[node] -= pdag[node, sink] and not pdag[sink, node]
    return order


@kernel
def _makes_no_collider(pdag: np.ndarray, left: np.ndarray, sink: int) -> bool:
    for neighbour in range(len(pdag)):
        if left[neighbour] and pdag[sink, neighbour]:
            for other in range(len(pdag)):
                joined = other == neighbour or pdag[other, neighbour] or pdag[neighbour, other]
                if left[other] and pdag[other, sink] and not joined:
                    return False
    return True


@kernel
def _free_reversible_edges(dag: np.ndarray, order: np.ndarray) -> np.ndarray:
    """Chickering's (1995) labelling, which settles all edges into a node from its last parent."""
    size = len(dag)
    pdag = dag.copy()
    for place in range(size):
        node = order[place]
        earlier = place - 1
        while earlier >= 0 and not dag[order[earlier], node]:
            earlier -= 1
        if earlier < 0:
            continue
        last = order[earlier]
        all_compelled = False
        for other in range(size):
            if dag[other, node]:
                all_compelled |= other != last and not dag[other, last]
            else:
                all_compelled |= pdag[other, last] and not pdag[last, other]
        if not all_compelled:
            for other in range(size):
                if dag[other, node] and (other == last or pdag[last, other]):
                    pdag[node, other] = True
    return pdag
