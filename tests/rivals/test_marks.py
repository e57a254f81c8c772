"""causal-learn's results, as a user's method would hand them to the suite."""

import json

import numpy as np
import pytest
from causallearn.graph.Edge import Edge as Link
from causallearn.graph.Endpoint import Endpoint
from causallearn.graph.GeneralGraph import GeneralGraph
from causallearn.graph.GraphNode import GraphNode
from causallearn.graph.NodeType import NodeType
from causallearn.search.HiddenCausal.GIN.GIN import GIN
from causallearn.search.HiddenCausal.RLCD import RLCD

from hiddencause.suite.execution.worker import InvalidAnswer, to_json

ENDS = {"-": Endpoint.TAIL, "o": Endpoint.CIRCLE, "<": Endpoint.ARROW, ">": Endpoint.ARROW}


def read(answer):
    content = json.loads(to_json(answer))
    edges = {edge["source"] + edge["kind"] + edge["target"] for edge in content["edges"]}
    return edges, sorted(sorted(each["children"]) for each in content["confounders"])


def graph_of(text):
    """Capital letters are latent."""
    nodes = {name: GraphNode(name) for name in "LabcMd"}
    for name in "LM":
        nodes[name].set_node_type(NodeType.LATENT)
    graph = GeneralGraph(list(nodes.values()))
    for a, near, _, far, b in text.split():
        graph.add_edge(Link(nodes[a], nodes[b], ENDS[near], ENDS[far]))
    return graph


@pytest.mark.parametrize(
    ("text", "edges", "confounders"),
    [
        ("a--ob d--oc", {"a---b", "d---c"}, []),
        ("b-->a a<->b", {"b-->a", "b<->a"}, []),
        ("L-->a L---b c-->L L-->M M-->d c-->d", {"c-->d"}, [["a", "b"]]),
    ],
)
def test_unusual_marks_and_latent_nodes_are_read(text, edges, confounders):
    assert read(graph_of(text)) == (edges, confounders)


def test_half_an_edge_is_refused():
    graph = graph_of("")
    graph.graph[2, 1] = 1
    with pytest.raises(InvalidAnswer, match="between a and b"):
        to_json(graph)


def test_the_results_of_gin_and_rlcd_are_read_as_they_come(monkeypatch):
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")
    random = np.random.default_rng(0)
    cause = random.uniform(-1, 1, (500, 1))
    values = cause * [1, -1.5, 1, 2, 1.2] + random.uniform(-1, 1, (500, 5))
    assert read(RLCD(values)) == (set(), [["X1", "X2", "X3", "X4", "X5"]])
    graph, order = GIN(values[:200], "hsic")
    clusters = [[f"X{node + 1}" for node in sorted(cluster)] for cluster in order]
    assert clusters
    assert read((graph, order)) == (set(), sorted(clusters))
