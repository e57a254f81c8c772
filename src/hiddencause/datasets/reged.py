"""REGED (Guyon et al. 2008): gene levels resimulated from a network learned on microarrays."""

from dataclasses import replace

import networkx as nx
import pandas as pd
from scipy.io import loadmat

from hiddencause.datasets.dataset import Dataset, random_source
from hiddencause.datasets.download import REGED
from hiddencause.network import Network

#: The binary diagnosis. The other columns, g1 to g999, are genes.
DIAGNOSIS = "g0"
FEWEST_CHILDREN = 5


def whole_reged() -> Dataset:
    """All 500 rows and 1,000 columns with the true graph. `Dataset.hiding` makes a task of it."""
    arcs = loadmat(REGED.fetch("GS.mat"))["DAG"].toarray() != 0
    values = loadmat(REGED.fetch("data_obs.mat"))["data_obs"].astype(float)
    names = [f"g{column}" for column in range(len(arcs))]
    return Dataset("reged", pd.DataFrame(values, columns=names), Network.from_matrix(names, arcs))


def reged_tasks() -> list[Dataset]:
    """One task for each node with 5 or more children, smallest first."""
    return hub_tasks(whole_reged())


def hub_tasks(whole: Dataset) -> list[Dataset]:
    """Hide each hub in turn; observe its children and as many other genes."""
    graph = nx.DiGraph()
    graph.add_nodes_from(whole.truth.variables)
    graph.add_edges_from((edge.source, edge.target) for edge in whole.truth.edges)
    tasks = []
    for hub in sorted(graph, key=graph.out_degree):
        if graph.out_degree(hub) >= FEWEST_CHILDREN:
            name = f"{whole.name}-{hub}"
            random = random_source(name)
            offered = random.permutation(whole.truth.variables).tolist()
            keep = [*graph.successors(hub), *_bystanders(graph, hub, offered)]
            task = whole.hiding([hub], keep=random.permutation(keep).tolist())
            tasks.append(replace(task, name=name))
    return tasks


def _bystanders(graph: nx.DiGraph, hub: str, offered: list[str]) -> list[str]:
    """The first genes outside the hub's Markov boundary that share no parent with a kept one."""
    children = set(graph.successors(hub))
    used_parents = {parent for child in children for parent in graph.predecessors(child)}
    excluded = {DIAGNOSIS, *graph.predecessors(hub), *children, *used_parents}
    chosen: list[str] = []
    for gene in offered:
        if gene not in excluded and used_parents.isdisjoint(graph.predecessors(gene)):
            chosen.append(gene)
            used_parents.update(graph.predecessors(gene))
            if len(chosen) == len(children):
                break
    return chosen
