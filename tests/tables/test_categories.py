import numpy as np
import pandas as pd
import pytest

from hiddencause import InputError
from hiddencause.tables.measurements import select_measurements
from hiddencause.tables.reading import read_table
from hiddencause.tables.roles import Roles

ROWS = 120
RANDOM = np.random.default_rng(0)
NUMBERS = pd.DataFrame(RANDOM.normal(size=(ROWS, 3)), columns=["u", "v", "w"])
SITES = pd.Series(RANDOM.choice(list("ABCD"), ROWS))


def select(with_categories=True, categorical=None, ordinal=None, **columns):
    roles = Roles.of((), categorical, ordinal, None, None)
    return select_measurements(read_table(NUMBERS.assign(**columns)), roles, with_categories)


def test_two_levels_are_0_and_1_however_they_are_spelt(caplog):
    data = select(sex=["M", "f", " F", "m ", "n/a", None] * 20)
    np.testing.assert_array_equal(data.variables.sex[:6], [1, 0, 0, 1, np.nan, np.nan])
    assert data.two_level == ["sex"] and "sex" in data.annotations
    assert "0 for 'F' and 1 for 'M'" in caplog.text


@pytest.mark.parametrize(
    ("cells", "ordinal"),
    [
        (pd.Categorical(["c", "a", "b"] * 40, ["a", "unused", "b", "c"], ordered=True), None),
        (["Agree", "strongly disagree", "Neutral"] * 40, None),
        (["old", "young", "grown"] * 40, {"x": ["young", "grown", "old"]}),
        ([1, 3, 2] * 40, {"x": [3, 2, 1]}),
    ],
)
def test_ordered_levels_are_scores(cells, ordinal):
    data = select(x=cells, ordinal=ordinal)
    assert data.variables.x[:3].tolist() == [2, 0, 1] and not data.categories


@pytest.mark.parametrize("drop_first", [False, True])
def test_dummies_are_one_variable(drop_first):
    dummies = pd.get_dummies(SITES, prefix="site", drop_first=drop_first)
    data = select(**dummies, smoker=(NUMBERS.u + NUMBERS.v > 0).astype(int))
    assert list(data.variables) == ["u", "v", "w", "site", "smoker"] and data.categories == ["site"]
    assert (SITES.groupby(data.variables.site).nunique() == 1).all()


def test_codes_are_scores_until_the_user_says_otherwise(caplog):
    codes = pd.factorize(SITES)[0] + 1
    assert not select(clinic=codes).categories
    assert "'clinic' as ordered scores" in caplog.text and "--categorical" in caplog.text
    assert select(clinic=codes, categorical="clinic").categories == ["clinic"]


def test_labels_that_add_nothing_stay_out():
    data = select(
        site=SITES,
        region=SITES.isin(["A", "B"]).map({True: "north", False: "south"}),
        band=pd.cut(NUMBERS.u, [-9, -0.5, 0.5, 9], labels=list("xyz")).astype(str),
        comment=[f"seen by {number % 50}" for number in range(ROWS)],
    )
    assert list(data.variables) == ["u", "v", "w", "site"]


def test_labels_that_a_measurement_separates_widely_take_part():
    assert select(kind=SITES, size=NUMBERS.v + 20 * pd.factorize(SITES)[0]).categories == ["kind"]


def test_a_gap_is_a_level_and_so_is_none():
    data = select(drug=["none", "a", "b", None] * 30)
    assert data.coded["drug"].levels == ("a", "b", "none", "(missing)")


def test_a_method_without_categories_is_not_given_codes(caplog):
    assert list(select(False, site=SITES).variables) == ["u", "v", "w"]
    assert "only the method cdhc" in caplog.text


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"ordinal": "site"}, "levels of 'site' in order"),
        ({"ordinal": {"site": ["A", "B", "C"]}}, "lacks 'D'"),
        ({"categorical": "u"}, "120 levels"),
        ({"categorical": "sight"}, "Unknown column"),
    ],
)
def test_a_wrong_declaration_is_named(options, message):
    with pytest.raises(InputError, match=message):
        select(site=SITES, **options)
