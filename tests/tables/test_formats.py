import csv
import gzip
import json
import zipfile

import networkx
import numpy as np
import pandas as pd
import pyarrow as pa
import pyreadstat
import pytest

import hiddencause
from hiddencause.cli import main
from hiddencause.errors import InputError
from hiddencause.network import Edge, Network
from hiddencause.output import exports
from hiddencause.result import Result
from hiddencause.tables.measurements import select_measurements
from hiddencause.tables.reading import read_table

NOISE = np.random.default_rng(0).normal(size=(200, 7))
CLEAN = pd.DataFrame(NOISE[:, 1:] + NOISE[:, :1], columns=["read", *"bcdef"]).round(3)
TEXT = CLEAN.to_csv(index=False)


def zipped(path, **members):
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in {"__MACOSX/._data.csv": "x", **members}.items():
            archive.writestr(name, content)


def assert_clean(table):
    pd.testing.assert_frame_equal(table.reset_index(drop=True).astype(float), CLEAN)


WRITERS = {
    "dta": lambda path: CLEAN.to_stata(path, write_index=False),
    "sav": lambda path: pyreadstat.write_sav(CLEAN, path),
    "xpt": lambda path: pyreadstat.write_xport(CLEAN, path),
    "feather": CLEAN.to_feather,
    "parquet": CLEAN.to_parquet,
    "csv.gz": lambda path: path.write_bytes(gzip.compress(TEXT.encode())),
    "zip": lambda path: zipped(path, **{"folder/data.CSV": TEXT}),
}


@pytest.mark.parametrize("suffix", WRITERS)
def test_formats_in_any_letter_case_zipped_or_damaged(suffix, tmp_path):
    path = tmp_path / f"table.{suffix.upper()}"
    WRITERS[suffix](path)
    assert_clean(read_table(path))
    if suffix != "zip":
        zipped(tmp_path / "all.zip", **{path.name: path.read_bytes()})
        assert_clean(read_table(tmp_path / "all.zip"))
    path.write_bytes(path.read_bytes()[:100])
    with pytest.raises(InputError, match="Cannot read"):
        read_table(path)


def test_an_archive_of_several_files_needs_a_choice(tmp_path):
    zipped(tmp_path / "all.zip", **{"a.csv": TEXT, "b.csv": "x"})
    with pytest.raises(InputError, match="'a.csv' and 'b.csv'.*--sheet"):
        read_table(tmp_path / "all.zip")
    assert_clean(read_table(tmp_path / "all.zip", sheet="a.csv"))


def test_spss_labels_stay_numbers_and_its_missing_values_are_gaps(tmp_path):
    table = CLEAN.assign(item=[1.0, 2, 3, 9] * 50)
    labels = {"item": {1: "never", 2: "often", 3: "always", 9: "refused"}}
    path = tmp_path / "survey.sav"
    pyreadstat.write_sav(table, path, variable_value_labels=labels, missing_ranges={"item": [9]})
    np.testing.assert_array_equal(read_table(path)["item"], [1, 2, 3, np.nan] * 50)


def test_a_hidden_sheet_is_read_only_by_name(tmp_path):
    with pd.ExcelWriter(tmp_path / "book.xlsx") as book:
        CLEAN.head(20).to_excel(book, sheet_name="shown", index=False, startrow=2)
        CLEAN.to_excel(book, sheet_name="old", index=False)
        book.sheets["old"].sheet_state = "hidden"
    assert read_table(tmp_path / "book.xlsx", header=3).shape == (20, 6)
    assert len(read_table(tmp_path / "book.xlsx")) == 20
    assert_clean(read_table(tmp_path / "book.xlsx", sheet="old"))


def test_columns_of_lists_are_left_out_by_name(tmp_path, caplog):
    CLEAN.assign(tags=[[1, 2]] * 200, about=[{"a": 1}] * 200).to_parquet(tmp_path / "t.parquet")
    assert_clean(select_measurements(read_table(tmp_path / "t.parquet")).variables)
    assert "'tags' and 'about'" in caplog.text


def test_options_correct_every_guess(tmp_path):
    path = tmp_path / "table.txt"
    path.write_text("вес:7:c\nx:y:z\n1.234:2:5\n567:3:1\n", encoding="cp1251")
    options = {"separator": ":", "encoding": "cp1251"}
    table = read_table(path, header=1, decimal=",", **options)
    assert table.to_dict("list") == {"вес": [1234, 567], "7": [2, 3], "c": [5, 1]}
    assert read_table(path, header=[1, 2], decimal=".", **options)["вес x"].iloc[0] == 1.234
    path.write_text("1,2,3\n4.5,5.5,6.5\n7.5,8.1,1.5\n")
    assert read_table(path, header=False).shape == (3, 3)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"header": 0}, "from 1"),
        ({"header": 500}, "cannot be line 500"),
        ({"decimal": ";"}, "decimal must be"),
        ({"separator": ",,"}, "one ASCII character"),
        ({"encoding": "base64"}, "Unknown encoding"),
        ({"missing": {"reed": 9}}, "Did you mean 'read'"),
        ({"seperator": ","}, "Did you mean 'separator'"),
    ],
)
def test_a_wrong_option_is_explained(options, cause, tmp_path):
    (tmp_path / "table.csv").write_text(TEXT)
    with pytest.raises(InputError, match=cause):
        read_table(tmp_path / "table.csv", **options)


