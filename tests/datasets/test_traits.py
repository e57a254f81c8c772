"""The settings that make simulated tables more like real ones."""

import numpy as np
import pytest
from scipy.stats import kurtosis, skew

from hiddencause.datasets.dataset import random_source
from hiddencause.datasets.random_traits import draw_recipe
from hiddencause.datasets.recipes import GENERATORS, SIZES, Recipe, dataset_name
from hiddencause.datasets.synthetic import simulate

UNCONNECTED = {"degree": 0, "confounders": 0}


def pair_correlations(table):
    return table.corr().to_numpy()[np.triu_indices(table.shape[1], 1)]


def test_one_number_stands_for_a_range():
    assert dataset_name("sparse", 0, strength=2) == dataset_name("sparse", 0, strength=[2, 2])


def test_children_of_related_causes_correlate_as_their_causes_do():
    dataset = simulate("related", 0, rows=20_000, degree=0, cause_correlation=0.5)
    first, second = (each.loadings for each in dataset.truth.confounders[:2])
    between = dataset.table.corr().loc[list(first), list(second)]
    assert np.allclose(between, 0.5 * np.outer([*first.values()], [*second.values()]), atol=0.03)


def test_misfit_correlates_all_noise_slightly():
    table = simulate("misfit", 0, rows=20_000, **UNCONNECTED).table
    assert pair_correlations(table).std() == pytest.approx(0.3 / np.sqrt(30), rel=0.15)
    assert np.linalg.eigvalsh(table.corr())[-1] < 2.1


@pytest.mark.parametrize(
    ("generator", "levels", "fewest_above", "most_above"),
    [
        ("five-point", {1, 2, 3, 4, 5}, 0.84, 0.98),
        ("yes-no", {0, 1}, 0.3, 0.7),
        ("rare-yes", {0, 1}, 0.03, 0.1),
        ("many-zeros", None, 0.3, 0.7),
    ],
)
def test_coarse_columns_have_their_levels(generator, levels, fewest_above, most_above):
    table = simulate(generator, 0).table
    assert levels is None or all(set(table[name]) == levels for name in table)
    assert (table > table.min()).mean().between(fewest_above - 1e-3, most_above + 1e-3).all()


def test_counts_are_whole_and_overdispersed():
    table = simulate("counts", 0).table
    assert (table == table.round().abs()).all(axis=None)
    assert (table.var() > 1.5 * table.mean()).all()


@pytest.mark.parametrize("generator", ["five-point", "yes-no", "rare-yes", "many-zeros", "counts"])
def test_coarse_columns_keep_their_dependence_and_claim_no_slopes(generator):
    dataset = simulate(generator, 0, rows=4000, degree=0)
    (cause,) = dataset.truth.confounders
    assert not cause.loadings
    assert np.abs(pair_correlations(dataset.table[list(cause.children)])).mean() > 0.1
    assert np.abs(pair_correlations(dataset.table.drop(columns=[*cause.children]))).max() < 0.07


def test_measurement_error_is_its_share_of_each_column_and_is_not_inherited():
    exact = {"variables": 2, "degree": 1, "confounders": 0, "noise": 1, "weights": [1, 1]}
    table = simulate("noisy", 0, rows=50_000, **exact).table
    assert np.allclose(table.var(), 1 / 0.9, rtol=0.02)
    assert abs(pair_correlations(table)[0]) == pytest.approx(0.9 / np.sqrt(2), abs=0.01)


def test_repeated_rows_are_alike_within_a_subject_only():
    values = simulate("repeated", 0, rows=12_000, **UNCONNECTED).table.to_numpy()
    assert (values[0::12] * values[11::12]).mean() == pytest.approx(0.7, abs=0.03)
    assert (values[12::12] * values[11:-1:12]).mean() == pytest.approx(0, abs=0.03)


@pytest.mark.parametrize(
    ("shape", "skewness", "excess"),
    [("uniform", 0, -1.2), ("laplace", 0, 3), ("exponential", 2, 6)],
)
def test_noise_and_causes_have_their_shape_and_variance_one(shape, skewness, excess):
    pair = {"variables": 2, "children": 2, "degree": 0, "rows": 100_000, "loadings": [1, 1]}
    noise = simulate("sparse", 0, **pair, confounders=0, noise=1, noise_shape=shape).table.X1
    cause = simulate("sparse", 0, **pair, noise=1e-6, cause_shape=shape).table.X1
    for values in (noise, cause):
        assert (values.var(), abs(skew(values))) == pytest.approx((1, skewness), abs=0.1)
        assert kurtosis(values) == pytest.approx(excess, rel=0.15)


def test_curved_confounding_is_not_one_linear_factor():
    settings = {"variables": 12, "children": 12, "degree": 0, "noise": 1e-3}
    dataset = simulate("sparse", 0, **settings, confounding="curved")
    assert np.linalg.matrix_rank(dataset.table.corr(), tol=0.01) == 3
    assert not dataset.truth.confounders[0].loadings


def test_causes_of_causes_have_the_links_and_correlations_of_the_truth():
    settings = {"variables": 8, "confounders": 4, "children": 2, "degree": 0, "noise": 1e-6}
    dataset = simulate("sparse", 0, **settings, rows=50_000, cause_edge_probability=0.7)
    firsts = [next(iter(each.loadings.items())) for each in dataset.truth.confounders]
    causes = np.array([dataset.table[child] / loading for child, loading in firsts])
    assert np.allclose(np.cov(causes), dataset.truth.cause_correlations, atol=0.02)
    weights = np.zeros((4, 4))
    for link in dataset.truth.cause_links:
        weights[link.source, link.target] = link.weight
    assert weights.any()
    assert np.allclose(np.corrcoef(causes - weights.T @ causes), np.eye(4), atol=0.02)


def test_selection_correlates_three_independent_columns_as_truncation_must():
    table = simulate("sparse", 0, variables=6, rows=50_000, selection=0.5, **UNCONNECTED).table
    assert len(table) == 50_000
    # The upper half of a normal sum has lost 2/π of its variance.
    lost = 2 / np.pi / 3
    expected = [-lost / (1 - lost)] * 3 + [0] * 12
    assert np.allclose(np.sort(pair_correlations(table)), expected, atol=0.02)


def test_batches_shift_their_children_by_the_loading_and_nothing_else():
    dataset = simulate("batches", 0, rows=20_000, degree=0, loadings=[2, 2])
    means = dataset.table.groupby(dataset.recorded, observed=True).mean()
    shifts = np.sqrt(((means - np.roll(means, 1, axis=0)) ** 2).mean())
    children = dataset.truth.confounders[0].children
    assert np.allclose(shifts, 2 * shifts.index.isin(children), atol=0.06)
    assert simulate("batches", 0, confounders=0).recorded is None


def test_varied_tables_differ_in_their_traits_and_keep_their_sizes():
    recipes = [draw_recipe(GENERATORS["varied"], random_source(str(i))) for i in range(200)]
    fixed = {name for name in Recipe.model_fields if len({getattr(r, name) for r in recipes}) == 1}
    unused = {"edge_probability", "strength", "confounder_deviation", "groups", "random_traits"}
    assert fixed == {*SIZES, *unused}
    for number in range(40):
        assert simulate("varied", number, rows=50, confounders=number % 3).table.shape == (50, 30)
