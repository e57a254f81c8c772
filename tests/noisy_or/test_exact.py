"""The transforms and the learners against enumeration."""

import json
from functools import reduce
from itertools import islice, product
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hiddencause.noisy_or import fit
from hiddencause.noisy_or.bayesian_network import BayesianNetwork
from hiddencause.noisy_or.contrasts import causal_power
from hiddencause.noisy_or.em import climb, every_link, signed_model
from hiddencause.noisy_or.experiments import Experiments
from hiddencause.noisy_or.information import newton_step, terms_up_to
from hiddencause.noisy_or.likelihood import Likelihood
from hiddencause.noisy_or.model import Graph, NoisyOr
from hiddencause.noisy_or.pairwise import Pairwise
from hiddencause.noisy_or.row_tree import RowTree
from hiddencause.noisy_or.simulation import (
    HiddenCauses,
    InteractiveOr,
    random_graph,
    run_experiments,
    single_interventions,
)
from hiddencause.noisy_or.transforms import (
    forward,
    inverse,
    mix_bits,
    reorder,
    reverse_bits,
    silence_table,
)

REFERENCE = json.loads((Path(__file__).parent / "reference/exact.json").read_text())["models"]
each_reference = pytest.mark.parametrize("entry", REFERENCE, ids=lambda entry: entry["name"])
quickly = settings(max_examples=25, deadline=None, derandomize=True)
sizes_and_seeds = given(st.integers(2, 5), st.integers(0, 10**6))


def model_of(entry):
    links = np.zeros((entry["n"],) * 2)
    for link in entry["links"]:
        links[link["from"], link["to"]] = link["sign"] * link["b"]
    return NoisyOr(Graph(np.array(entry["causal_order"]), links), np.array(entry["p_e"]))


def exact_data(entry):
    """Passive observation and the single interventions; the double one is kept back."""
    tables = entry["distributions"][:-1]
    counts = {tuple(table["intervened"]): 1e9 * np.array(table["p_x"]) for table in tables}
    return Experiments.from_counts([str(each) for each in range(entry["n"])], counts)


def fitted_links(model):
    links = np.zeros((len(model.variables),) * 2)
    for link in model.links.itertuples():
        links[int(link.source), int(link.target)] = link.sign * link.strength
    return links


def arbitrary_model(size, random):
    return NoisyOr(random_graph(size, 0.7, random), random.dirichlet(np.ones(1 << size)))


def enumerated(model, randomised):
    """P(X), summed over E straight from the conditional probabilities."""
    size, links = len(model.graph.order), model.graph.links
    table = np.zeros(1 << size)
    for x, e in product(range(1 << size), repeat=2):
        mass = model.disturbances[e]
        for j in range(size):
            active = [abs(b) for i, b in enumerate(links[:, j]) if (x >> i & 1) == (b > 0)]
            off = (1 - (e >> j & 1)) * np.prod([1 - b for b in active])
            mass *= 0.5 if j in randomised else 1 - off if x >> j & 1 else off
        table[x] += mass
    return table


@each_reference
def test_distributions_match_the_reference(entry):
    for table in entry["distributions"]:
        ours = model_of(entry).distribution(table["intervened"])
        np.testing.assert_allclose(ours, table["p_x"], rtol=0, atol=1e-12)


@each_reference
@pytest.mark.parametrize("method", ["id", "ec"])
def test_id_and_ec_find_the_exact_links(entry, method):
    found = fitted_links(fit(exact_data(entry), method))
    np.testing.assert_allclose(found, model_of(entry).graph.links, rtol=0, atol=1e-12)


@each_reference
@pytest.mark.parametrize(("method", "slack"), [("id", 1e-12), ("ec", 1e-6), ("em", 1e-4)])
def test_disturbances_and_an_unseen_double_intervention_are_recovered(entry, method, slack):
    model = fit(exact_data(entry), method)
    np.testing.assert_allclose(model.disturbances.ravel(order="F"), entry["p_e"], atol=slack)
    double = entry["distributions"][-1]
    for state, probability in enumerate(double["p_x"]):
        values = {str(each): state >> each & 1 for each in range(entry["n"])}
        do = {str(each): values.pop(str(each)) for each in double["intervened"]}
        assert model.probability(values, do) == pytest.approx(4 * probability, abs=4 * slack)


def test_a_mediator_must_be_held_at_zero_even_if_its_link_is_negative():
    data = exact_data(next(each for each in REFERENCE if each["name"] == "mixed_sign_mediator"))
    assert causal_power(data, 0, 2, np.array([1]))[0] == pytest.approx(-0.35, abs=1e-12)
    off, on = data.tally(0, 2, split=1)[1]
    assert (off[1] / off[0]) / (on[1] / on[0]) - 1 == pytest.approx(-0.408, abs=1e-3)