def test_both_commands_take_the_options(tmp_path, capsys):
    path, options = tmp_path / "t.txt", ["--separator", ":", "--header", "1", "--missing", "-9"]
    path.write_text(CLEAN.to_csv(index=False, sep=":") + "-9:1:1:1:1:1\n")
    assert main(["discover", str(path), "--json", *options]) == 0
    printed = capsys.readouterr()
    assert json.loads(printed.out)["variables"] == list(CLEAN) and "1 missing" in printed.err
    experiments = (CLEAN[["b", "c"]] > 0).astype(int).assign(intervened=["", "b", "c", ""] * 50)
    path.write_text(experiments.to_csv(index=False, sep=":"))
    assert main(["noisy-or", str(path), *options]) == 0


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("row", [0, 199])
@pytest.mark.parametrize("arrow", [False, True])
def test_the_na_of_r_is_a_gap(row, arrow):
    column = CLEAN["b"].to_numpy().copy()
    column.view("u8")[row] = 0x7FF00000000007A2
    cells = pd.arrays.ArrowExtensionArray(pa.array(column)) if arrow else column
    expected = hiddencause.discover(CLEAN.assign(b=CLEAN["b"].drop(row)))
    assert hiddencause.discover(CLEAN.assign(b=cells)).network == expected.network


@pytest.mark.parametrize("dtype", [pd.ArrowDtype(pa.string()), "string[pyarrow]"])
def test_arrow_text_is_checked_like_any_other(dtype):
    table = CLEAN.astype(str).astype(dtype)
    assert_clean(read_table(table))
    table.loc[3, "c"] = "<LOD"
    with pytest.raises(InputError, match="'<LOD' in row 3"):
        hiddencause.discover(table)


@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
def test_hidden_values_lie_beside_the_input_rows_as_written(suffix, tmp_path):
    written = {"id": "007", "zip": "01234", "country": "NA", "dose": "-1.50", "day": 20200101}
    table = CLEAN.assign(**written).astype(object).assign(id=[f"{n:03}" for n in range(200)])
    table.loc[[0, 50]] = None
    table.loc[199, list(CLEAN)] = None
    path = tmp_path / f"table.{suffix}"
    (table.to_csv if suffix == "csv" else table.to_excel)(path, index=False)
    result = hiddencause.discover(path, drop=["zip", "dose"])
    result.save_hidden_values(tmp_path / "hidden.csv")
    header, *rows = csv.reader((tmp_path / "hidden.csv").read_text().splitlines())
    assert header == [*written, "H1"] and len(rows) == 200
    assert rows[7][:-1] == list(map(str, written.values()))
    assert rows[0] == rows[50] == [""] * 6 and rows[199][::5] == ["199", ""]
    assert float(rows[51][-1]) == result.hidden_values["H1"]["051"]


def test_a_failed_write_leaves_the_earlier_file(tmp_path):
    path = tmp_path / "hidden.csv"
    path.write_text("earlier")
    path.chmod(0o600)
    with pytest.raises(InputError, match="full"), exports.writing(path, [".csv"], None) as draft:
        draft.write_text("half")
        raise OSError("the disk is full")
    assert path.read_text() == "earlier" and list(tmp_path.iterdir()) == [path]
    (link := tmp_path / "link.csv").symlink_to(path)
    with exports.writing(link, [".csv"], None) as draft:
        draft.write_text("whole")
    assert path.read_text() == "whole" and path.stat().st_mode & 0o777 == 0o600


def named(*names):
    network = Network(names, tuple(Edge(names[0], name) for name in names[1:]))
    return Result(network, "cdhc", np.ones(1, bool), pd.DataFrame(index=[0]))


def test_names_survive_in_graph_files_and_never_merge(tmp_path):
    result = named("a\xa0b", "a\\xa0b", "a b", "c\x1b", "c\\x1b")
    result.save_graph(tmp_path / "graph.graphml")
    nodes = list(networkx.read_graphml(tmp_path / "graph.graphml"))
    assert nodes[:3] == list(result.variables[:3]) and len(nodes) == 5
    assert "a\xa0b" in result.to_dot()


@pytest.mark.filterwarnings("error")
def test_missing_glyphs_give_one_notice_and_labels_stay_distinct(tmp_path, caplog):
    from hiddencause.output.labels import node_labels

    question = "How much do you agree with each of these statements about your work? "
    result = named("\U0010fff0", "\U0010fff1", question + "pay", question + "hours")
    result.save_plot(tmp_path / "picture.png")
    assert len(caplog.records) == 1 and "font" in caplog.text
    assert len(set(node_labels(result.variables)[0])) == 4
