"""Causes that leave no plain clique: related ones, faint ones, and those in dense graphs."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import hiddencause
from hiddencause.cdhc.answer import find_confounders
from hiddencause.cdhc.variant import Variant
from hiddencause.datasets.synthetic import simulate
from hiddencause.metrics.scores import score


def driven_by(causes, children, loadings, random):
    """Each cause has so many children; four more columns are noise."""
    values = random.normal(size=(len(causes), causes.shape[1] * children + 4))
    for i, cause in enumerate(causes.T):
        weights = random.choice([-1, 1], children) * random.uniform(*loadings, children)
        values[:, i * children : (i + 1) * children] += np.outer(cause, weights)
    return pd.DataFrame(values).add_prefix("X")


@pytest.mark.parametrize("count", [1, 2, 3])
@settings(max_examples=4, deadline=None, derandomize=True)
@given(seed=st.integers(0, 1000))
def test_correlated_causes_are_told_apart(count, seed):
    random = np.random.default_rng(seed)
    causes = random.multivariate_normal(np.zeros(count), 0.8 + 0.2 * np.eye(count), 400)
    result = hiddencause.discover(driven_by(causes, 7, (0.9, 1.3), random))
    expected = [{f"X{7 * i + child}" for child in range(7)} for i in range(count)]
    found = [set(each.children) for each in result.confounders]
    assert sorted(map(sorted, found)) == sorted(map(sorted, expected))
    for children, values in zip(found, result.hidden_values.to_numpy().T, strict=True):
        assert abs(np.corrcoef(values, causes[:, expected.index(children)])[0, 1]) > 0.9


@pytest.mark.parametrize("seed", range(3))
def test_a_faint_cause_of_many_columns_is_found(seed):
    random = np.random.default_rng(seed)
    table = driven_by(random.normal(size=(1000, 1)), 60, (0.22, 0.26), random)
    (confounder,) = hiddencause.discover(table).confounders
    assert len(set(confounder.children) & set(table.columns[:60])) > 50


def test_no_cause_is_invented_in_small_complete_modules():
    blocks = {"variables": 20, "block_size": 5, "block_probability": 0.8, "confounders": 0}
    tables = [simulate("modular", number, **blocks).table for number in range(60)]
    assert sum(bool(hiddencause.discover(table).confounders) for table in tables) <= 3


@pytest.mark.slow
def test_jointly_refitted_groups_find_more_in_dense_graphs():
    datasets = [simulate("dense", i, variables=35, confounders=2, children=6) for i in range(20)]

    def mean_f1(variant):
        answers = [(each.truth, find_confounders(each.table, 0, variant)) for each in datasets]
        return np.mean([score(*answer)["f1_conf"] for answer in answers])

    assert mean_f1(Variant()) > mean_f1(replace(Variant(), groups=False)) + 0.05
