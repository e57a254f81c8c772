"""The model's running likelihood and posterior, against the multivariate normal density."""

import numba
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import minimize

from hiddencause.cdhc.model.posterior import copy_of, expected_regressors, measure, rescale_cause
from hiddencause.cdhc.model.refit import FORCING, FROZEN, STEPWISE, SWAPPING, polish
from hiddencause.cdhc.search.moves import remove_cause
from hiddencause.learners.families import new_families

# A model has no more hidden variables than nodes.
any_model = given(seed=st.integers(0, 10**6), m=st.integers(3, 9), hidden=st.integers(1, 3))
seeded = settings(max_examples=30, deadline=None, derandomize=True)


@numba.njit
def _measure(model, node, sign):
    measure(model, node, sign)


@numba.njit
def _rescale(model, column):
    rescale_cause(model, column)


def random_weights(m, hidden, random):
    weights = random.normal(0, 0.7, (m, m + hidden)) * (random.random((m, m + hidden)) < 0.6)
    weights[:, :m] = np.tril(weights[:, :m], -1)
    return weights


def random_case(linear, seed, m, hidden):
    """A table, and a model whose parameters have nothing to do with it."""
    random = np.random.default_rng(seed)
    values = linear.standardised(linear.draw(random_weights(m, hidden, random), 150, random)[0])
    links = np.tril(random.normal(0, 0.7, (hidden, hidden)), -1)
    # Every other case has errors in some of its columns, which may shrink.
    error = random.uniform(0.05, 0.5, m) * (random.random(m) < 0.7) * (seed % 2)
    weights, noise = random_weights(m, hidden, random), random.uniform(0.2, 2, m)
    model = linear.model(values, weights, noise, links, error, error / 10)
    return values, model, random


def assert_exact(linear, values, model):
    """The misfit and the posterior of (Y, Z) are what the parameters imply."""
    m, uncertain = values.shape[1], slice(len(model.noise) - len(model.data.spread), None)
    prior = linear.joint_covariance(model.equations, model.noise)
    covariance = prior[:m, :m] + np.diag(model.error)
    assert model.misfit[0] == pytest.approx(
        linear.misfit_of(values, covariance), rel=1e-7, abs=1e-5
    )
    reading = np.linalg.solve(covariance, prior[:m])
    spread, means = prior - prior[:, :m] @ reading, np.cov((values @ reading).T, bias=True)
    np.testing.assert_allclose(model.data.spread, spread[uncertain, uncertain], atol=1e-7)
    np.testing.assert_allclose(model.data.gram, means, atol=1e-7)
    np.testing.assert_allclose(model.data.vectors @ model.data.vectors.T, means, atol=1e-7)
    np.testing.assert_allclose(expected_regressors(model).gram, means + spread, atol=1e-7)


def bic(model):
    return model.misfit[0] + np.log(model.data.rows) / 2 * np.count_nonzero(model.equations)


@seeded
@any_model
def test_a_new_model_has_the_normal_density(linear, seed, m, hidden):
    values, model, _ = random_case(linear, seed, m, hidden)
    assert_exact(linear, values, model)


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
            _rescale(model, m + random.integers(hidden))
            assert model.misfit[0] == before
    assert_exact(linear, values, model)


@seeded
@any_model
@pytest.mark.parametrize("effort", [STEPWISE, FORCING, SWAPPING])
def test_polishing_shortens_the_code_and_stays_exact(linear, effort, seed, m, hidden):
    values, model, _ = random_case(linear, seed, m, hidden)
    before = bic(model)
    polish(model, new_families(model.data), np.ones(m, bool), 50, -1.0, effort)
    assert_exact(linear, values, model)
    assert bic(model) < before
    assert not np.triu(model.weights[:, :m]).any()
    assert (model.noise > 0).all()


@seeded
@any_model
def test_removing_a_cause_keeps_each_nodes_unexplained_variance_in_the_copy_alone(
    linear, seed, m, hidden
):
    values, model, _ = random_case(linear, seed, m, hidden)
    rival = copy_of(model)
    remove_cause(rival, m + hidden - 1)
    assert not rival.equations[:, -1].any() and not rival.equations[-1].any()
    unexplained = []
    for each in (model, rival):
        loadings = each.weights[:, m:]
        among = linear.joint_covariance(each.links, each.noise[m:])
        unexplained.append(np.diag(loadings @ among @ loadings.T) + each.noise[:m])
    np.testing.assert_allclose(*unexplained)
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
    np.testing.assert_allclose(model.noise[:m], np.exp(best.x[:m]), atol=0.005)
