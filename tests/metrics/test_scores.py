import itertools
import json
import statistics
from dataclasses import replace
from pathlib import Path

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hiddencause.cli import main
from hiddencause.errors import InputError
from hiddencause.metrics.matching import largest_confounded_set
from hiddencause.metrics.names import LOWER_IS_BETTER, METRICS
from hiddencause.metrics.scores import score
from hiddencause.network import KINDS, Confounder, Edge, Network

NAMES = tuple("abcdef")
PERFECT = {metric: 0 if metric in LOWER_IS_BETTER else 1 for metric in METRICS}
SID_CASES = json.loads((Path(__file__).parent / "reference/sid.json").read_text())["cases"]
quickly = settings(max_examples=100, deadline=None, derandomize=True)


def network(edges="", hidden=""):
    """`network("a-->b c<->d", "abc def")` has two edges and two confounders."""
    return Network(
        NAMES,
        tuple(Edge(text[0], text[-1], text[1:-1]) for text in edges.split()),
        tuple(Confounder(tuple(children)) for children in hidden.split()),
    )


def networks(pairs, kinds):
    edge = st.builds(lambda pair, kind: Edge(*pair, kind), st.sampled_from(list(pairs)), kinds)
    children = st.lists(st.sampled_from(NAMES), min_size=2, unique=True).map(tuple)
    confounders = st.lists(st.builds(Confounder, children), max_size=3).map(tuple)
    return st.builds(Network, st.just(NAMES), st.lists(edge, max_size=9).map(tuple), confounders)


dags = networks(itertools.combinations("cafbed", 2), st.just("-->"))
answers = networks(itertools.permutations(NAMES, 2), st.sampled_from(KINDS))


def test_worked_example():
    scores = score(network("d-->e", "abcd"), network("c-->d d---e", "abc"))
    assert list(scores) == list(METRICS)
    assert scores["f1_net"] == pytest.approx(0.7)
    assert scores["f1_conf"] == scores["f1_nodes"] == pytest.approx(6 / 7)
    assert scores["shd"] == 3
    assert scores["precision_net"] == scores["recall_net"] == pytest.approx(0.7)
    assert (scores["precision_conf"], scores["recall_conf"]) == (1, 0.75)
    assert scores["f1_pairs"] == scores["f1_skeleton"] == pytest.approx(2 / 3)


@pytest.mark.parametrize("case", SID_CASES, ids=lambda case: case["name"])
def test_sid_agrees_with_the_r_package(case):
    names = [f"v{index}" for index in range(len(case["truth"]))]
    truth, estimate = (Network.from_matrix(names, np.array(case[k])) for k in ("truth", "estimate"))
    assert score(truth, estimate)["sid"] == case["sid"]


def test_sid_charges_for_a_missed_confounder():
    # Without adjustment, a and b each seem to affect the other and the hidden node.
    assert score(network(hidden="ab"), network())["sid"] == 4


def test_connected_bidirected_edges_are_one_confounder_but_only_their_own_pairs():
    scores = score(network(hidden="abc"), network("a<->b c<->b"))
    assert scores["f1_conf"] == scores["f1_net"] == scores["f1_skeleton"] == 1
    assert scores["f1_pairs"] == pytest.approx(4 / 5)


def test_merging_two_confounders_costs_only_after_matching():
    scores = score(network(hidden="abc def"), network(hidden="abcdef"))
    assert (scores["f1_conf"], scores["f1_nodes"], scores["shd"]) == (0.5, 1, 6)


def test_circle_marks_are_only_possible_confounding():
    scores = score(network(hidden="abc"), network("ao-ob bo->c ao-oc"))
    assert (scores["f1_conf"], scores["f1_pairs"], scores["f1_possible"]) == (0, 0, 1)


@pytest.mark.parametrize(
    ("estimate", "f1_net", "shd"),
    [
        ("ao->b", 1, 0),
        ("a-->b a-->b", 1, 0),
        ("b-->a", 0, 1),
        ("b---a", 0.5, 1),
        ("a---b b---a", 0.5, 1),
        ("bo-oa", 0.5, 1),
        ("a-->b b-->a", 2 / 3, 1),
    ],
)
def test_each_way_to_draw_one_edge(estimate, f1_net, shd):
    scores = score(network("a-->b"), network(estimate))
    assert (scores["f1_net"], scores["shd"]) == (pytest.approx(f1_net), shd)
    assert scores["shd_cpdag"] == 0


def test_shd_cpdag_forgives_only_what_data_cannot_decide():
    assert score(network("a-->b b-->c"), network("c-->b b-->a"))["shd_cpdag"] == 0
    assert score(network("a-->b c-->b"), network("a-->b b-->c"))["shd_cpdag"] == 2


def test_a_missed_confounder_counts_only_its_own_edges_in_shd_cpdag():
    assert score(network("d-->a", "abc"), network("d-->a e-->a"))["shd_cpdag"] == 4
    assert score(network(hidden="abc"), network(hidden="ab"))["shd_cpdag"] == 1


