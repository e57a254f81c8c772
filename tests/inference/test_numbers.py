import pickle
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from hiddencause import InputError, discover
from hiddencause.datasets.synthetic import simulate
from hiddencause.network import Confounder, Edge, Network
from hiddencause.tables.categories import Coded

NAMES = tuple("abcde")


def one_cause(rows=1000, seed=0):
    """Five children with a standardised loading of 0.8."""
    h, *noise = np.random.default_rng(seed).standard_normal((6, rows))
    table = pd.DataFrame({name: 0.8 * h + 0.6 * e for name, e in zip(NAMES, noise, strict=True)})
    return table, Network(NAMES, (), (Confounder(NAMES),), hidden_values=h[:, None]), h


def test_reliability_and_explained_variance_have_their_closed_forms(given):
    table, network, h = one_cause(5000)
    result = given(table, network)
    signal = 5 * 0.64 / 0.36
    assert result.reliability["H1"] == pytest.approx(signal / (1 + signal), abs=0.01)
    assert result.hidden_values["H1"].corr(pd.Series(h)) ** 2 == pytest.approx(0.9, abs=0.01)
    squares = result.loadings["standardised"] ** 2
    assert list(result.explained_variance) == pytest.approx(list(squares))


@pytest.mark.parametrize(
    ("generator", "response"),
    [
        ("related", "continuous"),
        ("related", "yes-no"),
        ("skewed", "continuous"),
        ("curved", "continuous"),
    ],
)
def test_the_refit_agrees_with_cdhc_and_with_itself(generator, response):
    table = simulate(generator, 0, variables=20, rows=800, response=response).table
    result = discover(table)
    for name, cause, own in zip(
        result.hidden_values, result.confounders, result.network.confounders, strict=True
    ):
        rows = result.loadings[result.loadings["cause"] == name]
        assert dict(zip(rows["child"], rows["loading"], strict=True)) == cause.loadings
        assert (
            abs(rows["loading"] - rows["child"].map(own.loadings)) < rows["standard_error"]
        ).all()
    found = result.network.hidden_values[:, 0]
    assert np.corrcoef(result.hidden_values["H1"], found)[0, 1] > 0.99
    pd.testing.assert_frame_equal(
        result.transform(table.iloc[5:8, ::-1]), result.hidden_values[5:8]
    )
    assert result.edges["curved"].any() == (generator == "curved")
    assert str(pickle.loads(pickle.dumps(result))) == str(result)


def test_a_row_with_gaps_gets_the_expectation_given_its_cells(given):
    table, network, _ = one_cause()
    result = given(table, network, missing={None: [99]})
    rows = pd.DataFrame([[1, 99, "NA", None, None], [None] * 5], ["first", "empty"], NAMES)
    loading = result.loadings["loading"][0]
    values = result.transform(rows)["H1"]
    assert values["first"] == pytest.approx(
        loading * (1 - table.a.mean()) / table.a.var(ddof=0), 1e-3
    )
    assert np.isnan(values["empty"])
    for faulty, message in (
        (table.iloc[:, 1:], "'a'"),
        (table.assign(b="x"), "'x'"),
        ([1, 2], "5 col"),
    ):
        with pytest.raises(InputError, match=message):
            result.transform(faulty)


def test_wild_copied_and_empty_rows_are_named_and_count_for_nothing():
    table = one_cause(400)[0]
    extra = pd.DataFrame(
        [[40, -40, 0, 0, 0], list(table.iloc[0]), [np.nan] * 5], list("wce"), NAMES
    )
    result, clean = discover(pd.concat([table, extra])), discover(table)
    assert result.left_out_rows.to_dict() == {"w": "far from the rest", "c": "a copy", "e": "empty"}
    pd.testing.assert_frame_equal(result.loadings, clean.loadings, rtol=1e-3)
    assert "far from the rest: 1 row (w)" in " ".join(str(result).split())


def test_a_u_shaped_edge_is_called_curved_and_does_not_bias_the_loadings(given):
    table, network, _ = one_cause()
    x = np.random.default_rng(1).uniform(-2, 2, len(table))
    table = table.assign(a=table.a + x**2, b=table.b + x**2, x=x)
    result = given(
        table, replace(network, variables=tuple(table), edges=(Edge("x", "a"), Edge("x", "b")))
    )
    assert (
        result.edges["curved"].all() and result.effect("x", "a").curved and "curved" in str(result)
    )
    assert list(result.loadings["loading"]) == pytest.approx([0.8] * 5, abs=0.06)


