"""The order search, against trying every order and every set of parents."""

from functools import cache
from itertools import combinations, permutations

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hiddencause.learners.moments import Moments
from hiddencause.learners.order_search import order_search


def random_table(seed, m, rows, density):
    random = np.random.default_rng(seed)
    weights = random.uniform(0.4, 1.5, (m, m)) * random.choice([-1, 1], (m, m))
    weights *= np.triu(random.random((m, m)) < density, 1)
    values = random.normal(size=(rows, m)) @ np.linalg.inv(np.eye(m) - weights)
    shuffle = random.permutation(m)
    return values[:, shuffle], weights[np.ix_(shuffle, shuffle)] != 0


def family_bic(values, node, parents):
    design = np.c_[np.ones(len(values)), values[:, list(parents)]]
    residual = values[:, node] - design @ np.linalg.lstsq(design, values[:, node])[0]
    return (len(values) * np.log(residual.var()) + len(parents) * np.log(len(values))) / 2


def bic(values, dag):
    return sum(family_bic(values, node, np.flatnonzero(dag[:, node])) for node in range(len(dag)))


def least_bic(values):
    @cache
    def best(node, allowed):
        smaller = combinations(allowed, len(allowed) - 1) if allowed else ()
        return min([family_bic(values, node, allowed), *(best(node, each) for each in smaller)])

    return min(
        sum(best(node, tuple(sorted(order[:place]))) for place, node in enumerate(order))
        for order in permutations(range(values.shape[1]))
    )


@pytest.mark.parametrize("m", [2, 3, 4, 5, 6])
def test_with_many_restarts_it_finds_the_least_bic(m):
    tables = [random_table(seed, m, 500, 0.5)[0] for seed in range(20)]
    excess = np.array([bic(x, order_search(Moments.of(x), 0, 200)) - least_bic(x) for x in tables])
    assert (excess > -1e-6).all()
    assert (excess < 0.01).mean() >= 0.95


@pytest.mark.parametrize("seed", range(4))
def test_on_a_larger_graph_it_is_within_two_edges_of_the_truths_bic(seed):
    values, truth = random_table(seed, 25, 2000, 0.15)
    assert bic(values, order_search(Moments.of(values))) <= bic(values, truth) + np.log(2000)


@settings(max_examples=40, deadline=None, derandomize=True)
@given(seed=st.integers(0, 10**6), m=st.integers(1, 12), rows=st.integers(8, 300))
def test_it_gives_one_dag_in_any_units_and_no_edge_of_it_is_idle(seed, m, rows):
    values, _ = random_table(seed, m, rows, 0.3)
    dag = order_search(Moments.of(values), seed)
    assert nx.is_directed_acyclic_graph(nx.DiGraph(dag))
    units = 10 ** np.random.default_rng(seed).uniform(-8, 8, m)
    assert (order_search(Moments.of(values * units), seed) == dag).all()
    for cause, effect in np.argwhere(dag):
        parents = set(np.flatnonzero(dag[:, effect]))
        kept = family_bic(values, effect, parents)
        assert kept < family_bic(values, effect, parents - {cause}) + 0.01
