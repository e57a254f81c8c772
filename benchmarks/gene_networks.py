"""Tables from the Gaussian networks of the bnlearn repository, which were fitted to gene data.

ECOLI70, ARTH150, MAGIC-NIAB and MAGIC-IRRI (Scutari, bnlearn.com/bnrepository) are read in the
JSON form that pgmpy 1.0.0 ships in `pgmpy/utils/example_models`.
"""

import json
from dataclasses import replace
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd

from hiddencause.datasets.dataset import Dataset, random_source
from hiddencause.network import Edge, Network

NETWORKS = ("ecoli70", "arth150", "magic-niab", "magic-irri")
FEWEST_CHILDREN = 5


def hidden_roots(folder, number, rows=1000):
    """For each root with enough children, a fresh table without it."""
    for name in NETWORKS:
        network = json.loads(Path(folder, f"{name}.json").read_text())
        graph = nx.DiGraph(network["arcs"])
        graph.add_nodes_from(network["nodes"])
        for root in graph:
            if not graph.in_degree(root) and graph.out_degree(root) >= FEWEST_CHILDREN:
                whole = _simulate(f"{name}-{root}-{number}", graph, network["cpds"], rows)
                yield replace(whole.hiding([root]), name=whole.name)


def _simulate(name, graph, equations, rows):
    random, columns = random_source(name), {}
    for node in nx.topological_sort(graph):
        weights, (variance,) = equations[node]["coefficients"], equations[node]["variance"]
        columns[node] = np.sqrt(variance) * random.standard_normal(rows)
        for parent in graph.predecessors(node):
            columns[node] += weights[parent][0] * columns[parent]
    truth = Network(tuple(columns), tuple(Edge(*arc) for arc in graph.edges))
    return Dataset(name, pd.DataFrame(columns), truth)
