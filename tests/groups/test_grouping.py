import numpy as np
import pandas as pd
import pytest
from scipy.stats import multivariate_normal

from hiddencause.datasets.synthetic import simulate
from hiddencause.groups.grouping import find_grouping
from hiddencause.groups.mixture import fit_mixture
from hiddencause.groups.view import view_of


def shifted(shares, rows=600, columns=12, shift=2.5, seed=0):
    """Each group but the first is shifted on five columns of its own choice."""
    random = np.random.default_rng(seed)
    labels = random.choice(len(shares), rows, p=shares)
    means = np.zeros((len(shares), columns))
    for row in means[1:]:
        row[random.choice(columns, 5, replace=False)] = shift * random.choice([-1, 1], 5)
    values = random.normal(size=(rows, columns)) + means[labels]
    return pd.DataFrame(values).add_prefix("v"), labels


def agreement(found, labels):
    counts = pd.crosstab(found.labels, labels)
    return min(counts.max(axis=0).sum(), counts.max(axis=1).sum()) / len(labels)


def test_the_gain_is_the_likelihood_ratio_of_the_mixture():
    table, labels = shifted([0.3, 0.7], columns=5, shift=1.2)
    view = view_of(table.to_numpy(), np.full((600, 1), 600**-0.5))
    mixture = fit_mixture(view.scores, view.covariates, np.eye(2)[labels], 1)
    density = sum(
        np.mean(labels == at) * multivariate_normal(mean, mixture.covariance).pdf(mixture.points)
        for at, mean in enumerate(mixture.means)
    )
    alone = multivariate_normal(np.zeros(5)).logpdf(view.scores)
    assert mixture.gain == pytest.approx((np.log(density) - alone).sum(), abs=1e-3)


@pytest.mark.parametrize(
    "case",
    [
        {"shares": [0.5, 0.5]},
        {"shares": [0.95, 0.05]},
        {"shares": [0.95, 0.05], "rows": 1000, "shift": 2.2},
        {"shares": [0.25] * 4},
        {"shares": [0.4, 0.3, 0.3], "rows": 9000},
    ],
)
def test_groups_are_found(case):
    table, labels = shifted(**case)
    assert agreement(find_grouping(table), labels) > 0.97


def test_groups_are_found_behind_skew_gaps_copies_and_many_columns():
    table, labels = shifted([0.5, 0.5], shift=3)
    gaps = np.random.default_rng(1).random(table.shape) < 0.05
    for changed in (np.exp(table / 1.5), table.mask(gaps)):
        assert agreement(find_grouping(changed), labels) > 0.95
    assert agreement(find_grouping(pd.concat([table] * 2)), np.tile(labels, 2)) > 0.97
    wide = simulate("batches", 0, variables=200, rows=100, children=60)
    assert agreement(find_grouping(wide.table), wide.recorded.to_numpy(int)) > 0.97


@pytest.mark.parametrize("rows", [600, 3000])
def test_the_labels_ignore_order_and_units(rows):
    table, _ = shifted([0.5, 0.3, 0.2], rows, shift=2)
    random = np.random.default_rng(2)
    other = (table * random.normal(0, 50, 12) + 1000).iloc[random.permutation(rows), ::-1]
    np.testing.assert_array_equal(
        find_grouping(other).labels, find_grouping(table).labels[other.index]
    )


def test_groups_that_a_column_records_are_not_hidden():
    table, labels = shifted([0.4, 0.3, 0.3])
    assert find_grouping(table.assign(site=pd.Categorical(labels))) is None
    assert find_grouping(table.assign(dose=labels)) is None
    other, hidden = shifted([0.5, 0.5], shift=3.5, seed=1)
    both = (table + other) / np.sqrt(2)
    assert agreement(find_grouping(both.assign(site=pd.Categorical(labels))), hidden) > 0.95


@pytest.mark.parametrize(
    "generator", ["sparse", "curved", "skewed", "five-point", "counts", "many-zeros", "non-normal"]
)
def test_shapes_are_not_groups(generator):
    for number in range(100, 106):
        assert find_grouping(simulate(generator, number, variables=20).table) is None


def test_heavy_tails_are_not_groups():
    random = np.random.default_rng(0)
    for _ in range(6):
        values = random.normal(size=(500, 8)) / np.sqrt(random.chisquare(2, (500, 1)))
        assert find_grouping(pd.DataFrame(values)) is None
