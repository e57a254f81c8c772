"""The search and the undecided directions, against trying every graph."""

import itertools
from functools import cache

import networkx as nx
import numpy as np

import hiddencause
from hiddencause.cdhc.answer import find_confounders
from hiddencause.cdhc.variant import Variant

EQUATION_5 = Variant(
    name_children=False, approximate=False, blocks=False, checks=False, errors=False
)


@cache
def all_dags(m):
    pairs = np.triu_indices(m, 1)
    forward = np.zeros((2 ** len(pairs[0]), m, m), bool)
    forward[:, *pairs] = list(itertools.product([False, True], repeat=len(pairs[0])))
    orders = map(list, itertools.permutations(range(m)))
    return np.unique(np.vstack([forward[:, order][:, :, order] for order in orders]), axis=0)


def parents_in(network):
    """A mask [node, regressor] of the graph as it was fitted; names are numbers."""
    m = len(network.variables)
    parents = np.zeros((m, m + max(1, len(network.confounders))), bool)
    for edge in network.edges:
        parents[int(edge.target), int(edge.source)] = True
    for hidden, confounder in enumerate(network.confounders, start=m):
        parents[list(map(int, [*confounder.children, *confounder.minor_loadings])), hidden] = True
    return parents


def prices(graphs, rows):
    return np.log(rows) / 2 * graphs.sum(axis=(1, 2)) + Variant.margin * graphs[:, :, -1].any(
        axis=1
    )


def misfits(graphs, correlation, rows, steps=150):
    """Textbook EM, for a stack of graphs [node, regressor] with one hidden regressor."""
    m, free = len(correlation), graphs.astype(float)
    weights, noise = np.zeros(graphs.shape), np.full(graphs.shape[:2], 0.5)
    weights[:, :, m] = free[:, :, m] * np.linalg.eigh(correlation)[1][:, -1]
    joint = np.zeros((len(graphs), m + 1, m + 1))
    joint[:, :m, :m] = correlation
    for _ in range(steps):
        mixing = np.linalg.inv(np.eye(m) - weights[:, :, :m])
        shared = mixing @ weights[:, :, m:]
        precision = np.linalg.inv(mixing * noise[:, None] @ mixing.mT + shared @ shared.mT)
        reading = precision @ shared
        joint[:, :m, m] = joint[:, m, :m] = (correlation @ reading)[:, :, 0]
        joint[:, m:, m:] = 1 + reading.mT @ (correlation @ reading - shared)
        among = joint[:, None] * free[..., None] * free[:, :, None]
        among += np.eye(m + 1) * (1 - free[..., None])
        weights = np.linalg.solve(among, (joint[:, :m] * free)[..., None])[..., 0]
        noise = 1 - (weights * joint[:, :m]).sum(axis=2)
    return rows / 2 * ((precision * correlation).sum(axis=(1, 2)) - np.linalg.slogdet(precision)[1])


def random_truth(m, children, edges, random):
    weights = np.zeros((m, m + 1))
    weights[tuple(random.permutation(np.argwhere(np.tri(m, k=-1)))[:edges].T)] = 1
    weights[random.permutation(m)[:children], m] = 1
    return weights * random.uniform(0.6, 1.3, weights.shape) * random.choice([-1, 1], weights.shape)


def excess_length(table):
    """Nats by which the search's graph is longer than the best with at most one confounder."""
    rows, m = table.shape
    correlation = table.corr().to_numpy()
    found = parents_in(find_confounders(table, 0, EQUATION_5))[None]
    length = (misfits(found, correlation, rows, 2000) + prices(found, rows))[0]

    dags = all_dags(m)
    sets = [each for each in itertools.product([0, 1], repeat=m) if sum(each) not in (1, 2)]
    graphs = np.vstack([np.dstack([dags, np.tile(each, (len(dags), 1))]) for each in sets]) != 0
    # No graph fits better than the sample's own correlations, which rules out the dearer ones.
    saturated = rows / 2 * (np.linalg.slogdet(correlation)[1] + m)
    graphs = graphs[saturated + prices(graphs, rows) < length + 0.01]
    return length - (misfits(graphs, correlation, rows) + prices(graphs, rows)).min()


def test_the_search_nearly_always_finds_the_shortest_graph_on_four_nodes(linear):
    excess = []
    for seed, (children, edges) in itertools.product(range(3), [(4, 0), (4, 1), (0, 3), (3, 1)]):
        random = np.random.default_rng(seed)
        table, _ = linear.draw(random_truth(4, children, edges, random), 1000, random)
        excess.append(excess_length(table))
    # The search takes only steps that save a nat, and may stop one edge short of the best.
    assert np.count_nonzero(np.array(excess) > 1) <= 1
    assert max(excess) < np.log(1000) / 2


def colliders(parents):
    m, adjacent = len(parents), np.zeros((parents.shape[1],) * 2, bool)
    adjacent[:m] = parents
    return {
        (one, node, other)
        for node in range(m)
        for one, other in itertools.combinations(np.flatnonzero(parents[node]), 2)
        if not adjacent[one, other] and not adjacent[other, one]
    }


def test_an_edge_is_undirected_just_if_an_equivalent_graph_reverses_it(linear, monkeypatch):
    """Graphs are equivalent if they share adjacencies and colliders (Verma and Pearl 1990)."""
    # Arrows that other samples would turn are withdrawn in a later step.
    monkeypatch.setattr("hiddencause.cdhc.answer.with_clear_arrows", lambda network, *_: network)
    kinds_among_children = set()
    for seed in range(15):
        random, m = np.random.default_rng(seed), 9
        table, _ = linear.draw(random_truth(m, 6, 5, random), 2000, random)
        network = hiddencause.discover(table).network
        fitted, reversible = parents_in(network), set()
        pattern = colliders(fitted)
        edges = [(int(edge.source), int(edge.target)) for edge in network.edges]
        for turns in itertools.product([False, True], repeat=len(edges)):
            turned, other = list(itertools.compress(edges, turns)), fitted.copy()
            for cause, effect in turned:
                other[effect, cause], other[cause, effect] = False, True
            if colliders(other) == pattern and nx.is_directed_acyclic_graph(
                nx.DiGraph(other[:, :m])
            ):
                reversible.update(turned)
        for pair, edge in zip(edges, network.edges, strict=True):
            assert edge.kind == ("---" if pair in reversible else "-->"), (seed, edge)
            if fitted[list(pair), m].all():
                kinds_among_children.add(edge.kind)
    assert kinds_among_children == {"---", "-->"}
