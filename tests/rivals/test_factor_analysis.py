import numpy as np
import pandas as pd
import pytest
from statsmodels.multivariate.factor_rotation import rotate_factors

import hiddencause
from hiddencause.datasets.synthetic import simulate
from hiddencause.metrics.scores import score
from hiddencause.rivals.factor_analysis import Factors

LOADINGS = np.kron(np.eye(2), [0.8, 0.7, 0.75, 0.6])


def two_factors(correlation):
    random = np.random.default_rng(0)
    causes = random.multivariate_normal([0, 0], [[1, correlation], [correlation, 1]], 5000)
    noise = random.normal(size=(5000, 8)) * np.sqrt(1 - (LOADINGS**2).sum(axis=0))
    return causes, pd.DataFrame(10 * (causes @ LOADINGS + noise) + 3, columns=list("abcdefgh"))


def test_a_rotation_changes_no_covariance_and_keeps_unit_variances():
    loadings = np.random.default_rng(0).normal(size=(3, 9))
    oblique = Factors(loadings, np.ones(9), np.eye(3)).promax()
    implied = oblique.loadings.T @ oblique.correlations @ oblique.loadings
    assert np.allclose(implied, loadings.T @ loadings)
    assert np.allclose(oblique.correlations.diagonal(), 1)


@pytest.mark.parametrize(("method", "correlation"), [("efa", 0.5), ("factor-ges", 0)])
def test_loadings_and_hidden_values_come_back_in_the_tables_terms(method, correlation):
    causes, table = two_factors(correlation)
    result = hiddencause.discover(table, method=method)
    assert {each.children for each in result.confounders} == {tuple("abcd"), tuple("efgh")}
    for found, values in zip(result.confounders, result.hidden_values.to_numpy().T, strict=True):
        true = int("e" in found.children)
        loadings = [found.loadings.get(name, 0) for name in table]
        assert np.allclose(loadings, 10 * LOADINGS[true], atol=0.6)
        assert np.corrcoef(values, causes[:, true])[0, 1] > 0.88
    if method == "efa":
        assert result.network.cause_correlations[0] == pytest.approx((1, 0.5), abs=0.04)


def test_varimax_agrees_with_statsmodels():
    loadings = np.random.default_rng(0).normal(size=(3, 12))
    ours = Factors(loadings, np.ones(12), np.eye(3)).varimax().loadings
    theirs = rotate_factors(loadings.T, "varimax")[0].T
    assert np.allclose(np.sort(np.abs(ours), axis=0), np.sort(np.abs(theirs), axis=0), atol=0.01)


def test_efa_finds_related_causes_and_none_in_noise():
    dataset = simulate("related", 0, degree=0)
    found = hiddencause.discover(dataset.table, method="efa").network
    assert score(dataset.truth, found)["f1_conf"] == 1
    noise = simulate("related", 0, degree=0, confounders=0).table
    assert not hiddencause.discover(noise, method="efa").confounders