@quickly
@sizes_and_seeds
def test_forward_pass_equals_enumeration_and_the_inverse_undoes_it(size, seed):
    random = np.random.default_rng(seed)
    model = arbitrary_model(size, random)
    randomised = np.flatnonzero(random.random(size) < 0.4).tolist()
    np.testing.assert_allclose(model.distribution(randomised), enumerated(model, randomised))
    order = model.graph.order
    solved = inverse(reorder(model.distribution(), order), model.silence())
    np.testing.assert_allclose(solved, reorder(model.disturbances, order), atol=1e-10)


@quickly
@sizes_and_seeds
def test_e_step_gives_the_derivatives_of_the_likelihood(size, seed):
    random = np.random.default_rng(seed)
    model = arbitrary_model(size, random)
    design = [tuple(np.flatnonzero(random.random(size) < 0.4)) for _ in range(5)]
    data = Likelihood(run_experiments(model, 70, random, design), model.graph.order)

    def log_likelihood(rates, disturbances):
        silence = silence_table(1 - np.exp(-rates))
        return sum(
            counts @ np.log(forward(disturbances, silence, randomised)[states])
            for randomised, states, counts in data.experiments
        )

    rates, rate_step = np.triu(random.random((2, 2, size, size)), 1)
    table, table_step = model.disturbances, model.disturbances * random.normal(size=1 << size)
    expected = data.expect(1 - np.exp(-rates), table)
    ahead, behind = (
        log_likelihood(rates + h * rate_step, table + h * table_step) for h in (1e-6, -1e-6)
    )
    slope = ((expected.hits - expected.trials) * rate_step).sum() + expected.gradient @ table_step
    assert expected.log_likelihood == pytest.approx(log_likelihood(rates, table))
    assert slope == pytest.approx((ahead - behind) / 2e-6, abs=1e-4)


@quickly
@given(st.integers(2, 7), st.sampled_from([1, 0.7]), st.integers(0, 10**6))
def test_the_tree_of_rows_gives_the_e_step_of_the_whole_table(size, filled, seed):
    random = np.random.default_rng(seed)
    model = arbitrary_model(size, random)
    design = [tuple(np.flatnonzero(random.random(size) < 0.3)) for _ in range(4)]
    runs = []
    for run in run_experiments(model, 30, random, design):
        known = (random.random(run.values.shape) < filled) | run.randomised[:, None]
        runs.append(run._replace(values=run.values & known, known=known))
    data = Likelihood(Experiments.from_runs("abcdefg"[:size], runs), model.graph.order)
    point = np.triu(random.random((2, size, size)), 1), model.disturbances
    by_table = data.expect(*point)
    data._tree = RowTree(data.patterns)
    for ours, theirs in zip(data.expect(*point), by_table, strict=True):
        np.testing.assert_allclose(ours, theirs, atol=1e-12)


@quickly
@given(st.integers(2, 6), st.sampled_from([3, 100, 10_000]), st.integers(0, 10**6))
def test_em_objective_never_falls(size, rows, seed):
    random = np.random.default_rng(seed)
    start = random_graph(size, 0.5, random)
    data = Likelihood(run_experiments(arbitrary_model(size, random), rows, random), start.order)
    objectives = [value for value, _ in islice(climb(data, start, every_link(start)), 40)]
    assert np.diff(objectives).min() > -1e-7
    assert objectives[-1] > objectives[0]


@pytest.mark.parametrize("size", range(1, 9))
def test_passes_over_a_table_equal_their_definitions(size):
    random = np.random.default_rng(size)
    table, matrices = random.random(1 << size), random.random((size, 2, 2))
    np.testing.assert_allclose(mix_bits(table, matrices), reduce(np.kron, matrices[::-1]) @ table)
    flipped = reverse_bits(table, np.empty_like(table))
    np.testing.assert_array_equal(flipped, reorder(table, range(size)[::-1]))


def test_steering_by_the_information_reaches_the_same_fit_sooner(monkeypatch):
    random = np.random.default_rng(0)
    truth = HiddenCauses.draw(8, random)
    data, graph = run_experiments(truth, 5000, random), truth.graph
    evaluations, links, expect = [], [], Likelihood.expect
    monkeypatch.setattr(Likelihood, "expect", lambda *a: evaluations.append(size) or expect(*a))
    for size in (8, 9):
        monkeypatch.setattr("hiddencause.noisy_or.pairwise._STEERED", size)
        model = Pairwise(Likelihood(data, graph.order)).fit(graph, graph.strengths() > 0)
        links.append(model.graph.links)
    np.testing.assert_allclose(*links, atol=0.01)
    assert evaluations.count(8) < evaluations.count(9)


