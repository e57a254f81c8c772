"""Incomplete designs: whatever is reported as determined is exact on exact inputs."""

from itertools import combinations, product

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from hiddencause.errors import InputError
from hiddencause.noisy_or import fit, plan, plan_after
from hiddencause.noisy_or.experiments import Experiments
from hiddencause.noisy_or.model import Graph, NoisyOr
from hiddencause.noisy_or.simulation import knock_outs, random_graph

NAMES = "abcdef"
quickly = settings(max_examples=40, deadline=None, derandomize=True)


def exact(model, design):
    counts = {}
    for each in design:
        key = tuple(sorted(each))
        counts[key] = counts.get(key, 0) + 1e12 * model.distribution(each)
    return Experiments.from_counts(NAMES[: len(model.graph.order)], counts)


def arbitrary(size, random, exogenous=0):
    """The first `exogenous` of the order have no cause, but depend on each other."""
    graph = random_graph(size, random.choice([0.3, 0.6, 0.9]), random)
    graph.links[:, graph.order[:exogenous]] = 0
    rest, own = (random.dirichlet(np.full(1 << n, 2)) for n in (size - exogenous, exogenous))
    return NoisyOr.from_positions(graph, np.outer(rest, own).ravel())


def any_design(size, random, settable):
    """Passive rows and a few experiments, whose variables are all tossed or all held."""
    design = [()]
    for _ in range(random.integers(1, size + 2)):
        chosen = random.permutation(settable)[: random.choice([1, 1, 1, 2, 3])].tolist()
        design.append(chosen if random.random() < 0.5 else {v: random.integers(2) for v in chosen})
    return design


def assert_exact_where_determined(truth, model, slack=1e-6):
    found, is_open = np.zeros((2, *truth.graph.links.shape))
    for link in model.links.itertuples():
        found[NAMES.index(link.source), NAMES.index(link.target)] = link.sign * link.strength
    for source, target in model.open_pairs:
        is_open[NAMES.index(source), NAMES.index(target)] = 1
    np.testing.assert_allclose(found, truth.graph.links * (1 - is_open), atol=slack)
    assert not model.untested
    assert model.adequacy.fits is not False


def assert_exact_unless_refused(truth, model, event, do, seen):
    table = truth.distribution(do)
    states = np.arange(len(table))
    for variable, value in seen.items():
        table = table * (states >> variable & 1 == value)
    named = [{NAMES[key]: value for key, value in each.items()} for each in ({event: 1}, do, seen)]
    try:
        answer = model.probability(*named)
    except InputError as error:
        assert model.open_pairs and "leave open: " in str(error) and " -> " in str(error)
        return
    assert answer == pytest.approx(table[states >> event & 1 == 1].sum() / table.sum(), abs=1e-4)


@pytest.mark.parametrize("held", [False, True])
def test_every_design_of_single_interventions_on_every_graph_of_three(held):
    random = np.random.default_rng(0)
    for present, size in product(product((0, 1), repeat=3), (1, 2, 3)):
        graph = random_graph(3, 1, random)
        graph.links[graph.links != 0] *= present
        truth = NoisyOr(graph, random.dirichlet(np.full(8, 2)))
        for chosen in combinations(range(3), size):
            design = [(), *({each: 0} if held else [each] for each in chosen)]
            model = fit(exact(truth, design), "ec")
            assert_exact_where_determined(truth, model)
            assert size < 3 or not model.open_pairs


@quickly
@given(st.integers(3, 6), st.integers(0, 2), st.booleans(), st.integers(0, 10**6))
def test_any_design_with_any_true_knowledge(size, exogenous, knows_more, seed):
    random = np.random.default_rng(seed)
    truth = arbitrary(size, random, exogenous)
    order = [NAMES[each] for each in truth.graph.order]
    knowledge = {"exogenous": order[:exogenous]}
    if knows_more:
        pairs = [(NAMES[i], NAMES[j], link) for (i, j), link in np.ndenumerate(truth.graph.links)]
        some = [each for each in pairs if random.random() < 0.15]
        knowledge |= {
            "outcomes": order[-1:],
            "tiers": [order[:1], order[2:3]],
            "forbid": [(source, target) for source, target, link in some if not link],
            "require": [(source, target) for source, target, link in some if link],
        }
    data = exact(truth, any_design(size, random, truth.graph.order[exogenous:]))
    assume(exogenous or data.comparisons.covered.any())
    model = fit(data, **knowledge)
    assert_exact_where_determined(truth, model, 1e-6 if model.method == "ec" else 1e-3)
    for _ in range(3):
        event, first, second = random.permutation(size)[:3].tolist()
        do, seen = {first: random.integers(2)}, {}
        random.choice([do, seen, {}])[second] = random.integers(2)
        assert_exact_unless_refused(truth, model, event, do, seen)


