"""Zhang's rules against their definition: a PAG's marks are those of all equivalent MAGs."""

from itertools import combinations

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hiddencause.methods.registry import find_method
from hiddencause.metrics.ceiling import true_pag
from hiddencause.network import Confounder, Edge, Network
from hiddencause.rivals.fci_rules import complete, pag_of
from hiddencause.rivals.marks import CIRCLE, HEAD, TAIL, network_of_marks

seeded = settings(derandomize=True, deadline=None, max_examples=60)
seeds = st.integers(0, 10**6)


def true_marks(graph, observed):
    def separator(a, b):
        given = (nx.ancestors(graph, a) | nx.ancestors(graph, b)) & set(range(observed)) - {a, b}
        return given if nx.is_d_separator(graph, a, b, given) else None

    skeleton = np.zeros((observed, observed), bool)
    for a, b in combinations(range(observed), 2):
        skeleton[a, b] = skeleton[b, a] = separator(a, b) is None
    return pag_of(skeleton, separator)


def independences(covariances, size):
    """For each matrix, which partial correlations vanish, given any set."""
    found = []
    for count in range(2, size + 1):
        for nodes in map(list, combinations(range(size), count)):
            precisions = np.linalg.inv(covariances[:, nodes][:, :, nodes])
            found.append(np.abs(precisions).reshape(len(covariances), -1) < 1e-12)
    return np.hstack(found)


def covariances_of(arrows, pairs):
    """Of linear models with generic weights, whose independences are the m-separations."""
    random, identity = np.random.default_rng(0), np.eye(arrows.shape[-1])
    effects = np.linalg.inv(identity - arrows * random.uniform(0.4, 0.9, identity.shape))
    shared = pairs * random.uniform(0.05, 0.09, identity.shape)
    return effects.mT @ (identity + shared + shared.mT) @ effects


def marks_by_enumeration(graph, skeleton):
    size, dag = len(skeleton), nx.to_numpy_array(graph, sorted(graph))
    ancestor = np.array([[nx.has_path(graph, a, b) for b in range(size)] for a in range(size)])
    true_heads = skeleton & ~ancestor
    unshielded = skeleton[:, :, None] & skeleton[:, None] & np.triu(~skeleton, 1)
    heads, done = np.zeros((1, size, size), bool), np.zeros_like(skeleton)
    for a, b in np.argwhere(np.triu(skeleton)):
        heads = np.stack([heads] * 3)
        heads[:2, :, a, b] = heads[1:, :, b, a] = done[a, b] = done[b, a] = True
        heads = heads.reshape(-1, size, size)
        # Only to save time: equivalent graphs have the same unshielded colliders.
        middle, left, right = np.nonzero(unshielded & done[:, :, None] & done[:, None])
        colliders = true_heads[middle, left] & true_heads[middle, right]
        heads = heads[(heads[:, middle, left] & heads[:, middle, right] == colliders).all(axis=1)]
    arrows = heads.mT & ~heads
    paths = np.linalg.matrix_power(arrows | np.eye(size, dtype=bool), size)
    heads = heads[~(paths & heads).any(axis=(1, 2))]
    theirs = independences(covariances_of(heads.mT & ~heads, heads & heads.mT), size)
    heads = heads[(theirs == independences(covariances_of(dag[None], 0), size)).all(axis=1)]
    return skeleton * np.select([heads.all(axis=0), heads.any(axis=0)], [HEAD, CIRCLE], TAIL)


def random_graph(seed, size, hidden, density):
    random = np.random.default_rng(seed)
    order = random.permutation(size)
    graph = nx.DiGraph(np.triu(random.random((size, size)) < density, 1)[np.ix_(order, order)])
    for cause in range(size, size + hidden):
        graph.add_edges_from(
            (cause, child) for child in random.choice(size, 2, replace=False).tolist()
        )
    return graph


