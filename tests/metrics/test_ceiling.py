import pytest
from causallearn.graph.Dag import Dag
from causallearn.graph.GraphNode import GraphNode
from causallearn.utils.DAG2PAG import dag2pag

from hiddencause.datasets.synthetic import simulate
from hiddencause.metrics.ceiling import true_pag
from hiddencause.metrics.scores import score
from hiddencause.network import Confounder, Network
from hiddencause.rivals.marks import network_of_marks


def edge_set(network):
    symmetric = ("o-o", "<->")
    return {
        (edge.kind, *(sorted if edge.kind in symmetric else list)((edge.source, edge.target)))
        for edge in network.edges
    }


@pytest.mark.parametrize("number", range(25))
def test_agrees_with_trying_every_separating_set(number):
    truth = simulate("sparse", number, variables=7, rows=2, confounders=2, children=2).truth
    nodes = {name: GraphNode(name) for name in (*truth.variables, "Z0", "Z1")}
    dag = Dag(list(nodes.values()))
    for edge in truth.edges:
        dag.add_directed_edge(nodes[edge.source], nodes[edge.target])
    for index, confounder in enumerate(truth.confounders):
        for child in confounder.children:
            dag.add_directed_edge(nodes[f"Z{index}"], nodes[child])
    theirs = dag2pag(dag, [nodes["Z0"], nodes["Z1"]])
    expected = network_of_marks([node.get_name() for node in theirs.nodes], theirs.graph)
    assert edge_set(true_pag(truth)) == edge_set(expected)


def test_children_without_other_parents_are_a_clique_of_circles():
    truth = Network(tuple("abcde"), confounders=(Confounder(tuple("abcd")),))
    scores = score(truth, true_pag(truth))
    assert (scores["f1_conf"], scores["f1_possible"]) == (0, 1)


def test_outside_parents_reveal_the_confounder():
    truth = simulate("example", 0).truth
    assert score(truth, true_pag(truth))["f1_net"] == 1
