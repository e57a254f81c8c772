import io

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hiddencause.datasets.synthetic import simulate
from hiddencause.errors import InputError
from hiddencause.tables.measurements import select_measurements
from hiddencause.tables.precision import rounding_error
from hiddencause.tables.reading import read_table
from hiddencause.tables.roles import Roles

FORMULAS = {
    "copy": (lambda t: t.X2, {"X2"}),
    "fahrenheit": (lambda t: 32 + 1.8 * t.X2, {"X2"}),
    "total": (lambda t: t.X1 + t.X2 + t.X5, {"X1", "X2", "X5"}),
    "difference": (lambda t: t.X3 - t.X4, {"X3", "X4"}),
    "mean": (lambda t: (t.X1 + t.X2 + t.X3) / 3, {"X1", "X2", "X3"}),
}
WRITERS = {
    "full": lambda table: table,
    "two decimals": lambda table: table.round(2),
    "six digits": lambda table: table.map(lambda cell: float(f"{cell:.6g}")),
    "single precision": lambda table: table.astype("float32"),
    "gaps": lambda table: table.mask(np.random.default_rng(0).random(table.shape) < 0.15),
}


def noise(rows=200, columns=6, seed=0):
    values = np.random.default_rng(seed).normal(3, 1, size=(rows, columns))
    return pd.DataFrame(values, columns=[f"X{number + 1}" for number in range(columns)])


def select(table, **options):
    return select_measurements(read_table(table), Roles(**options))


def refusal(table):
    with pytest.raises(InputError) as caught:
        select(table)
    return str(caught.value)


@pytest.mark.parametrize("shape", [(200, 6), (200, 30), (60, 80)])
@pytest.mark.parametrize("writer", WRITERS)
@pytest.mark.parametrize("formula", FORMULAS)
def test_a_derived_column_is_refused_with_exactly_its_sources(formula, writer, shape):
    derive, sources = FORMULAS[formula]
    table = WRITERS[writer](noise(*shape).assign(derived=derive))
    message = refusal(table)
    assert {name for name in table if repr(name) in message} == sources | {"derived"}


def test_shares_that_add_up_to_a_hundred_are_refused():
    table = noise().abs()
    assert "linear formula" in refusal((100 * table.div(table.sum(axis=1), axis=0)).round(1))


def test_a_weighted_score_is_refused_if_exact_and_mentioned_if_rounded(caplog):
    table = noise().assign(score=lambda t: 0.2 * t.X1 + 0.5 * t.X2 - 3 * t.X3)
    assert "'score' follows from 'X1', 'X2' and 'X3'" in refusal(table)
    select(table.round(3))
    assert "'score' follows from 'X1', 'X2' and 'X3'" in caplog.text


@pytest.mark.parametrize("number", range(8))
def test_nearly_collinear_tables_are_accepted(number, caplog):
    table = simulate("dense", number).table
    for version in (table, pd.read_csv(io.StringIO(table.to_csv(index=False))), table.round(3)):
        assert select(version).variables.shape == table.shape
    assert not caplog.text


@settings(max_examples=40, derandomize=True, deadline=None)
@given(
    st.sampled_from(["sparse", "hubs", "standardised", "modular"]),
    st.integers(0, 100),
    st.sampled_from([15, 25, 32, 300]),
    st.sampled_from([0, 1]),
)
def test_coarse_and_wide_tables_are_accepted(generator, number, rows, decimals):
    table = simulate(generator, number, variables=20, rows=rows, children=5).table.round(decimals)
    assert len(select(table).variables) == rows


def test_a_relation_must_hold_in_rows_outside_the_sample():
    table = noise(7000).assign(nearly=lambda t: t.X1)
    table.loc[1::2, "nearly"] += 1
    assert "nearly" in select(table).variables


@pytest.mark.parametrize(("spelling", "step"), [(".2f", 0.01), (".0f", 1), (".4g", 0.1)])
def test_the_rounding_error_is_that_of_the_last_place(spelling, step):
    column = np.array([float(f"{x:{spelling}}") for x in np.linspace(100.123, 987.654, 500)])
    assert rounding_error(column) == pytest.approx(step / 12**0.5)


def test_columns_that_are_not_measurements_are_named_and_kept_aside(caplog):
    extras = {"site": [f"plot {n // 4}" for n in range(200)], "flat": 0.1, "blank": np.nan}
    extras["day"] = pd.date_range("2024-01-01", periods=200)
    extras["batch"] = pd.Categorical(np.arange(200) % 40)
    data = select(noise().assign(rare=lambda t: t.X1.head(20) ** 2, **extras), drop=["X6"])
    assert list(data.variables) == ["X1", "X2", "X3", "X4", "X5"]
    assert set(data.annotations) == {"X6", "rare", *extras}
    assert all(repr(name) in caplog.text for name in ("rare", *extras))


def test_gaps_are_counted_by_column(caplog):
    table = noise().astype(object)
    table.loc[:2, "X2"] = ["n/a", "", None]
    table.loc[5, "X4"] = "?"
    assert select(table).variables.isna().sum().sum() == 4
    assert "'X2' (3) and 'X4' (1)" in caplog.text


@pytest.mark.parametrize(
    ("cell", "cause"),
    [
        ("<LOD", "'<LOD' in row 7"),
        ("1,5", "'1,5' in row 7"),
        ("12%", "'12%' in row 7"),
        (np.inf, "1 infinite value"),
        (-999, "code for a missing value"),
        (1e200, "Change its unit"),
    ],
)
def test_an_awkward_cell_is_refused_by_name(cell, cause):
    table = noise().astype(str).astype(object)
    table.loc[7, "X3"] = cell
    message = refusal(table)
    assert "'X3'" in message and cause in message


def test_columns_that_never_meet_are_refused():
    table = noise()
    table.loc[:99, "X1"] = table.loc[100:, "X2"] = np.nan
    assert "'X1' and 'X2' are almost never" in refusal(table)


def test_too_little_data_is_refused():
    assert "4 rows" in refusal(noise(4))
    assert "not numbers" in refusal(pd.DataFrame({"a": list("xy") * 9, "b": list("uvw") * 6}))


def test_copied_rows_are_named_but_rows_that_agree_by_chance_are_not(caplog):
    random = np.random.default_rng(0)
    select_measurements(pd.DataFrame(random.integers(3, size=(500, 3)), columns=list("abc")))
    assert "copies" not in caplog.text
    samples = pd.DataFrame(random.normal(size=(50, 3)), columns=list("abc"))
    select_measurements(pd.concat([samples] * 4))
    assert "150 of 200 rows are exact copies" in caplog.text