@seeded
@given(seeds, st.integers(4, 6), st.integers(0, 3))
def test_the_rules_are_sound_and_complete(seed, size, hidden):
    graph = random_graph(seed, size, hidden, 0.4)
    marks = true_marks(graph, size)
    assert (marks == marks_by_enumeration(graph, marks != 0)).all()


#: For each rule, arguments of `random_graph` whose PAG needs it.
NEEDING = {
    "rule 1": (2, 7, 2, 0.4),
    "rule 2": (26, 7, 2, 0.4),
    "rule 3": (17, 7, 1, 0.4),
    "rule 4": (2, 7, 2, 0.4),
    "rule 8": (15833, 7, 1, 0.4),
    "rule 9": (5, 7, 1, 0.4),
    "rule 10": (275, 7, 3, 0.4),
}


@pytest.mark.parametrize("arguments", NEEDING.values(), ids=NEEDING)
def test_each_rule_draws_what_enumeration_finds(arguments):
    graph = random_graph(*arguments)
    marks = true_marks(graph, arguments[1])
    assert (marks == marks_by_enumeration(graph, marks != 0)).all()


@seeded
@given(seeds, st.floats(0.1, 0.4))
def test_in_larger_graphs_marks_agree_with_ancestry_in_any_order(seed, density):
    graph = random_graph(seed, 9, 3, density)
    marks = true_marks(graph, 9)
    assert all(nx.has_path(graph, a, b) for a, b in np.argwhere(marks == TAIL))
    assert not any(nx.has_path(graph, a, b) for a, b in np.argwhere(marks == HEAD))
    backwards = nx.relabel_nodes(graph, {node: 8 - node for node in range(9)})
    assert (true_marks(backwards, 9) == marks[::-1, ::-1]).all()


@seeded
@given(seeds)
def test_contradictory_colliders_still_give_a_graph_on_the_same_skeleton(seed):
    random = np.random.default_rng(seed)
    skeleton = np.triu(random.random((9, 9)) < 0.5, 1)
    marks = (skeleton | skeleton.T) * random.choice([CIRCLE, CIRCLE, HEAD], (9, 9))
    completed = complete(marks, lambda a, b: [None, (), range(9)][(a + b) % 3])
    assert (completed[marks == HEAD] == HEAD).all()
    assert len(network_of_marks("abcdefghi", completed).edges) == skeleton.sum()


def test_a_discriminating_path_finds_a_shielded_collider():
    graph = nx.DiGraph([(0, 1), (1, 3), (4, 1), (4, 2), (5, 2), (5, 3)])
    edges = network_of_marks("abcd", true_marks(graph, 4)).edges
    assert {f"{e.source}{e.kind}{e.target}" for e in edges} == {"ao->b", "b<->c", "c<->d", "b-->d"}


@pytest.mark.parametrize("method", ["true PAG", "fci", "gfci", "boss-fci"])
def test_a_confounded_pair_is_not_called_a_direct_effect(method):
    arcs = ["ab", "ad", "ae", "bc", "de"]
    if method == "true PAG":
        confounders = (Confounder(tuple("dfg")), Confounder(tuple("be")))
        answer = true_pag(Network(tuple("abcdefg"), tuple(Edge(*arc) for arc in arcs), confounders))
    else:
        table = pd.DataFrame(
            np.random.default_rng(0).normal(size=(20_000, 9)), None, [*"abcdefgyz"]
        )
        for cause, effect in ["yd", "yf", "yg", "zb", "ze", *arcs]:
            table[effect] += 0.8 * table[cause]
        answer = find_method(method).load()(table[[*"abcdefg"]], 0, alpha=0.001)
    (edge,) = [edge for edge in answer.edges if {edge.source, edge.target} == {"b", "e"}]
    # BOSS can stop in a local optimum, whose colliders give this edge a second head.
    assert edge == Edge("b", "e", "o->") or (method, edge.kind) == ("boss-fci", "<->")
