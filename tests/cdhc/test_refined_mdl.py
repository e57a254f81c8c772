"""ADVI's bound and intervals, against evidences and posteriors found without it."""

import numpy as np
import pytest
from scipy.special import logsumexp
from scipy.stats import multivariate_normal, multivariate_t, norm

import hiddencause
from hiddencause.cdhc.model.refit import FROZEN, STEPWISE, polish
from hiddencause.cdhc.paper.advi import fit_posterior
from hiddencause.cdhc.paper.refined_mdl import (
    loading_intervals,
    nats_saved,
    problem_of,
    refined_length,
)
from hiddencause.learners.families import new_families


def polished(linear, values, weights):
    model = linear.model(values, weights / 2, np.full(len(weights), 0.5))
    everywhere = np.ones(len(weights), bool)
    polish(model, new_families(model.data), everywhere, 100, 1e-6, STEPWISE)
    return model


def factor_weights(m, size):
    weights = np.zeros((m, m + 1))
    weights[:size, m] = np.linspace(0.8, 1.3, size)
    return weights


@pytest.mark.parametrize("likeness", [0.5, 1 - 1e-10])
def test_the_elbo_is_a_regressions_evidence_in_closed_form(linear, likeness):
    """With known noise, y ~ N(0, σ²I + XXᵀ), however alike the parents are."""
    random, rows, noise = np.random.default_rng(0), 120, 0.4
    parents = np.sqrt(likeness) * random.normal(size=(rows, 1))
    parents = parents + np.sqrt(1 - likeness) * random.normal(size=(rows, 3))
    values = linear.standardised(np.c_[parents, parents.sum(axis=1) + random.normal(size=rows)])
    weights = np.zeros((4, 5))
    weights[3, :3] = 0.35
    problem = problem_of(linear.model(values, weights, np.full(4, noise**2)), np.arange(4) == 3)
    problem.prior_deviations[-1] = problem.basis[-1, -1] = 1e-5

    x, y = values[:, :3], values[:, 3]
    evidence = multivariate_normal(cov=noise**2 * np.eye(rows) + x @ x.T).logpdf(y)
    covariance = np.linalg.inv(x.T @ x / noise**2 + np.eye(3))
    deviations = np.sqrt(np.diag(covariance))
    posterior = fit_posterior(problem, 0)
    assert posterior.elbo == pytest.approx(evidence, abs=0.1)
    np.testing.assert_allclose(posterior.deviations[:3], deviations, rtol=0.15)
    assert (abs(posterior.means[:3] - covariance @ x.T @ y / noise**2) < 0.25 * deviations).all()


def test_the_elbo_is_just_below_a_confounded_models_evidence(linear):
    """Importance sampling with the plain normal density of X is the reference."""
    random, weights = np.random.default_rng(0), factor_weights(5, 5)
    weights[3, 1] = 0.9
    values = linear.standardised(linear.draw(weights, 400, random)[0])
    problem = problem_of(polished(linear, values, weights), np.ones(5, bool))
    posterior, correlation = fit_posterior(problem, 0), np.corrcoef(values.T)
    assert len(problem.start) == 11, "the fitted graph is the true one"

    def log_likelihood(parameters):
        drawn = np.zeros((5, 6))
        drawn[3, 1], drawn[:, 5] = parameters[0], parameters[1:6]
        covariance = linear.covariance(drawn, np.exp(2 * parameters[6:]))
        spent = np.linalg.slogdet(2 * np.pi * covariance)[1]
        return -len(values) / 2 * (spent + np.trace(np.linalg.solve(covariance, correlation)))

    centre, shape = problem.start, np.diag(posterior.deviations**2)
    for _ in range(3):
        proposal = multivariate_t(centre, shape, df=10, seed=random)
        draws = proposal.rvs(4000)
        logs = norm.logpdf(draws, problem.prior_means, problem.prior_deviations).sum(axis=1)
        logs += np.array([log_likelihood(draw) for draw in draws]) - proposal.logpdf(draws)
        shares = np.exp(logs - logsumexp(logs))
        centre, shape = shares @ draws, np.cov(draws.T, aweights=shares)
    assert -0.1 < logsumexp(logs) - np.log(len(logs)) - posterior.elbo < 0.4
    np.testing.assert_allclose(posterior.deviations, np.sqrt(np.diag(shape)), rtol=0.15)


