"""Equivalent graphs, given that hidden causes and exogenous columns cannot become effects."""

from dataclasses import replace

import numpy as np

from hiddencause.learners.equivalence import cpdag, extend
from hiddencause.network import Network


def equivalence_class(dag: np.ndarray, roots: np.ndarray) -> np.ndarray:
    """The CPDAG [cause, effect] in which every edge out of the mask `roots` keeps its arrow."""
    size = len(dag)
    anchored = np.zeros((size + 2, size + 2), bool)
    anchored[:size, :size] = dag
    # Two made-up parents compel every edge out of a node, and nothing else.
    anchored[size:, :size] = roots
    return cpdag(anchored)[:size, :size]


def one_member(network: Network) -> Network:
    """With each edge that has no direction written from source to target as one DAG has it."""
    place = {name: at for at, name in enumerate(network.variables)}
    pdag = np.zeros((len(place), len(place)), bool)
    for edge in network.edges:
        pdag[place[edge.source], place[edge.target]] = True
        pdag[place[edge.target], place[edge.source]] |= edge.kind == "---"
    dag = extend(pdag)
    edges = tuple(
        replace(edge, source=edge.target, target=edge.source, weight=None)
        if edge.kind == "---" and not dag[place[edge.source], place[edge.target]]
        else edge
        for edge in network.edges
    )
    return replace(network, edges=edges)
