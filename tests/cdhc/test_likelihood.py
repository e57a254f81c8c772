"""The model's running likelihood and posterior, against the multivariate normal density."""

import numba
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import minimize

from hiddencause.cdhc.model import (
    code_length,
    copy_of,
    expected_regressors,
    measure,
    standardise_hidden,
)
from hiddencause.cdhc.moves import uproot
from hiddencause.cdhc.refit import FORCING, FROZEN, STEPWISE, SWAPPING, polish
from hiddencause.learners.families import new_families

# A model has no more hidden variables than nodes.
any_model = given(seed=st.integers(0, 10**6), m=st.integers(3, 9), hidden=st.integers(1, 3))
seeded = settings(max_examples=30, deadline=None, derandomize=True)


@numba.njit
def _measure(model, node, sign):
    measure(model, node, sign)


@numba.njit
def _standardise(model, column):
    standardise_hidden(model, column)


def random_weights(m, hidden, random):
    weights = random.normal(0, 0.7, (m, m + hidden)) * (random.random((m, m + hidden)) < 0.6)
    weights[:, :m] = np.tril(weights[:, :m], -1)
    return weights


def random_case(linear, seed, m, hidden):
    """A table, and a model whose parameters have nothing to do with it."""
    random = np.random.default_rng(seed)
    values = linear.standardised(linear.draw(random_weights(m, hidden, random), 150, random)[0])
    model = linear.model(values, random_weights(m, hidden, random), random.uniform(0.2, 2, m))
    return values, model, random


def assert_exact(linear, values, model):
    """The misfit and the joint moments of (X, Z) are what the parameters imply."""
    m = values.shape[1]
    assert model.misfit[0] == pytest.approx(
        linear.misfit(values, model.weights, model.noise), rel=1e-7, abs=1e-5
    )
    shared = np.linalg.solve(np.eye(m) - model.weights[:, :m], model.weights[:, m:])
    reading = np.linalg.solve(linear.covariance(model.weights, model.noise), shared)
    spread = np.eye(shared.shape[1]) - shared.T @ reading
    joint = np.cov(np.hstack([values, values @ reading]).T, bias=True)
    np.testing.assert_allclose(model.data.spread, spread, atol=1e-7)
    np.testing.assert_allclose(model.data.gram, joint, atol=1e-7)
    np.testing.assert_allclose(model.data.vectors @ model.data.vectors.T, joint, atol=1e-7)
    joint[m:, m:] += spread
    np.testing.assert_allclose(expected_regressors(model).gram, joint, atol=1e-7)


@seeded
@any_model
def test_a_new_model_has_the_normal_density(linear, seed, m, hidden):
    values, model, _ = random_case(linear, seed, m, hidden)
    assert_exact(linear, values, model)


@seeded
@any_model
def test_the_code_length_is_equation_5_plus_naming(linear, seed, m, hidden):
    values, model, random = random_case(linear, seed, m, hidden)
    bic = linear.misfit(values, model.weights, model.noise)
    bic += np.log(len(values)) / 2 * np.count_nonzero(model.weights)
    naming = random.random(m + 1)
    named = sum(naming[np.count_nonzero(column)] for column in model.weights.T)
    assert code_length(model, naming) == pytest.approx(bic + named)


@pytest.mark.slow
@seeded
@any_model
def test_hundreds_of_withdrawals_and_rescalings_do_not_drift(linear, seed, m, hidden):
    values, model, random = random_case(linear, seed, m, hidden)
    for step in range(300):
        nodes = random.permutation(m)[: random.integers(1, m + 1)]
        for node in nodes:
            _measure(model, node, -1.0)
        model.weights[nodes] = random_weights(m, hidden, random)[nodes]
        model.noise[nodes] = random.uniform(0.2, 2, len(nodes))
        for node in random.permutation(nodes):
            _measure(model, node, 1.0)
        # Rescaling Z rescales its rounding errors too, and unfitted loadings need a lot of it.
        if step % 30 == 0:
            before = model.misfit[0]
            _standardise(model, m + random.integers(hidden))
            assert model.misfit[0] <= before + 1e-6, "rescaling Z is a step of EM"
    assert_exact(linear, values, model)


@seeded
@any_model
@pytest.mark.parametrize("effort", [STEPWISE, FORCING, SWAPPING])
def test_polishing_shortens_the_code_and_stays_exact(linear, effort, seed, m, hidden):
    values, model, _ = random_case(linear, seed, m, hidden)
    unnamed = np.zeros(m + 1)
    before = code_length(model, unnamed)
    polish(model, new_families(model.data), np.ones(m, bool), 50, -1.0, effort)
    assert_exact(linear, values, model)
    assert code_length(model, unnamed) < before
    assert not np.triu(model.weights[:, :m]).any()
    assert (model.noise > 0).all()


@seeded
@any_model
def test_uprooting_turns_a_confounder_into_noise_in_the_copy_alone(linear, seed, m, hidden):
    values, model, _ = random_case(linear, seed, m, hidden)
    rival = copy_of(model)
    uproot(rival, m)
    assert not rival.weights[:, m].any()
    np.testing.assert_allclose(rival.noise, model.noise + model.weights[:, m] ** 2)
    assert_exact(linear, values, rival)
    assert_exact(linear, values, model)


@pytest.mark.parametrize("seed", range(3))
def test_polishing_reaches_the_maximum_that_a_general_optimiser_finds(linear, seed):
    m, truth = 8, np.zeros((8, 10))
    truth[[2, 5, 7], [0, 1, 2]] = 0.8, -0.7, 0.6
    truth[:5, 8], truth[3:, 9] = (1, -0.8, 0.9, 1.1, 0.7), (0.8, -1, 0.9, 1.2, -0.9)
    values = linear.standardised(linear.draw(truth, 1000, np.random.default_rng(seed))[0])
    model = linear.model(values, truth / 2, np.full(m, 0.5))
    model.position[:] = FROZEN
    polish(model, new_families(model.data), np.ones(m, bool), 300, 1e-9, STEPWISE)
    free = model.weights != 0

    def misfit(parameters):
        weights = np.zeros(free.shape)
        weights[free] = parameters[m:]
        return linear.misfit(values, weights, np.exp(parameters[:m])) / len(values)

    best = minimize(misfit, np.r_[np.zeros(m), truth[free] / 2], method="BFGS")
    assert (free == (truth != 0)).all()
    assert model.misfit[0] == pytest.approx(best.fun * len(values), abs=0.01)
    np.testing.assert_allclose(model.weights[free], best.x[m:], atol=0.005)
    np.testing.assert_allclose(model.noise, np.exp(best.x[:m]), atol=0.005)
