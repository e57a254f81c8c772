import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.linalg import expm
from scipy.optimize import approx_fprime
from sklearn.linear_model import Lasso

from hiddencause.learners.acyclicity import weighted_walks, without_cycles
from hiddencause.learners.moments import Moments
from hiddencause.learners.notears import notears, notears_weights, pruned, score
from hiddencause.learners.quasi_newton import minimise, minimise_by_l_bfgs_b
from hiddencause.rivals.dcd import default_restarts
from hiddencause.rivals.dcd import optimisation as dcd
from hiddencause.rivals.dcd.admg import fit_admg

SMALL = [f"sparse-m{size}-{number}" for size in (6, 10) for number in (1, 2, 3)]
LARGE = ["sparse-m20-1", "sparse-m20-2", "sparse-m20-3", "sparse-m50-1"]
seeded = settings(derandomize=True, deadline=None, max_examples=15)
seeds = st.integers(0, 10**6)


@seeded
@given(seeds, st.floats(0.001, 3))
def test_walks_are_the_matrix_exponential(seed, scale):
    strengths = scale * np.random.default_rng(seed).random((6, 6))
    np.testing.assert_allclose(weighted_walks(strengths) + np.eye(6), expm(strengths), rtol=1e-5)


def test_only_the_weakest_edge_of_a_cycle_is_dropped():
    weights = np.array([[0, 2, 0, 0.1], [0, 0, -3, 0], [1, 0, 0, 0], [0, 0, 0, 0]])
    assert np.argwhere(without_cycles(weights) != weights).tolist() == [[2, 0]]


@pytest.mark.parametrize("minimiser", [minimise, minimise_by_l_bfgs_b])
@seeded
@given(seed=seeds)
def test_minimisers_solve_the_lasso(random_model, minimiser, seed):
    _, values = random_model(seed, 7, 0.3)
    x, y = values[:, 1:], values[:, 0]

    def objective(weights):
        errors = x @ weights - y
        return np.mean(errors**2) / 2, x.T @ errors / len(y), np.mean(x**2, axis=0)

    expected = Lasso(0.1, fit_intercept=False, tol=1e-10, max_iter=10**5).fit(x, y).coef_
    np.testing.assert_allclose(minimiser(objective, np.zeros(6), 0.1), expected, atol=2e-3)


def test_the_box_holds():
    centre = np.array([9.0, -9.0, 1.0])

    def objective(point):
        return ((point - centre) ** 2).sum() / 2, point - centre, np.ones(3)

    np.testing.assert_allclose(minimise(objective, np.zeros(3), 0.5, bound=4.0), [4, -4, 0.5])


@pytest.mark.parametrize("name", SMALL + [pytest.param(n, marks=pytest.mark.slow) for n in LARGE])
def test_notears_finds_its_authors_edges(originals, name):
    case = originals[name]
    weights = notears_weights(case.moments, minimiser=minimise_by_l_bfgs_b)
    assert ((pruned(weights, 0.3) != 0) == case.notears["-->"]).all()


def test_the_scaled_solver_differs_from_the_authors_in_few_edges(originals):
    cases = originals.values()
    differing = sum((notears(case.moments) != case.notears["-->"]).sum() for case in cases)
    assert differing <= 0.05 * sum(case.notears["-->"].sum() for case in cases)


@pytest.mark.parametrize("correlation", [0.5, 0.9, -0.99])
def test_a_standardised_pair_keeps_its_edge(correlation):
    root = np.linalg.cholesky([[1, correlation], [correlation, 1]]).T
    assert notears(Moments(root, 100)).sum() == 1


def test_a_warm_start_decides_what_the_data_cannot():
    moments = Moments(np.linalg.cholesky([[1, 0.8], [0.8, 1]]).T, 100)
    for start in (np.eye(2, k=1, dtype=bool), np.eye(2, k=-1, dtype=bool)):
        assert (notears(moments, start) == start).all()
        # The lasso weight is 0.8 - λ.
        expected = (2 - 0.7**2) / 2
        assert score(moments, notears_weights(moments, start)) == pytest.approx(expected, 1e-3)


@pytest.mark.parametrize("ancestral", [False, True])
def test_dcd_minimises_the_papers_objective_with_its_true_gradient(random_model, ancestral):
    _, values = random_model(0, 5)
    values -= values.mean(axis=0)
    free = np.stack([1 - np.eye(5), np.tri(5, k=-1)])
    frozen, point = np.random.default_rng(0).uniform(-0.4, 0.4, (2, 2, 5, 5)) * free
    variances = values.var(axis=0)

    def published(flat):
        weights, lower = flat.reshape(free.shape) * free
        shared, noise = lower + lower.T, frozen[1] + frozen[1].T + np.diag(variances)
        residuals, loss = values - values @ frozen[0], 0
        for node, rest in enumerate(~np.eye(5, dtype=bool)):
            pseudo = residuals[:, rest] @ np.linalg.inv(noise[np.ix_(rest, rest)])
            errors = values[:, node] - values @ weights[:, node] - pseudo @ shared[rest, node]
            loss += np.mean(errors**2) / 2
        h = np.linalg.matrix_power(np.eye(5) + weights**2 / 5, 5).trace() - 5
        h += ((expm(weights**2) if ancestral else weights**2 / 25) * shared**2).sum()
        sizes = 3 * np.abs(flat * free.ravel())
        return loss + 0.05 * (np.tanh(sizes) - sizes).sum() + 10 * h**2 / 2 + 2 * h

    fixed = dcd._frozen(np.ascontiguousarray(Moments.of(values).root), frozen, variances)
    value, gradient, _ = dcd._objective(*fixed, 0.05, 3.0, 10.0, 2.0, ancestral, point.ravel())
    assert value == pytest.approx(published(point.ravel()))
    np.testing.assert_allclose(gradient, approx_fprime(point.ravel(), published), atol=1e-4)


def test_fitting_an_admg_recovers_its_exact_parameters():
    weights, noise = np.zeros((4, 4)), np.diag([1.0, 4, 9, 1])
    weights[0, 1], weights[1, 2], weights[2, 3] = 2, -1, 0.5
    noise[1, 3] = noise[3, 1] = 1
    moments = Moments(np.linalg.cholesky(noise).T @ np.linalg.inv(np.eye(4) - weights), 100)
    fit = fit_admg(moments, weights != 0, noise - np.diag(noise.diagonal()) != 0)
    np.testing.assert_allclose(fit.weights, weights, atol=1e-3)
    assert fit.bic == pytest.approx(100 * (np.log(np.linalg.det(noise)) + 4) + 4 * np.log(100))


@pytest.mark.parametrize("name", SMALL)
def test_dcds_bic_is_no_worse_than_its_authors(originals, name):
    case = originals[name]
    theirs = fit_admg(case.moments, case.dcd["-->"], case.dcd["<->"])
    ours = dcd.dcd(case.moments, 0, default_restarts(case.moments.size), False, 0.05, 0.05)
    assert ours.bic <= theirs.bic + 0.5


@pytest.mark.parametrize("ancestral", [False, True])
@seeded
@given(seed=seeds)
def test_dcds_graph_is_in_its_class(random_model, ancestral, seed):
    _, values = random_model(seed, 7, 0.6)
    fit = dcd.dcd(Moments.of(values[:, 2:]), seed, 1, ancestral, 0.05, 0.05)
    graph = nx.DiGraph(fit.weights)
    assert nx.is_directed_acyclic_graph(graph)
    forbidden = nx.transitive_closure_dag(graph) if ancestral else graph
    assert not any(fit.confounded[pair] for pair in forbidden.edges)
