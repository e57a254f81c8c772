from itertools import combinations

import networkx as nx
import pytest

from hiddencause.datasets.synthetic import simulate
from hiddencause.metrics.ceiling import true_pag
from hiddencause.metrics.scores import score
from hiddencause.network import Confounder, Network


@pytest.mark.parametrize("number", range(25))
def test_agrees_with_trying_every_separating_set(number):
    truth = simulate("sparse", number, variables=7, rows=2, confounders=2, children=2).truth
    dag = nx.empty_graph(truth.variables, create_using=nx.DiGraph)
    dag.add_edges_from((edge.source, edge.target) for edge in truth.edges)
    dag.add_edges_from((z, c) for z, each in enumerate(truth.confounders) for c in each.children)

    def inseparable(a, b):
        others = set(truth.variables) - {a, b}
        subsets = (set(given) for size in range(6) for given in combinations(others, size))
        return not any(nx.is_d_separator(dag, a, b, given) for given in subsets)

    marks = {}
    for edge in true_pag(truth).edges:
        marks[edge.source, edge.target], _, marks[edge.target, edge.source] = edge.kind
    for a, b in combinations(truth.variables, 2):
        assert ((a, b) in marks) == inseparable(a, b)
    for (near, far), mark in marks.items():
        assert mark == "o" or (mark == "-") == nx.has_path(dag, near, far)
    for middle in truth.variables:
        causes = [b for a, b in marks if a == middle and not nx.has_path(dag, middle, b)]
        for a, b in combinations(causes, 2):
            assert (a, b) in marks or {marks[middle, a], marks[middle, b]} <= set("<>")


@pytest.mark.parametrize("generator", ["related", "tangled", "hidden-hub"])
def test_adjacencies_agree_with_d_separation_on_larger_graphs(generator):
    truth = simulate(generator, 0, rows=2).truth
    dag = nx.empty_graph(truth.variables, create_using=nx.DiGraph)
    dag.add_edges_from((edge.source, edge.target) for edge in truth.edges)
    dag.add_edges_from((z, c) for z, each in enumerate(truth.confounders) for c in each.children)
    dag.add_edges_from((link.source, link.target) for link in truth.cause_links)
    adjacent = {frozenset((edge.source, edge.target)) for edge in true_pag(truth).edges}
    for a, b in combinations(truth.variables, 2):
        given = (nx.ancestors(dag, a) | nx.ancestors(dag, b)) & set(truth.variables) - {a, b}
        assert ({a, b} in adjacent) != nx.is_d_separator(dag, a, b, given)


def test_children_without_other_parents_are_a_clique_of_circles():
    truth = Network(tuple("abcde"), confounders=(Confounder(tuple("abcd")),))
    scores = score(truth, true_pag(truth))
    assert (scores["f1_conf"], scores["f1_possible"]) == (0, 1)


def test_outside_parents_reveal_the_confounder():
    truth = simulate("example", 0).truth
    assert score(truth, true_pag(truth))["f1_net"] == 1
