"""The true PAG: what FCI and its relatives would answer if every test came out right."""

from itertools import combinations

import networkx as nx
import numpy as np

from hiddencause.network import Network
from hiddencause.rivals.fci_rules import pag_of
from hiddencause.rivals.marks import network_of_marks

TRUE_PAG = "true PAG"


def true_pag(truth: Network) -> Network:
    """The partial ancestral graph of a DAG with confounders, over its observed variables."""
    observed = len(truth.variables)
    dag = _numbered_dag(truth)
    lineages = [nx.ancestors(dag, node) | {node} for node in range(observed)]

    def separator(a: int, b: int) -> set[int]:
        # If any set of observed variables separates two nodes, their observed ancestors do.
        return {node for node in lineages[a] | lineages[b] if node < observed} - {a, b}

    skeleton = np.zeros((observed, observed), dtype=bool)
    for a, b in combinations(range(observed), 2):
        related = not lineages[a].isdisjoint(lineages[b])
        skeleton[a, b] = related and not nx.is_d_separator(dag, {a}, {b}, separator(a, b))
    return network_of_marks(truth.variables, pag_of(skeleton | skeleton.T, separator))


def _numbered_dag(truth: Network) -> nx.DiGraph:
    """The observed variables by position, then the confounders."""
    number = {name: place for place, name in enumerate(truth.variables)}
    dag = nx.empty_graph(len(number), create_using=nx.DiGraph)
    dag.add_edges_from((number[edge.source], number[edge.target]) for edge in truth.edges)
    for hidden, confounder in enumerate(truth.confounders, start=len(number)):
        dag.add_edges_from((hidden, number[child]) for child in confounder.children)
    first = len(number)
    dag.add_edges_from((first + link.source, first + link.target) for link in truth.cause_links)
    if not truth.cause_links and truth.cause_correlations:
        # Causes that correlate without a link have a hidden cause of their own.
        for pair in np.argwhere(np.triu(truth.cause_correlations, 1)).tolist():
            dag.add_edges_from([(first + len(dag), first + cause) for cause in pair])
    return dag
