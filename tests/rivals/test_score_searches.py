from itertools import combinations, permutations

import networkx as nx
import numpy as np
import pytest
from causallearn.search.ScoreBased.GES import ges as causal_learn_ges
from hypothesis import given, settings
from hypothesis import strategies as st

from hiddencause.datasets.synthetic import simulate
from hiddencause.learners.boss import boss
from hiddencause.learners.equivalence import cpdag, extend
from hiddencause.learners.exact_search import exact_search
from hiddencause.learners.ges import ges
from hiddencause.learners.ggsl import ggsl
from hiddencause.learners.least_squares import bic, unit_columns, variances_with, variances_without
from hiddencause.learners.moments import Moments

seeded = settings(derandomize=True, deadline=None, max_examples=25)
seeds = st.integers(0, 10**6)


def variance(values, node, parents):
    standard = (values - values.mean(axis=0)) / values.std(axis=0)
    design = standard[:, list(parents)]
    return np.var(standard[:, node] - design @ np.linalg.lstsq(design, standard[:, node])[0])


def test_variances_match_least_squares_where_the_covariance_would_round_them_away():
    values = np.random.default_rng(0).normal(size=(300, 5))
    values[:, 0] = values[:, 1] + values[:, 2] + 1e-8 * (values[:, 0] + values[:, 3])
    columns = unit_columns(Moments.of(values))
    added = variances_with(columns, 0, np.array([1, 2]))
    dropped = variances_without(columns, 0, np.array([1, 2, 3]))
    found = [added[0], added[3], added[4], dropped[1], dropped[3]]
    expected = [variance(values, 0, z) for z in ([1, 2], [1, 2, 3], [1, 2, 4], [2, 3], [1, 2])]
    np.testing.assert_allclose(found, expected, rtol=1e-5)


@seeded
@given(seeds, st.integers(3, 9), st.floats(0.2, 0.7))
def test_ges_reaches_causal_learns_score(random_model, seed, size, density):
    _, values = random_model(seed, size, density)
    moments = Moments.of(values)
    theirs = extend(causal_learn_ges(values)["G"].graph == -1)
    assert bic(moments, ges(moments)) <= bic(moments, theirs) + 1e-6


@pytest.mark.slow
def test_ges_ends_on_a_clique_with_millions_of_subsets():
    covariance = np.full((22, 22), 0.5) + 0.5 * np.eye(22)
    dag = ges(Moments(np.linalg.cholesky(covariance).T, 10**6))
    assert dag.sum() == 22 * 21 // 2


@settings(seeded, max_examples=10)
@given(seeds)
def test_exact_search_matches_the_best_of_all_orders(random_model, seed):
    _, values = random_model(seed, 5, 0.6, rows=60)
    costs = {
        (node, parents): 60 * np.log(2 * np.pi * np.e * variance(values, node, parents))
        + np.log(60) * len(parents)
        for node in range(5)
        for count in range(5)
        for parents in combinations(set(range(5)) - {node}, count)
    }
    least = min(
        sum(
            min(cost for (z, given), cost in costs.items() if z == node and before >= set(given))
            for node, before in ((node, set(order[:place])) for place, node in enumerate(order))
        )
        for order in permutations(range(5))
    )
    moments = Moments.of(values)
    assert bic(moments, exact_search(unit_columns(moments), 60)) == pytest.approx(least)


@pytest.mark.parametrize("learner", [ges, boss, ggsl])
def test_the_true_class_is_found_from_its_exact_covariance(learner):
    # The hub has 14 neighbours, so GGSL's large local searches run too.
    edges = [(0, 2), (1, 2), (2, 3), (3, 4), (17, 4), *((2, child) for child in range(5, 16))]
    dag = nx.to_numpy_array(nx.DiGraph([*edges, (16, 17)]), range(18)) > 0
    weights = dag * np.random.default_rng(0).uniform(0.5, 1, dag.shape)
    moments = Moments(np.linalg.inv(np.eye(18) - weights), 10_000)
    assert (cpdag(learner(moments)) == cpdag(dag)).all()


@pytest.mark.parametrize(("name", "gap"), [("sparse-m10-2", -25), ("sparse-m50-1", -56)])
def test_boss_gains_as_much_on_ges_as_tetrads_boss(originals, name, gap):
    moments = originals[name].moments
    assert bic(moments, boss(moments)) - bic(moments, ges(moments)) == pytest.approx(gap, abs=1)


@pytest.mark.parametrize("learner", [ges, boss, ggsl])
@seeded
@given(seed=seeds, size=st.integers(2, 14), rows=st.sampled_from([20, 500]))
def test_answers_are_acyclic_and_free_of_units(random_model, learner, seed, size, rows):
    _, values = random_model(seed, size, rows=rows)
    dag = learner(Moments.of(values))
    assert nx.is_directed_acyclic_graph(nx.DiGraph(dag))
    rescaled = values * np.logspace(-6, 6, size)
    assert (cpdag(learner(Moments.of(rescaled))) == cpdag(dag)).all()


def test_ges_keeps_most_true_edges_of_a_nearly_singular_table():
    dataset = simulate("dense", 0)
    names = list(dataset.table)
    dag = ges(Moments.of(dataset.table.to_numpy()))
    joined = dag | dag.T
    kept = [joined[names.index(e.source), names.index(e.target)] for e in dataset.truth.edges]
    assert np.mean(kept) > 0.8
