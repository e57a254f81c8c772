"""These need the extra `cdt`; .ci/cdt installs it and runs them."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest

from hiddencause.errors import InputError
from hiddencause.methods.registry import METHODS
from hiddencause.metrics.scores import score
from hiddencause.network import Network

cdt = pytest.importorskip("cdt")

BRIEF = {"train_epochs": 5, "test_epochs": 3, "nruns": 1}
TRUTH = np.eye(3, k=1, dtype=bool)


@pytest.fixture
def chain():
    noise = np.random.default_rng(0).uniform(-1, 1, (3, 200))
    middle = noise[0] ** 3 + noise[0] + 0.1 * noise[1]
    return pd.DataFrame({"z": noise[0], "y": middle, "x": middle + 0.5 * noise[2]})


def as_digraph(network):
    graph = nx.DiGraph()
    graph.add_nodes_from(network.variables)
    for edge in network.edges:
        graph.add_edge(edge.source, edge.target)
        if edge.kind == "---":
            graph.add_edge(edge.target, edge.source)
    return graph


def assert_same_shd(truth, estimate):
    theirs = cdt.metrics.SHD(as_digraph(truth), as_digraph(estimate), double_for_anticausal=False)
    assert score(truth, estimate)["shd"] == theirs


@pytest.mark.parametrize("name", [name for name in METHODS if METHODS[name].extra == "cdt"])
def test_each_learner_runs_repeatably_and_our_shd_is_cdts(name, chain):
    settings = BRIEF if name in ("cdt:SAM", "cdt:GNN", "cdt:CGNN") else {}
    estimate, again = (METHODS[name].load()(chain, 0, **settings) for _ in range(2))
    assert estimate.edges
    assert estimate == again
    assert_same_shd(Network.from_matrix(list(chain), TRUTH), estimate)


def test_anm_orients_a_curved_chain(chain):
    assert METHODS["cdt:ANM"].load()(chain, 0) == Network.from_matrix(list(chain), TRUTH)


@pytest.mark.parametrize("seed", range(20))
def test_our_shd_is_cdts_on_random_graphs(random_model, seed):
    truth = random_model(seed, 8)[0]
    arcs = (np.random.default_rng(seed + 100).random((8, 8)) < 0.3) & ~np.eye(8, dtype=bool)
    assert_same_shd(*(Network.from_matrix("abcdefgh", graph) for graph in (truth, arcs)))


def test_an_unknown_setting_is_answered_with_the_learners_own(chain):
    with pytest.raises(InputError, match="train_epochs"):
        METHODS["cdt:SAM"].load()(chain, 0, epochs=3)
