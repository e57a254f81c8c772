"""The true PAG: what FCI and its relatives would answer if every test came out right."""

from collections.abc import Mapping
from itertools import combinations

import networkx as nx
import numpy as np
import pandas as pd

from hiddencause.metrics.scores import score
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


def ceiling_scores(scores: pd.DataFrame, truths: Mapping[str, Network]) -> pd.DataFrame:
    """A row for each data set of `scores`, as if the true PAG were a method."""
    datasets = scores.drop_duplicates("dataset")[["dataset", "confounders"]]
    rows = [score(truths[name], true_pag(truths[name])) for name in datasets["dataset"]]
    return datasets.join(pd.DataFrame(rows, datasets.index)).assign(method=TRUE_PAG, status="ok")


def _numbered_dag(truth: Network) -> nx.DiGraph:
    """The observed variables by position, then the confounders."""
    number = {name: place for place, name in enumerate(truth.variables)}
    dag = nx.empty_graph(len(number), create_using=nx.DiGraph)
    dag.add_edges_from((number[edge.source], number[edge.target]) for edge in truth.edges)
    for hidden, confounder in enumerate(truth.confounders, start=len(number)):
        dag.add_edges_from((hidden, number[child]) for child in confounder.children)
    return dag
