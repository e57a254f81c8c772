import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import hiddencause
from hiddencause import InputError
from hiddencause.cli import main
from hiddencause.tables.matrices import IsMatrix, table_with
from hiddencause.tables.reading import read_table

NAMES = [f"q{number}" for number in range(1, 8)]
LOADINGS = np.array([0.8, 0.7, 0.8, 0.6, 0.8, 0.7, 0.0])
MATRIX = pd.DataFrame(np.outer(LOADINGS, LOADINGS) + np.diag(1 - LOADINGS**2), NAMES, NAMES).round(
    4
)
LOWER = np.tril(np.ones(MATRIX.shape, bool))
RAGGED = "\n".join(" ".join(map(str, row[: at + 1])) for at, row in enumerate(MATRIX.to_numpy()))
SPELLINGS = {
    "square": MATRIX.to_csv(),
    "unlabelled": MATRIX.to_csv(index=False),
    "reordered": MATRIX.iloc[:, ::-1].assign(note="ok").to_csv(),
    "lower": MATRIX.where(LOWER).to_csv(),
    "upper": MATRIX.where(LOWER.T).to_csv(sep="\t"),
    "decimal comma": MATRIX.to_csv(sep=";", decimal=","),
    "titled": "Table 2\n\n" + MATRIX.where(LOWER).to_csv() + "\nAll adults\n",
    "ragged": f"{' '.join(NAMES)}\n{RAGGED}\n",
    "tetrad": f"/Covariance\n500\n{' '.join(NAMES)}\n{RAGGED}\n",
}


@pytest.mark.parametrize("spelling", [*SPELLINGS, "workbook", "frame"])
def test_a_matrix_is_recognised_and_refused_as_a_table(spelling, tmp_path):
    source = MATRIX if spelling == "frame" else tmp_path / "matrix.txt"
    if spelling == "workbook":
        MATRIX.where(LOWER).to_excel(source := tmp_path / "matrix.xlsx")
    elif spelling != "frame":
        source.write_text(SPELLINGS[spelling])
    with pytest.raises(IsMatrix, match="correlation matrix of 7 variables.*--rows") as caught:
        read_table(source)
    pd.testing.assert_frame_equal(caught.value.matrix.covariance, MATRIX)
    assert caught.value.matrix.rows == (500 if spelling == "tetrad" else None)


def test_a_matrix_longer_than_the_head_of_a_file_is_read_whole(tmp_path):
    pd.DataFrame(np.eye(230) + 0.5).add_prefix("v").to_csv(tmp_path / "m.csv", index=False)
    with pytest.raises(IsMatrix, match="covariance matrix of 230"):
        read_table(tmp_path / "m.csv")


def test_a_damaged_matrix_is_not_taken_as_samples():
    for damaged in (MATRIX.mask(MATRIX == 0.42), MATRIX.iloc[:, :-1], MATRIX.assign(q2=0.3)):
        with pytest.raises(InputError, match="named like the columns"):
            read_table(damaged)


def test_a_square_table_of_samples_is_no_matrix():
    values = np.random.default_rng(0).random((12, 12))
    values[0, 1] = values[1, 0]
    assert read_table(values).shape == (12, 12)
    with pytest.raises(InputError, match="the table is not one"):
        hiddencause.discover(values, rows=100)


def test_the_loadings_are_those_that_made_the_matrix_in_its_units(caplog):
    units = np.arange(1.0, 8)
    result = hiddencause.discover(MATRIX * np.outer(units, units), rows=2000)
    (cause,) = result.confounders
    assert cause.loadings == pytest.approx(
        dict(zip(NAMES[:6], LOADINGS * units, strict=False)), 0.02
    )
    assert result.edges.empty and "without the rows themselves" in caplog.text
    with pytest.raises(InputError):
        _ = result.hidden_values


def test_tetrads_file_states_its_own_rows(tmp_path, capsys):
    (tmp_path / "m.txt").write_text(SPELLINGS["tetrad"])
    main(["discover", str(tmp_path / "m.txt"), "--drop", "q7"])
    assert "6 variables and 500 rows" in " ".join(capsys.readouterr().out.split())


def test_what_a_matrix_cannot_give_is_refused():
    impossible = MATRIX.copy()
    impossible.loc["q1", "q3"] = impossible.loc["q3", "q1"] = -0.64
    for table, options, message in [
        (impossible, {"rows": 100}, "not positive definite.*'q1'"),
        (MATRIX, {"rows": 100, "bootstrap": 5}, "bootstrap needs the rows"),
        (MATRIX, {"rows": 100, "time": "q1"}, "need the rows"),
        (MATRIX, {"rows": 10**9}, "cells"),
        (MATRIX, {"rows": 2.5}, "whole number"),
    ]:
        with pytest.raises(InputError, match=message):
            hiddencause.discover(table, **options)


@settings(max_examples=15, derandomize=True, deadline=None)
@given(st.integers(2, 9), st.integers(1, 40), st.integers(0, 1000))
def test_the_rows_that_stand_in_have_exactly_the_covariance(size, spare, seed):
    random = np.random.default_rng(seed)
    covariance = pd.DataFrame(random.normal(size=(20, size)) * random.lognormal(0, 3, size)).cov()
    np.testing.assert_allclose(table_with(covariance, size + spare).cov(), covariance, rtol=1e-7)