def test_an_unidentified_loading_has_no_interval(given):
    table = one_cause()[0][["a", "b"]]
    result = given(table, Network(("a", "b"), (), (Confounder(("a", "b")),)))
    assert result.loadings["low"].isna().all() and "does not identify" in " ".join(
        str(result).split()
    )
    assert result.fit.degrees_of_freedom == 0


def test_groups_and_categories_are_held_fixed_and_new_rows_get_labels(given):
    table, network, h = one_cause()
    random = np.random.default_rng(1)
    labels, sites = random.integers(3, size=(2, len(table)))
    table = table.assign(
        a=table.a + 6 * labels, b=table.b - 6 * labels, c=table.c + (sites == 1), site=1.0 * sites
    )
    grouping = Confounder(
        ("a", "b"), kind="groups", groups=3, group_means=dict.fromkeys("ab", (0, 1, 2))
    )
    causes, values = (*network.confounders, grouping), np.c_[h, labels]
    network = Network(tuple(table), (Edge("site", "c"),), causes, hidden_values=values)
    result = given(table, network, levels={"site": Coded(sites, ("east", "north", "west"))})
    assert list(result.loadings["loading"][:5]) == pytest.approx([0.8] * 5, abs=0.06)
    assert result.fit.p_value > 0.01 and result.fit.without_hidden_causes.parameters > 10
    new = table.assign(site=np.array(["East", "north", "west"])[sites])
    pd.testing.assert_frame_equal(result.transform(new), result.hidden_values)
    assert "3 groups" in str(result) and "c ~ site_north + site_west" in result.to_lavaan()
    with pytest.raises(InputError, match="'south'"):
        result.transform(new.assign(site="south"))
    with pytest.raises(InputError, match="categories"):
        result.effect("site", "c")


def test_a_matrix_gives_the_numbers_of_its_rows():
    table = one_cause()[0]
    result, whole = discover(table.cov(), rows=len(table)), discover(table)
    pd.testing.assert_frame_equal(result.loadings, whole.loadings, rtol=2e-3)
    with pytest.raises(InputError, match="matrix"):
        result.transform(table)


def test_repeated_measures_count_as_their_independent_rows():
    table = one_cause(600)[0]
    offsets = np.repeat(3 * np.random.default_rng(1).standard_normal((150, 5)), 4, axis=0)
    table = (table + offsets).assign(person=np.repeat(range(150), 4))
    result = discover(table, subject="person")
    assert result.fit.rows == 450
    assert list(result.loadings["loading"]) == pytest.approx([0.8] * 5, abs=0.1)
    pd.testing.assert_frame_equal(result.transform(table[:3]), result.hidden_values[:3])


def test_another_methods_undirected_chain_is_not_fitted_as_a_collider(given):
    table = pd.DataFrame(
        np.random.default_rng(0).standard_normal((500, 3)).cumsum(axis=1), columns=list("abc")
    )
    network = Network(tuple("abc"), (Edge("a", "b", "---"), Edge("c", "b", "---")))
    assert given(table, network, "ges").fit.p_value > 0.01


def test_a_method_without_a_whole_model_keeps_its_numbers_and_says_so():
    result = discover(one_cause()[0], "efa")
    assert result.confounders == list(result.network.confounders)
    assert result.loadings["low"].isna().all() and "no standard errors" in " ".join(
        str(result).split()
    )
    with pytest.raises(InputError, match="efa"):
        _ = result.fit


def test_nearly_singular_and_wide_tables_have_numbers(given):
    dense = simulate("dense", 0)
    result = given(dense.table, dense.truth)
    true = np.array([edge.weight for edge in dense.truth.edges])
    assert 0.9 < ((result.edges["low"] < true) & (true < result.edges["high"])).mean() < 0.99
    assert result.fit.rmsea < 0.02
    wide = simulate("sparse", 0, rows=40)
    result = given(wide.table, wide.truth)
    assert np.isnan(result.fit.chi_square) and result.edges["standard_error"].notna().all()


def test_a_slip_in_one_cell_sways_neither_the_loadings_nor_its_row(given):
    table, network, _ = one_cause()
    slipped = table.copy()
    slipped.loc[0, "a"] += 5.5
    clean, result = given(table, network), given(slipped, network)
    pd.testing.assert_frame_equal(result.loadings, clean.loadings, rtol=3e-3)
    assert result.hidden_values["H1"][0] == pytest.approx(clean.hidden_values["H1"][0], abs=0.3)
