"""Prior knowledge, categorical columns and a user's own hypothesis, inside the search."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hiddencause.cdhc.answer import find_confounders
from hiddencause.cdhc.variant import Variant
from hiddencause.datasets.synthetic import simulate
from hiddencause.errors import InputError
from hiddencause.knowledge import Knowledge


def answer(table, causes=None, **known):
    return find_confounders(table, 0, Variant(), knowledge=Knowledge.of(**known), causes=causes)


def marks(network):
    return {(edge.source, edge.kind, edge.target) for edge in network.edges}


def sets(network):
    return sorted(sorted(each.children) for each in network.confounders)


@pytest.fixture(scope="module")
def scales():
    """Three related causes of four columns each, named a0 to c3."""
    random = np.random.default_rng(0)
    causes = random.multivariate_normal(np.zeros(3), 0.4 + 0.6 * np.eye(3), 800)
    names = [f"{cause}{item}" for cause in "abc" for item in range(4)]
    table = pd.DataFrame(causes.repeat(4, axis=1) + random.normal(size=(800, 12)), columns=names)
    return table, {cause: names[4 * at : 4 * at + 4] for at, cause in enumerate("abc")}


@settings(max_examples=25, deadline=None, derandomize=True)
@given(number=st.integers(0, 10**6), generator=st.sampled_from(["sparse", "curved", "tangled"]))
def test_any_knowledge_is_honoured_even_if_it_is_wrong(number, generator):
    table = simulate(generator, number, variables=12, rows=400, confounders=1, children=6).table
    random = np.random.default_rng(number)
    names = random.permutation(table.columns).tolist()
    pairs = [(names[i], names[j]) for i in range(12) for j in range(max(i + 1, 2), 12)]
    chosen = [pairs[at] for at in random.permutation(len(pairs))[:12]]
    tiers = [names[:6], names[6:]]
    network = answer(table, exogenous=names[:2], tiers=tiers, require=chosen[:3], forbid=chosen[3:])
    arcs = {(edge.source, edge.target) for edge in network.edges}
    possible = arcs | {(edge.target, edge.source) for edge in network.edges if edge.kind == "---"}
    assert {(cause, "-->", effect) for cause, effect in chosen[:3]} <= marks(network)
    assert possible.isdisjoint(chosen[3:])
    assert not any(b in names[:2] or (a in tiers[1] and b in tiers[0]) for a, b in possible)
    assert all(set(names[:2]).isdisjoint(each.children) for each in network.confounders)
    assert nx.is_directed_acyclic_graph(nx.DiGraph(arcs))


def test_one_known_direction_decides_a_whole_chain():
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(1000, 4)).cumsum(axis=1))
    table.columns = list("abcd")
    assert {kind for _, kind, _ in marks(answer(table))} == {"---"}
    assert marks(answer(table, exogenous="d")) == {(a, "-->", b) for a, b in ("dc", "cb", "ba")}


@pytest.mark.parametrize("kind", ["number", "category"])
def test_an_exogenous_column_acts_on_the_cause_and_not_on_each_child(kind):
    random = np.random.default_rng(1)
    site = random.integers(4, size=1000)
    cause = (np.array([0, 2, -1, 1])[site] if kind == "category" else 0.6 * site) + random.normal(
        size=1000
    )
    table = pd.DataFrame(cause[:, None] + random.normal(size=(1000, 6))).add_prefix("x")
    table["site"] = pd.Categorical(site) if kind == "category" else site
    network = answer(table, exogenous="site")
    (found,) = network.confounders
    assert (len(found.children), network.edges) == (6, ())
    weight = None if kind == "category" else pytest.approx(0.6 / cause.std(), abs=0.05)
    assert found.parents == {"site": weight}
    assert np.corrcoef(network.hidden_values[:, 0], cause)[0, 1] > 0.93


@pytest.mark.parametrize("seed", range(3))
def test_a_category_explains_its_effects_whatever_its_labels(seed):
    random = np.random.default_rng(seed)
    group = random.choice(4, 800, p=[0.05, 0.25, 0.3, 0.4])
    means = random.normal(0, 3, (4, 8)) * (np.arange(8) < 5)
    table = pd.DataFrame(means[group] + random.normal(size=(800, 8))).add_prefix("x")
    for labels in (np.arange(4), np.array([2, 0, 3, 1])):
        network = answer(table.assign(group=pd.Categorical(labels[group])))
        assert marks(network) == {("group", "-->", f"x{at}") for at in range(5)}
        assert not network.confounders and {edge.weight for edge in network.edges} == {None}


def test_a_treatment_with_many_effects_needs_no_hidden_cause_to_pass_them_on():
    random = np.random.default_rng(0)
    group = random.integers(3, size=600)
    table = pd.DataFrame(np.array([0, 2, -1])[group, None] + random.normal(size=(600, 12)))
    network = answer(table.add_prefix("x").assign(group=pd.Categorical(group)))
    assert not network.confounders
    assert marks(network) == {("group", "-->", f"x{at}") for at in range(12)}


def test_the_true_hypothesis_is_fitted_under_its_names(scales):
    table, key = scales
    network = answer(table, key)
    assert {each.name: sorted(each.children) for each in network.confounders} == key
    np.testing.assert_allclose(network.cause_correlations, 0.4 + 0.6 * np.eye(3), atol=0.1)
    assert network.comparison.free_causes == 3 and abs(network.comparison.lead) < 1


def test_a_wrong_hypothesis_is_fitted_as_it_is_and_loses(scales):
    wrong = {"one": ["a0", "b0", "c0"], "two": ["a1", "b1"]}
    network = answer(scales[0], wrong)
    assert sets(network) == sorted(wrong.values())
    assert network.comparison.lead < -20
    assert network.hidden_values.shape == (800, 2)


@pytest.mark.parametrize("count", range(5))
def test_any_number_of_causes_can_be_asked_for(scales, count):
    network = answer(scales[0], count)
    assert len(network.confounders) == count
    assert (network.comparison.lead == 0) if count == 3 else (network.comparison.lead < 0)


def test_impossible_hypotheses_are_refused(scales):
    with pytest.raises(InputError, match="at most 4"):
        answer(scales[0], 5)
    with pytest.raises(InputError, match="'a0' is exogenous"):
        answer(*scales, exogenous="a0")
