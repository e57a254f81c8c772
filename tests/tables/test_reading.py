import csv
import gzip

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hiddencause.errors import InputError
from hiddencause.tables import limits
from hiddencause.tables.reading import read_table
from hiddencause.tables.spelling import to_number

NUMBERS = (np.random.default_rng(0).normal(size=(260, 3)) * [1, 3000, 5]).round(2)
CLEAN = pd.DataFrame(NUMBERS, columns=["Größe", "dose µg", "NA"])
NAMED = CLEAN.set_axis([f"mouse {number}" for number in range(len(CLEAN))])
TEXT = CLEAN.to_csv(index=False)
HEADER, BODY = TEXT.split("\n", 1)
EUROPEAN = str.maketrans(",.", ".,")


def formatted(spell, **options):
    return CLEAN.map(spell).to_csv(index=False, **options)


def summaries(*statistics, decimals=15):
    return CLEAN.agg(list(statistics)).round(decimals).to_csv(index=False, header=False)


SAVED_AS = {
    "plain": TEXT,
    "tabs": CLEAN.to_csv(index=False, sep="\t"),
    "spaces": CLEAN.to_csv(index=False, sep=" "),
    "numpy": "# " + CLEAN.to_csv(index=False, sep=" "),
    "padded": TEXT.replace(",", " , "),
    "quoted": CLEAN.to_csv(index=False, quoting=csv.QUOTE_ALL),
    "windows": TEXT.replace("\n", "\r\n").encode("cp1252"),
    "old mac": TEXT.replace("\n", "\r"),
    "byte-order mark": TEXT.encode("utf-8-sig"),
    "utf-16": CLEAN.to_csv(index=False, sep="\t").encode("utf-16"),
    "decimal commas": CLEAN.to_csv(index=False, sep=";", decimal=","),
    "quoted decimal commas": CLEAN.to_csv(index=False, decimal=","),
    "thousands commas": formatted("{:,.2f}".format),
    "thousands points": formatted(lambda x: f"{x:,.2f}".translate(EUROPEAN), sep=";"),
    "no-break spaces": formatted(lambda x: f"{x:,.2f}".replace(",", "\u202f")),
    "brackets": formatted(lambda x: f"({-x})" if x < 0 else x),
    "minus signs": TEXT.replace("-", "−"),
    "percent": formatted("{}%".format),
    "title": f"Liver study, 2024\n\n{TEXT}",
    "padded title": f"Liver study,,\nRows,260,\n,,\n{TEXT}",
    "title of two lines": f'"Liver\nstudy"\n\n{TEXT}',
    "comments": f"# made by a script, version 2, on Monday\n# seed 1\n{TEXT}",
    "separator line": f"sep=;\n{CLEAN.to_csv(index=False, sep=';')}",
    "group names": f"body,body,blood\n{TEXT}",
    "units": f"{HEADER}\ncm,-,%\n{BODY}",
    "blank rows": TEXT.replace("\n", "\n\n,,\n  \n", 5) + ",,\n\n",
    "empty column": TEXT.replace("\n", ",\n"),
    "separator after data": f"{HEADER}\n" + BODY.replace("\n", ",\n"),
    "footnote": f"{TEXT}\nSource: our lab\n",
    "totals": TEXT + ",".join(map(str, NUMBERS.sum(axis=0).round(2))),
    "unlabelled means": TEXT + summaries("mean"),
    "unlabelled rounded summaries": TEXT + summaries("sum", "mean", "std", "sem", decimals=2),
    "labelled means": NAMED.to_csv() + "Mean,1,2,3\nSD,1,2,3\n",
    "spelt-out summaries": NAMED.to_csv() + "Mean,1,2,3\nStd. Dev.,1,2,3\nSEM,1,2,3\n",
    "short summary": NAMED.to_csv() + "Total,1\n",
    "row numbers": CLEAN.to_csv(),
    "shuffled codes": CLEAN.set_axis(np.arange(260) * 7 % 260 + 1001).to_csv(index_label="tube"),
    "sample names": NAMED.to_csv(index_label="animal"),
    "row names of R": NAMED.to_csv(index_label=False, sep="\t"),
}


def saved(folder, content, name="table.csv"):
    path = folder / name
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def assert_clean(table):
    pd.testing.assert_frame_equal(table.reset_index(drop=True), CLEAN, check_exact=True)


