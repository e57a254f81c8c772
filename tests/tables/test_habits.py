"""Summaries, codes, shapes and headers: each is read rightly or named, and clean tables pass."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from hiddencause.errors import InputError
from hiddencause.tables.measurements import read_measurements
from hiddencause.tables.options import checked
from hiddencause.tables.roles import Roles

STATISTICS = {
    "Mittelwert": lambda t: t.mean(),
    "écart-type": lambda t: t.std(),
    "N": lambda t: t.count(),
    "CV%": lambda t: 100 * t.std() / t.mean(),
    "Range": lambda t: t.max() - t.min(),
    "最大": lambda t: t.max(),
    "mediana": lambda t: t.median(),
    "Q3": lambda t: t.quantile(0.75),
    "Итого": lambda t: t.sum(),
}


def measured(rows=60, columns=6, seed=0):
    values = np.random.default_rng(seed).normal(20, 2, (rows, columns)).round(2)
    return pd.DataFrame(values, [f"S{n}" for n in range(rows)]).add_prefix("v")


def rated(rows=200, columns=6, seed=0, low=1, high=5):
    values = np.random.default_rng(seed).integers(low, high + 1, (rows, columns))
    return pd.DataFrame(values, [f"S{n}" for n in range(rows)]).add_prefix("v")


def summaries(table, names):
    return pd.DataFrame({name: STATISTICS[name](table) for name in names}, table.columns).T.round(2)


def variables(source, drop=(), **options):
    return read_measurements(source, checked(options), Roles(tuple(drop)))[0].variables


@pytest.fixture
def read(tmp_path):
    def from_text(text, **options):
        (tmp_path / "table.csv").write_text(text, encoding="utf-8")
        return variables(tmp_path / "table.csv", **options)

    return from_text


def assert_same(table, clean):
    np.testing.assert_array_equal(table.to_numpy(), clean.to_numpy(float))


@pytest.mark.parametrize("labelled", [True, False])
@pytest.mark.parametrize("name", STATISTICS)
def test_one_summary_at_either_end(name, labelled, read):
    clean = measured()
    row = summaries(clean, [name])
    for parts in ([clean, row], [row, clean]):
        assert_same(read(pd.concat(parts).to_csv(index=labelled)), clean)


@pytest.mark.parametrize("labelled", [True, False])
@pytest.mark.parametrize(
    "clean", [measured(), measured(900), rated()], ids=["short", "long", "rated"]
)
def test_blocks_of_summaries_at_both_ends(clean, labelled, read):
    above, below = summaries(clean, ["N", "Mittelwert"]), summaries(clean, ["écart-type", "最大"])
    assert_same(read(pd.concat([above, clean, below]).to_csv(index=labelled)), clean)
    block = summaries(clean, list(STATISTICS))
    assert_same(read(pd.concat([clean, block]).to_csv(index=labelled)), clean)


def test_an_unknown_statistic_goes_with_the_known_ones(read, caplog):
    clean = measured()
    unknown = pd.DataFrame({"trimmed": clean.iloc[5:].mean().round(2)}).T
    for rest in (
        summaries(clean, ["N", "CV%"]),
        summaries(clean, ["Mittelwert"]).set_axis(["Mean"]),
    ):
        assert_same(read(pd.concat([clean, unknown, rest]).to_csv()), clean)
    assert "trimmed" in caplog.text


def test_coarse_means_go_with_the_summaries_beside_them(read):
    clean = measured(40, 5).round(1)
    block = summaries(clean, ["Mittelwert", "écart-type", "最大"]).round(1)
    assert_same(read(pd.concat([clean, block]).to_csv(index=False)), clean)


def test_each_group_may_have_its_own_means(read):
    clean = measured()
    groups = [clean[:20], clean[20:45], clean[45:]]
    parts = [part for each in groups for part in (each, summaries(each, ["Mittelwert", "N"]))]
    assert_same(read(pd.concat(parts).to_csv()), clean)


def test_a_data_frame_loses_its_summaries_too():
    clean = measured()
    assert_same(variables(pd.concat([clean, clean.describe()])), clean)


@settings(max_examples=20, derandomize=True, deadline=None, phases=[Phase.generate])
@given(st.integers(0, 10**6), st.sampled_from([15, 40, 600]), st.sampled_from([3, 8, 30]))
def test_clean_tables_are_left_alone(seed, rows, columns):
    random = np.random.default_rng(seed)
    related = random.normal(size=(rows, columns)) + 2 * random.normal(size=(rows, 1))
    kinds = [related.round(1), np.exp(related).round(), np.clip(related.round() + 3, 1, 5)]
    kinds += [related.round() + 2, random.poisson(1.5, related.shape), related.cumsum(axis=0)]
    values = kinds[seed % len(kinds)].astype(float)
    values = values[np.argsort(values.sum(axis=1))] if seed % 5 < 2 else values
    try:
        assert len(variables(values)) == rows
    except InputError as error:  # Short, coarse columns can be equal.
        assert "only repeat others" in str(error)


def coded(table, code, share=0.05):
    return table.mask(np.random.default_rng(1).random(table.shape) < share, code)


@pytest.mark.parametrize(
    ("clean", "code"),
    [
        *((rated(), code) for code in (9, 99, 98, -1, -9, -77)),
        (rated(high=7), 9),
        (rated(low=0, high=1), 9),
        (rated(low=0, high=10), 99),
        (rated(low=0, high=3, rows=600).clip(lower=rated(low=0, high=3, rows=600, seed=1)), -1),
        (rated(low=-3, high=3), -9),
        (rated(low=18, high=80), 99),
        (measured(), -1),
    ],
)
def test_a_code_is_named_and_then_read_as_a_gap(clean, code):
    with pytest.raises(InputError, match=f"--missing {code},"):
        variables(coded(clean, code))
    assert_same(variables(coded(clean, code), missing=code), coded(clean, np.nan))
    assert_same(variables(coded(clean, code), missing=[]), coded(clean, code))


def test_a_code_can_be_text_or_belong_to_one_column(read):
    clean = rated().assign(age=np.arange(200) % 17)
    table = clean.assign(v0=coded(clean.v0, 9), v1=coded(clean.v1.astype(object), "Refused"))
    with pytest.raises(InputError, match="cells of 'age' too.*v0=9"):
        read(table.to_csv(), missing="refused")
    expected = clean.assign(v0=coded(clean.v0, np.nan), v1=coded(clean.v1, np.nan))
    assert_same(read(table.to_csv(), missing=["refused", {"v0": "9"}]), expected)
    assert "v0" not in variables(table, drop=["v0", "v1"])


def test_a_lone_outlier_and_a_bipolar_scale_are_no_codes():
    table = rated().assign(v0=lambda t: t.v0.replace({3: -1, 4: -2, 5: 1}))
    table.iloc[7, 1] = 9
    assert_same(variables(table), table)


@pytest.mark.parametrize("names", [("variable", "value"), ("Merkmal", "Wert")])
def test_a_long_table_is_named(names, read):
    wide = measured().rename_axis("Proband").reset_index().assign(age=np.arange(60) % 23 + 20)
    long = wide.melt(["Proband", "age"], var_name=names[0], value_name=names[1])
    for table in (long, long.sort_values("Proband"), long.sample(frac=0.9, random_state=0)):
        with pytest.raises(InputError, match=f"long format.*columns='{names[0]}'"):
            read(table.to_csv(index=False))


def test_repeated_measures_of_several_variables_are_not_long():
    table = measured().assign(subject=np.arange(60) // 3, visit=["pre", "mid", "post"] * 20)
    assert_same(variables(table).drop(columns="visit"), measured())


def test_variables_in_rows_are_told_by_their_numbers(read):
    random = np.random.default_rng(0)
    symbols = ["".join(random.choice(list("ABCDEFGHK"), 6)) for _ in range(80)]
    levels = random.normal(8, 2, (80, 1)) + random.normal(0, 0.5, (80, 12))
    genes = pd.DataFrame(levels.round(3), symbols, [f"liver_{each}" for each in "abcdefghijkl"])
    for table in (genes, (2**genes).round()):
        with pytest.raises(InputError, match="--transpose"):
            read(table.to_csv())
    assert_same(read(genes.to_csv(), transpose=True), genes.T)
    assert_same(read(genes.to_csv(), transpose=False), genes)
    assert_same(read(genes.set_axis(measured(80).index).to_csv()), genes)


@pytest.mark.parametrize(("whole", "decimals"), [(100, 0), (1, 2), (24, 1)])
@pytest.mark.parametrize("shuffled", [False, True])
def test_shares_are_named_among_other_columns(whole, decimals, shuffled):
    parts = np.random.default_rng(0).dirichlet([8] * 7, 200)
    table = measured(200).join(pd.DataFrame(whole * parts, measured(200).index).round(decimals))
    with pytest.raises(InputError, match=f"add up to {whole} ") as caught:
        variables(table.sample(frac=1, axis=1, random_state=0) if shuffled else table)
    assert "'v" not in str(caught.value) and all(f"'{n}'" in str(caught.value) for n in range(7))


BODY = measured(columns=4).to_csv(header=False)
HEADERS = {
    "survey": ('id,Q1,Q2,Q3,Q4\nID,How?,Why?,Who?,When?\n{a},{b},{c},{d},{e}', "Q1,Q2,Q3,Q4"),
    "questions": ("id,Rate,,Age,Size\n,price,speed,In,In", "Rate price,Rate speed,Age In,Size In"),
    "merged": ("id,Pre,,Post,\n,a,b,a,b", "Pre a,Pre b,Post a,Post b"),
    "units": ("Study,,,,\n,Pre,,Post,\nid,a,b,a,b\n,mg,kg,mg,kg", "Pre a,Pre b,Post a,Post b"),
    "pandas": (",Pre,Pre,Post,Post\n,a,b,a,b\nid,,,,", "Pre a,Pre b,Post a,Post b"),
    "years above": (",2020,2020,2021,2021\nid,a,b,a,b", "2020 a,2020 b,2021 a,2021 b"),
    "numbers below": ("id,Pre,,Post,\n,1,2,1,2", "Pre 1,Pre 2,Post 1,Post 2"),
    "three levels": (",x,,y,\n,Pre,Post,Pre,\nid,a,a,a,b", "x Pre a,x Post a,y Pre a,y Pre b"),
    "merged down": ("id,age,blood,,\n,,a,b,c", "age,blood a,blood b,blood c"),
}  # fmt: skip


@pytest.mark.parametrize("form", HEADERS)
def test_headers_of_several_rows(form, read):
    header, names = HEADERS[form]
    table = read(f"{header}\n{BODY}")
    assert ",".join(table) == names
    assert_same(table, measured(columns=4))


@pytest.mark.parametrize(
    "extra",
    [
        {"X": np.arange(60) * 7 + np.arange(60) % 5},
        {"X.1": np.arange(60) + 1, "X": np.arange(60) + 3},
        {"rownames": np.arange(60) ** 2},
        {"visit": pd.date_range("2020-01-01", periods=60, freq="5D").strftime("%Y%m%d")},
        {"Datum": pd.date_range("2020-01-01", periods=60, freq="5D").strftime("%d%m%Y")},
        {"period": pd.date_range("2020-01-01", periods=60, freq="MS").strftime("%Y%m")},
    ],
    ids=lambda extra: "+".join(extra),
)
def test_identifiers_and_dates_are_no_variables(extra, read):
    table = pd.DataFrame(extra).join(measured().reset_index(drop=True))
    assert_same(read(table.to_csv(index=False)), measured())


def test_large_amounts_are_no_dates():
    table = measured().assign(X=lambda t: t.v0**3, people=lambda t: (t.v1**2 * 5e4).round())
    assert_same(variables(table), table)


@settings(max_examples=30, derandomize=True, deadline=None, phases=[Phase.generate])
@given(
    seed=st.integers(0, 1000),
    make=st.sampled_from([measured, rated]),
    above=st.lists(st.sampled_from(list(STATISTICS)), max_size=2, unique=True),
    below=st.lists(st.sampled_from(list(STATISTICS)), max_size=4, unique=True),
    code=st.sampled_from([None, None, -1, -9, 99]),
    habits=st.sets(st.sampled_from(["title", "questions", "dates", "blank", "note", "commas"])),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
)
def test_any_mix_of_habits_gives_the_clean_table_or_names_the_cause(
    tmp_path_factory, seed, make, above, below, code, habits, encoding
):
    clean = make(rows=80, seed=seed)
    if code:
        clean = coded(clean, np.nan, share=0.08)
    table = pd.concat([summaries(clean, above), clean.fillna(code or 0), summaries(clean, below)])
    if "dates" in habits:
        table.insert(0, "seen", pd.Series(20200101 + np.arange(80) % 28, clean.index, "Int64"))
    separator, decimal = ";," if "commas" in habits else ",."
    lines = table.to_csv(sep=separator, decimal=decimal, index_label="tube").splitlines()
    if "blank" in habits:
        lines.insert(1 + seed % len(lines), separator * table.shape[1])
    if "questions" in habits:
        lines.insert(1, separator.join(f"What is {name}?" for name in ["tube", *table]))
    lines = ["Liver study", ""] * ("title" in habits) + lines + ["Source: us"] * ("note" in habits)
    path = tmp_path_factory.mktemp("habits") / "table.csv"
    path.write_text("\n".join(lines), encoding=encoding)
    if code:
        with pytest.raises(InputError, match=f"--missing {code},"):
            variables(path)
    read = variables(path, missing=code)
    assert list(read) == list(clean)
    assert_same(read, clean)