@pytest.fixture(scope="module")
def contest(linear):
    """A model of two confounders and an edge, and its rival without the first confounder."""
    weights = np.zeros((11, 13))
    weights[:5, 11], weights[4:9, 12], weights[10, 9] = 1.0, 1.2, 0.8
    values = linear.standardised(linear.draw(weights, 500, np.random.default_rng(0))[0])
    model = polished(linear, values, weights)
    weights[:, 11] = 0
    return model, polished(linear, values, weights)


@pytest.mark.slow
def test_leaving_out_shared_nodes_and_changing_the_seed_hardly_move_the_score(contest):
    model, rival = contest
    everywhere = np.ones(11, bool)
    whole = refined_length(rival, everywhere, 1) - refined_length(model, everywhere, 2)
    assert whole > 2
    assert nats_saved(model, rival, 0) == pytest.approx(whole, abs=0.4)
    assert nats_saved(model, model, 0) == 0


@pytest.mark.slow
def test_a_seed_gives_one_answer_whatever_was_fitted_before(contest):
    problem, other = (problem_of(model, np.arange(11) >= 9) for model in contest)
    first = fit_posterior(problem, 3).elbo
    assert fit_posterior(other, 4).elbo != first
    assert fit_posterior(problem, 3).elbo == first


@pytest.mark.slow
@pytest.mark.parametrize("children, loading", [(3, 1.0), (6, 30.0)])
def test_the_elbo_is_steady_on_a_ridge_and_where_noise_vanishes(linear, children, loading):
    """Three children and an edge have a parameter too many; a huge loading leaves no noise."""
    weights = factor_weights(children, children)
    weights[0, -1], weights[2, 1] = loading, 0.5
    values = linear.standardised(linear.draw(weights, 1000, np.random.default_rng(0))[0])
    model = linear.model(values, weights / weights.max() / 2, np.full(children, 0.5))
    model.position[:] = FROZEN
    everywhere = np.ones(children, bool)
    polish(model, new_families(model.data), everywhere, 300, 1e-6, STEPWISE)
    assert np.ptp([refined_length(model, everywhere, seed) for seed in range(3)]) < 0.5


def test_a_needless_confounder_loses(linear):
    values = linear.standardised(np.random.default_rng(0).normal(size=(300, 4)))
    needless = linear.model(values, factor_weights(4, 4) / 10, np.ones(4))
    assert nats_saved(needless, linear.model(values, np.zeros((4, 5)), np.ones(4)), 0) < 0


def test_the_method_gives_intervals_in_the_users_units(linear):
    weights, units = factor_weights(6, 5), np.array([1, -1e3, 1e-3, 5, -2, 1])
    table, _ = linear.draw(weights, 1000, np.random.default_rng(0))
    (confounder,) = hiddencause.discover(table * units, "cdhc-advi").confounders
    assert set(confounder.intervals) == set("01234")
    for child, (low, high) in confounder.intervals.items():
        assert low < confounder.loadings[child] < high
        assert 0.1 < (high - low) / abs(units[int(child)]) < 0.25


@pytest.mark.slow
def test_the_intervals_cover_the_true_loadings_about_95_times_in_100(linear):
    weights, covered = factor_weights(6, 6), []
    for seed in range(25):
        table, _ = linear.draw(weights, 300, np.random.default_rng(seed))
        ends = loading_intervals(polished(linear, linear.standardised(table), weights), seed)[:, 6]
        true = weights[:, 6] / table.std(ddof=0).to_numpy()
        covered.append((ends[:, 0] < true) & (true < ends[:, 1]))
    assert 0.88 < np.mean(covered) < 0.995
