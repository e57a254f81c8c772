"""The settings that make simulated tables more like real ones."""

import numpy as np
import pytest

from hiddencause.datasets.recipes import dataset_name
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
