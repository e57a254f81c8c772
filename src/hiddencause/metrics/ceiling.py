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
    families = {node: {node, *dag.pred[node]} for node in dag}
    heads = {node: {node, *dag.succ[node]} for node in dag}
    hidden = set(range(observed, len(dag)))

    def separator(a: int, b: int) -> set[int]:
        # If any set of observed variables separates two nodes, their observed ancestors do.
        return (lineages[a] | lineages[b]) - hidden - {a, b}

    def inseparable(a: int, b: int) -> bool:
        """Whether a path through hidden nodes alone joins them in their ancestors' moral graph."""
        ancestors, reached, waiting = lineages[a] | lineages[b], {a}, [a]
        while waiting:
            for head in heads[waiting.pop()] & ancestors:
                if b in families[head]:
                    return True
                waiting += (families[head] & hidden) - reached
                reached.update(waiting)
        return False

    skeleton = np.zeros((observed, observed), dtype=bool)
    for a, b in combinations(range(observed), 2):
        skeleton[a, b] = inseparable(a, b)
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