@pytest.mark.parametrize("method", ["id", "ec", "em"])
@pytest.mark.parametrize("value", [0, 1])
def test_holding_each_variable_determines_everything(method, value):
    truth = arbitrary(5, np.random.default_rng(1))
    model = fit(exact(truth, [dict.fromkeys(each, value) for each in knock_outs(5)]), method)
    assert (model.method, model.open_pairs) == (method, [])
    assert_exact_where_determined(truth, model, 1e-4)


def test_a_knock_out_on_a_background_has_that_background_as_its_control():
    graph = Graph(np.arange(3), np.array([[0, 0.5, 0.3], [0, 0, -0.6], [0, 0, 0]]))
    truth = NoisyOr(graph, np.random.default_rng(0).dirichlet(np.full(8, 2)))
    model = fit(exact(truth, [(), {0: 0}, {0: 0, 1: 0}]))
    assert not model.open_pairs
    assert_exact_where_determined(truth, model, 1e-4)


def test_an_unset_cause_leaves_only_its_own_links_open():
    graph = Graph(np.arange(3), np.array([[0, 0.5, 0.3], [0, 0, 0.6], [0, 0, 0]]))
    truth = NoisyOr(graph, np.random.default_rng(0).dirichlet(np.full(8, 2)))
    model = fit(exact(truth, [(), [1], [2]]), "em")
    assert (model.method, model.open_pairs) == ("em", [("a", "b"), ("a", "c")])
    assert_exact_where_determined(truth, model, 1e-4)
    assert model.next_experiments == [["a"]]
    assert "a -> b and c" in str(model) and "randomise a" in str(model)
    assert model.confounding.empty and "No hidden confounding" not in str(model)
    assert model.probability({"c": 1}, {"b": 1}) == pytest.approx(
        truth.distribution({1: 1})[4:].sum(), abs=1e-5
    )
    with pytest.raises(InputError, match="leave open: a -> b and a -> c"):
        model.interval({"c": 1}, {"a": 1})
    with pytest.raises(InputError, match="leave open"):
        _ = model.disturbances


@quickly
@given(st.integers(3, 6), st.booleans(), st.none() | st.integers(1, 3), st.integers(0, 10**6))
def test_a_plan_leaves_nothing_open_and_sets_only_what_can_be_set(size, held, at_once, seed):
    random = np.random.default_rng(seed)
    truth = arbitrary(size, random, exogenous=1)
    order = [NAMES[each] for each in truth.graph.order]
    knowledge = {"exogenous": order[:1], "outcomes": order[-1:], "tiers": [order[:2], order[3:]]}
    planned = plan(NAMES[:size], at_once, knock_out=held, **knowledge)
    assert {order[0], order[-1]}.isdisjoint(name for each in planned for name in each)

    def carried_out(steps):
        sets = [list(map(NAMES.index, each)) for each in steps]
        return exact(truth, [dict.fromkeys(each, 0) if held else each for each in sets])

    begun = planned[: random.integers(1, len(planned) + 1)]
    rest = plan_after(carried_out(begun), at_once, knock_out=held, **knowledge)
    for steps in (planned, begun + rest):
        model = fit(carried_out(steps), "ec", **knowledge)
        assert not model.open_pairs
        assert_exact_where_determined(truth, model)


def test_two_unset_effects_hide_their_links_but_not_what_was_measured(caplog):
    graph = Graph(np.arange(3), np.array([[0, 0.5, 0.3], [0, 0, 0.6], [0, 0, 0]]))
    truth = NoisyOr(graph, np.random.default_rng(0).dirichlet(np.full(8, 2)))
    data = exact(truth, [(), [0]])
    model = fit(data, "em")
    assert model.links.empty and len(model.open_pairs) == 4
    assert "Used 'ec' and not 'em'" in caplog.text
    chance = truth.distribution({0: 1})[4:].sum()
    assert model.interval({"c": 1}, {"a": 1}) == pytest.approx((chance, chance), abs=1e-5)
    assert fit(data, tiers=[["b"], ["c"]]).open_pairs == [("b", "c")]
