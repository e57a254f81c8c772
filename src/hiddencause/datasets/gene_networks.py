"""Tables drawn from Gaussian networks that were fitted to gene data, each with a root hidden.

The networks are those of Scutari's bnlearn repository, in the JSON form of pgmpy 1.0.0.
"""

import json
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd

from hiddencause.datasets.dataset import Dataset, random_source
from hiddencause.datasets.download import GENE_NETWORKS
from hiddencause.network import Edge, Network

FEWEST_CHILDREN = 5


def gene_network_tasks(number: int = 0, rows: int = 1000) -> list[Dataset]:
    """For each root with 5 or more children, a table without it. Each `number` has other rows."""
    tasks = []
    for file in GENE_NETWORKS.fetch_all():
        network = json.loads(file.read_bytes())
        graph = nx.DiGraph(network["arcs"])
        graph.add_nodes_from(network["nodes"])
        for root in graph:
            if not graph.in_degree(root) and graph.out_degree(root) >= FEWEST_CHILDREN:
                whole = _simulate(f"{file.stem}-{root}-{number}", graph, network["cpds"], rows)
                tasks.append(whole.hiding([root]))
    return tasks


def _simulate(name: str, graph: nx.DiGraph, equations: dict[str, Any], rows: int) -> Dataset:
    random, columns = random_source(name), {}
    for node in nx.topological_sort(graph):
        weights, (variance,) = equations[node]["coefficients"], equations[node]["variance"]
        columns[node] = np.sqrt(variance) * random.standard_normal(rows)
        for parent in graph.predecessors(node):
            columns[node] += weights[parent][0] * columns[parent]
    # The order of simulation would betray the causal order.
    names = sorted(columns)
    truth = Network(tuple(names), tuple(Edge(*arc) for arc in graph.edges))
    return Dataset(name, pd.DataFrame(columns, columns=names), truth)