def test_folding_two_strengths_into_one_sign_keeps_the_distribution():
    random = np.random.default_rng(0)
    strengths, table = np.triu(random.random((2, 4, 4)), 1), random.dirichlet(np.ones(16))
    folded = signed_model(Graph(np.arange(4), np.zeros((4, 4))), strengths, table)
    unfolded = forward(table, silence_table(strengths), np.arange(4) == 1)
    np.testing.assert_allclose(folded.distribution([1]), unfolded)


def test_covariance_of_the_links_is_the_inverse_fisher_information():
    random = np.random.default_rng(1)
    graph = Graph(np.arange(3), np.array([[0, 0.5, -0.3], [0, 0, 0.6], [0, 0, 0]]))
    model, design = NoisyOr(graph, random.dirichlet(np.full(8, 3))), single_interventions(3)

    def tables(point):
        links = np.sign(graph.links)
        links[np.triu_indices(3, 1)] *= 1 - np.exp(-point[:3])
        moved = NoisyOr(Graph(graph.order, links), np.append(point[3:], 1 - point[3:].sum()))
        return np.concatenate([moved.distribution(each) for each in design])

    point = np.append(
        -np.log1p(-np.abs(graph.links[np.triu_indices(3, 1)])), model.disturbances[:-1]
    )
    slopes = np.array([(tables(point + h) - tables(point - h)) / 2e-6 for h in 1e-6 * np.eye(10)])
    fisher = 1000 * (slopes / tables(point)) @ slopes.T
    data = Experiments.from_counts(
        "abc", {each: 1000 * model.distribution(each) for each in design}
    )
    step, covariance = newton_step(Likelihood(data, graph.order), model, terms_up_to(3, 3))
    np.testing.assert_allclose(covariance, np.linalg.inv(fisher)[:3, :3], rtol=1e-4, atol=1e-8)
    np.testing.assert_allclose(step, 0, atol=1e-7)


@pytest.mark.parametrize("kind", ["hidden causes", "table", "interactive"])
def test_samples_follow_the_exact_distribution(kind):
    random = np.random.default_rng(2)
    causes = HiddenCauses.draw(4, random)
    exact = InteractiveOr.draw(4, 0.5, 0.5, random) if kind == "interactive" else causes.tabulated()
    values = (causes if kind == "hidden causes" else exact).sample(200_000, [2], random)
    shares = np.bincount(np.array([1, 2, 4, 8]) @ values, minlength=16) / 200_000
    np.testing.assert_allclose(shares, exact.distribution([2]), atol=0.005)


def test_a_bayesian_network_is_exact_without_confounding_whatever_the_interaction():
    model = InteractiveOr.draw(4, 0, 1, np.random.default_rng(3))
    counts = {each: 1e12 * model.distribution(each) for each in single_interventions(4)}
    network = BayesianNetwork.fit(Experiments.from_counts("abcd", counts), model.graph.order)
    np.testing.assert_allclose(network.distribution([0, 3]), model.distribution([0, 3]), atol=1e-8)


def twin(has_direct_link, randomised):
    """One of two models, neither noisy-OR, with a hidden fair coin U. The second has X1 -> X3."""
    table = np.zeros(8)
    for u, x1, x2, x3 in product((0, 1), repeat=4):
        third = [[0.1, 0.5], [0.6, 0.8]][x2][u]
        if has_direct_link and x2 == 0 and x1 != u:
            third = 0.9
        chances = [u, 1 if x1 != u else [0.2, 0.6][u], third]
        table[x1 + 2 * x2 + 4 * x3] += 0.5 * np.prod(
            [
                0.5 if variable in randomised else chance if value else 1 - chance
                for variable, (chance, value) in enumerate(zip(chances, (x1, x2, x3), strict=True))
            ]
        )
    return table


def test_without_noisy_or_single_interventions_cannot_reveal_a_direct_link():
    for randomised in single_interventions(3):
        np.testing.assert_allclose(twin(False, randomised), twin(True, randomised), atol=1e-15)
    np.testing.assert_allclose(twin(False, ()), [0.36, 0.1, 0.04, 0.06, 0.04, 0.1, 0.06, 0.24])
    assert twin(False, (0, 1))[[4, 5]] == pytest.approx([0.075, 0.075])
    assert twin(True, (0, 1))[[4, 5]] == pytest.approx([0.125, 0.175])
    counts = {each: 10_000 * twin(True, each) for each in single_interventions(3)}
    assert fit(Experiments.from_counts(["X1", "X2", "X3"], counts)).adequacy.fits is False