@pytest.mark.parametrize("form", SAVED_AS)
def test_text_as_people_save_it(form, tmp_path):
    assert_clean(read_table(saved(tmp_path, SAVED_AS[form])))


@pytest.mark.parametrize("name", ["GRÖSSE DOSE ΜG", "ΔT δ¹³C µmol/m²", "рост", "身長"])
@pytest.mark.parametrize("rows", [3, 260])
def test_utf8_names_are_never_taken_for_another_encoding(name, rows, tmp_path):
    text = CLEAN.head(rows).rename(columns={"NA": name}).to_csv(index=False)
    assert list(read_table(saved(tmp_path, text))) == ["Größe", "dose µg", name]


def test_compressed_text(tmp_path):
    assert_clean(read_table(saved(tmp_path, gzip.compress(TEXT.encode()), "table.csv.gz")))


def test_parquet_keeps_its_row_names(tmp_path):
    NAMED.to_parquet(tmp_path / "table.parquet")
    table = read_table(tmp_path / "table.parquet")
    assert_clean(table)
    assert table.index[3] == "mouse 3"


def test_a_workbook_gives_its_largest_sheet_or_the_one_asked_for(tmp_path, caplog):
    path = tmp_path / "book.xlsx"
    with pd.ExcelWriter(path) as book:
        CLEAN.head(20).to_excel(book, sheet_name="pilot", index=False)
        NAMED.to_excel(book, sheet_name="all", startrow=3, startcol=1)
        book.sheets["all"]["A1"] = "Liver study"
    table = read_table(path)
    assert_clean(table)
    assert table.index[0] == "mouse 0" and "'pilot'" in caplog.text
    assert len(read_table(path, sheet="pilot")) == 20
    with pytest.raises(InputError, match="'pilot' and 'all'"):
        read_table(path, sheet="other")


def test_what_is_left_out_is_named(tmp_path, caplog):
    read_table(saved(tmp_path, f"Liver study\n{NAMED.to_csv(index_label='animal')}Total,1,2,3\n"))
    assert all(word in caplog.text for word in ("Liver study", "'animal'", "Total"))


def test_a_first_row_of_numbers_is_data_unless_it_looks_like_names(tmp_path):
    assert read_table(saved(tmp_path, BODY)).shape == CLEAN.shape
    for names in (["0", "1", "2"], ["7157", "672", "1956"]):
        table = read_table(saved(tmp_path, f"{','.join(names)}\n{BODY}"))
        assert list(table) == names and len(table) == len(CLEAN)


def test_a_first_row_with_gaps_or_stray_text_is_still_data(tmp_path):
    for first in ("1.5,,", "<LOD,2.5,3.5", "<LOD,<LOD,3.5"):
        table = read_table(saved(tmp_path, f"{HEADER}\n{first}\n{BODY}"))
        assert list(table) == list(CLEAN) and len(table) == len(CLEAN) + 1


def test_variables_in_rows(tmp_path, caplog):
    path = saved(
        tmp_path, NAMED.T.rename({"NA": "Na+"}).assign(about="text").to_csv(index_label="gene_id")
    )
    table = read_table(path, transpose=True)
    assert_clean(table.rename_axis(columns=None).rename(columns={"Na+": "NA"}))
    assert table.index[0] == "mouse 0" and "--transpose" not in caplog.text
    read_table(path)
    assert "--transpose" in caplog.text


def test_a_sample_called_max_is_not_a_summary(tmp_path):
    table = NAMED.assign(site="north").rename({"mouse 259": "Max"})
    assert len(read_table(saved(tmp_path, table.to_csv()))) == len(table)


@pytest.mark.parametrize("backend", ["numpy_nullable", "pyarrow"])
def test_other_column_types(backend):
    frame = CLEAN.assign(sample=NAMED.index, id=range(260)).convert_dtypes(dtype_backend=backend)
    assert_clean(read_table(frame).astype(float))


def test_sample_codes_keep_their_spelling(tmp_path):
    padded = CLEAN.set_axis([f"{number:03}" for number in range(260)]).to_csv(index_label="id")
    assert read_table(saved(tmp_path, padded.replace("\n", "\n,,,\n", 1))).index[7] == "007"
    CLEAN.to_excel(tmp_path / "book.xlsx")
    assert str(read_table(tmp_path / "book.xlsx").index[7]) == "7"