def test_arrows_outside_a_cycle_survive():
    truth = network("a-->b f-->b b-->c b-->d b-->e c-->d d-->e c-->e")
    cyclic = network("a-->b f-->b b-->c b-->d b-->e c-->d d-->e e-->c")
    assert score(truth, cyclic)["shd_cpdag"] == 0


@quickly
@given(answers)
def test_every_network_matches_itself(answer):
    assert score(answer, answer) == PERFECT


@quickly
@given(dags, answers, st.randoms(use_true_random=False))
def test_no_order_matters(truth, answer, random):
    def shuffled(each):
        fields = ("variables", "edges", "confounders")
        parts = {name: getattr(each, name) for name in fields}
        return replace(each, **{k: tuple(random.sample(v, len(v))) for k, v in parts.items()})

    assert score(shuffled(truth), shuffled(answer)) == score(truth, answer)


@quickly
@given(dags, networks(itertools.combinations("bdface", 2), st.just("-->")))
def test_matching_is_the_best_of_all_namings(truth, answer):
    def arcs(each, hidden):
        named = zip(hidden, each.confounders, strict=False)
        observed = {(edge.source, edge.target) for edge in each.edges}
        return observed | {(name, child) for name, cause in named for child in cause.children}

    true = arcs(truth, range(3))
    best = max(
        (arcs(answer, names) for names in itertools.permutations(range(3))),
        key=lambda found: len(found & true),
    )
    scores = score(truth, answer)
    assert scores["shd"] == len({frozenset(arc) for arc in true ^ best})
    total = len(true) + len(best)
    assert scores["f1_net"] == pytest.approx(2 * len(true & best) / total if total else 1)


@quickly
@given(dags, st.permutations(NAMES))
def test_shd_cpdag_is_zero_exactly_for_the_same_colliders(truth, order):
    def colliders(each):
        graph = nx.DiGraph((edge.source, edge.target) for edge in each.edges)
        graph.add_edges_from((z, c) for z, it in enumerate(each.confounders) for c in it.children)
        return {(frozenset((a, c)), b) for a, b, c in nx.dag.v_structures(graph)}

    turned = [Edge(*sorted((edge.source, edge.target), key=order.index)) for edge in truth.edges]
    answer = replace(truth, edges=tuple(turned))
    assert (score(truth, answer)["shd_cpdag"] == 0) == (colliders(truth) == colliders(answer))


def test_a_variable_may_be_left_out_but_not_invented():
    assert score(network("a-->b"), Network(("b", "a"), (Edge("a", "b"),))) == PERFECT
    assert score(Network(()), Network(())) == PERFECT
    with pytest.raises(InputError, match="truth lacks.*'z'"):
        score(network(), Network(("a", "z")))


def test_command(tmp_path, capsys):
    truth, estimate = tmp_path / "truth.json", tmp_path / "estimate.json"
    truth.write_text(json.dumps(network("d-->e", "abcd").to_dict()))
    estimate.write_text(json.dumps(network("c-->d d---e", "abc").to_dict()))
    assert main(["score", str(truth), str(estimate), "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["shd"] == 3
    assert main(["score", str(truth), str(estimate)]) == 0
    assert capsys.readouterr().out.split()[:2] == ["f1_net", "0.700"]
    assert main(["score", str(truth), str(tmp_path / "absent.json")]) == 2
    assert "absent.json" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("slip", "meant"),
    [
        ({"confounder": [{"children": ["a", "b"]}]}, "confounders"),
        ({"edges": [{"source": "a", "target": "b", "type": "<->"}]}, "kind"),
    ],
)
def test_a_misnamed_key_is_not_scored_as_if_it_were_absent(slip, meant):
    with pytest.raises(InputError, match=f"should be '{meant}'"):
        Network.from_dict({"variables": ["a", "b"], "edges": []} | slip)


@settings(max_examples=50, deadline=None, derandomize=True)
@given(dags, answers)
def test_f1_is_the_harmonic_mean_of_precision_and_recall(truth, answer):
    scores = score(truth, answer)
    for kind in ("net", "conf"):
        mean = statistics.harmonic_mean([scores[f"precision_{kind}"], scores[f"recall_{kind}"]])
        assert scores[f"f1_{kind}"] == pytest.approx(mean)


def test_the_largest_confounded_set_counts_joined_pairs():
    assert largest_confounded_set(network("a-->b")) == 0
    assert largest_confounded_set(network("a<->b c<->d")) == 2
    assert largest_confounded_set(network("a<->b b<->c", "de")) == 3


def test_the_command_suggests_hidden_for_a_node_that_the_truth_lacks(tmp_path, capsys):
    truth, estimate = tmp_path / "truth.json", tmp_path / "estimate.txt"
    truth.write_text('{"variables": ["a", "b"], "edges": []}')
    estimate.write_text("H --> a\nH --> b\n")
    assert main(["score", str(truth), str(estimate)]) == 2
    assert "'H'. Name a hidden cause with --hidden" in capsys.readouterr().err
    assert main(["score", str(truth), str(estimate), "--hidden", "H"]) == 0