def test_ranks_are_not_row_numbers():
    assert read_table(CLEAN.rank(method="first")).shape == CLEAN.shape


def test_binary_experiments_keep_every_row(tmp_path):
    rows = ["yes;No;"] + ["no;NO;"] * 300 + ["no;TRUE;B", "yes;yes;A+B"]
    table = read_table(saved(tmp_path, "\n".join(["A;B;intervened", *rows])))
    assert table[["A", "B"]].sum().tolist() == [2, 2] and len(table) == 303
    assert table["intervened"].dropna().tolist() == ["B", "A+B"]


def test_the_callers_frame_is_left_alone():
    frame = CLEAN.astype(str).assign(id=range(len(CLEAN)))
    before = frame.copy()
    assert_clean(read_table(frame))
    pd.testing.assert_frame_equal(frame, before)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "is empty"),
        ("a,b\n", "no rows"),
        ("a,b\n" + "x,y\n" * 20, "no rows of numbers"),
        ("a,b,a\n1,2,3\n4,5,7\n", "called 'a'"),
        (bytes(range(256)), "not text"),
        ("a\tb\n1,234\t5\n567\t6\n", "could be 1.234 or 1234"),
        ("a;b\n1.234;5\n567;6\n", "could be 1.234 or 1234"),
        (f"{HEADER}\n1,2,3\n1,234.5,2,3\n{BODY}", "Line 3 has 4 cells"),
        (f"{TEXT}1,234.5,2,3\n{BODY}", "(?i)line 262"),
        (f"{HEADER}\n1,2,3\n1,3\n{BODY}", "Line 3 has 2 cells"),
        (f"Title\n\n{TEXT}\n\n1,3\n", "Line 266 has 2 cells"),
        (CLEAN.to_csv(index=False, sep=" ").replace("dose µg", "dose") + "1  3\n", "Line 262"),
        (CLEAN.assign(remark="").to_csv(index=False) + "1,3,\n", "Line 262 has 3 cells"),
        (",".join(["1"] * 3000), "3,000 columns"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_refusals_name_the_cause(content, cause, tmp_path):
    with pytest.raises(InputError, match=cause):
        read_table(saved(tmp_path, content))


@pytest.mark.parametrize("name", ["table.xlsx", "table.parquet", "table.csv.gz"])
def test_a_damaged_file_is_refused(name, tmp_path):
    with pytest.raises(InputError, match="Cannot read"):
        read_table(saved(tmp_path, "not what its name says", name))


@pytest.mark.parametrize("limit", ["MAX_FILE_BYTES", "MAX_CELLS"])
def test_size_limits(limit, tmp_path, monkeypatch):
    monkeypatch.setattr(limits, limit, 100)
    with pytest.raises(InputError, match="sample of its rows"):
        read_table(saved(tmp_path, TEXT))


@settings(derandomize=True)
@given(st.integers(-(10**12), 10**12))
def test_both_conventions_spell_the_same_number(hundredths):
    english = f"{hundredths / 100:,.2f}"
    assert (
        to_number(english, ".") == to_number(english.translate(EUROPEAN), ",") == hundredths / 100
    )


def test_last_rows_whose_category_sounds_like_a_summary_are_data(tmp_path):
    graded = CLEAN.assign(grade=["good"] * 250 + ["average"] * 10)
    assert_clean(read_table(saved(tmp_path, graded.to_csv(index=False))).drop(columns="grade"))


def test_a_line_may_end_in_a_gap_or_omit_its_remark(tmp_path):
    table = read_table(saved(tmp_path, f"{HEADER},remark\n1,2,,late\n1,2,,\n{BODY}Total,7\n"))
    assert table["NA"].isna().sum() == 2
    assert_clean(table.iloc[2:, :3])


@pytest.mark.parametrize("columns", [2, 40])
def test_a_typical_last_row_of_coarse_values_is_data(columns, tmp_path):
    random = np.random.default_rng(0)
    ratings = random.integers(1, 6, (300, columns))
    rare_counts = 9 * (random.random((300, columns)) < 0.02)
    for values in (ratings, rare_counts):
        table = pd.DataFrame([*values, values.mean(axis=0).round()]).add_prefix("item")
        assert len(read_table(saved(tmp_path, table.to_csv(index=False)))) == 301
