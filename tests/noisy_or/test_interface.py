"""Tables, questions, pictures and the command, on the shipped example."""

import json
import runpy
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

import hiddencause
from hiddencause.cli import main
from hiddencause.errors import InputError
from hiddencause.noisy_or import fit
from hiddencause.noisy_or.picture import draw_model
from hiddencause.noisy_or.reading import read_experiments

EXAMPLE = Path(__file__).parents[2] / "examples/greenhouse.csv"
RECIPE = runpy.run_path(str(EXAMPLE.with_name("simulate_greenhouse.py")))


@pytest.fixture(scope="module")
def model():
    return hiddencause.noisy_or.fit(EXAMPLE)


@pytest.fixture
def table():
    return pd.read_csv(EXAMPLE)


def test_the_example_gives_back_the_model_that_made_it(model):
    links = {
        (each.source, each.target): each.sign * each.strength for each in model.links.itertuples()
    }
    assert links == pytest.approx(RECIPE["LINKS"], abs=0.06)
    assert model.confounding[["first", "second"]].to_numpy().tolist() == [["mould", "aphids"]]
    assert model.adequacy.fits


def test_predictions(model):
    chance = model.probability({"leaf_loss": 1}, do={"mould": "yes", "aphids": True})
    assert chance == pytest.approx(1 - 0.95 * 0.6 * 0.4, abs=0.03)
    assert model.probability({"mould": 1}, do={"mould": 0}) == 0
    # Aphids are a sign of a warm spell, but putting them there brings no mould.
    plain = model.probability({"mould": 1})
    assert model.probability({"mould": 1}, do={"aphids": 1}) == pytest.approx(plain)
    assert model.probability({"mould": 1}, given={"aphids": 1}) > plain + 0.1


@pytest.mark.parametrize(
    ("question", "message"),
    [
        (({"mold": 1},), "Did you mean 'mould'"),
        (({"mould": 2},), "not 2"),
        (({},), "at least one"),
        (({"mould": 1}, {"damp": 1}, {"damp": 0}), "cannot happen"),
    ],
)
def test_bad_questions(model, question, message):
    with pytest.raises(InputError, match=message):
        model.probability(*question)


@pytest.mark.parametrize("words", [("no", "yes"), ("FALSE", "True"), (" No", "YES"), (0.0, 1.0)])
@pytest.mark.parametrize("form", ["frame", "csv", "semicolons", "parquet"])
def test_spellings_and_formats_give_the_same_answer(model, table, tmp_path, words, form):
    for name in model.variables:
        table[name] = table[name].map(dict(enumerate(words)))
    source = table if form == "frame" else tmp_path / f"table.{form}"
    if form == "parquet":
        table.to_parquet(source)
    elif form == "csv":
        table.to_csv(source)
    elif form == "semicolons":
        text = table.to_csv(sep=";", decimal=",", index=False)
        source.write_text(f"Greenhouse trial\n\n{text}", encoding="utf-16")
    assert fit(source).to_dict() == model.to_dict()


@pytest.mark.parametrize(
    ("column", "cell", "message"),
    [
        ("damp", 2, "'damp' is not binary in 1 row: row 7 holds '2'"),
        ("damp", 0.5, "holds '0.5'"),
        ("damp", "maybe", "holds 'maybe'"),
        ("intervened", "shade+dump", "Unknown variable 'dump'.*Did you mean 'damp'"),
    ],
)
def test_bad_cells_are_named(table, column, cell, message):
    table = table.astype(object)
    table.loc[7, column] = cell
    with pytest.raises(InputError, match=message):
        fit(table)


def test_remarks_are_left_out_and_named_but_a_variable_never_is(model, table, caplog):
    table["intervened"] = table["intervened"].str.upper()
    noted = table.assign(remarks="checked", tray=table.index % 12, unused=None)
    assert fit(noted).to_dict() == model.to_dict()
    assert "Left out 'remarks', 'tray' and 'unused'" in caplog.text
    with pytest.raises(InputError, match="'damp' is not binary"):
        fit(table.assign(damp=table["damp"].map({0: "dry", 1: "wet"})))


def test_other_refusals(table, tmp_path):
    table.rename(columns={"damp": "NA"}).to_csv(tmp_path / "sodium.csv", index=False)
    with pytest.raises(InputError, match="Rename the column 'NA'"):
        fit(tmp_path / "sodium.csv")
    with pytest.raises(InputError, match="needs one column called 'intervened'"):
        fit(table.drop(columns="intervened"))
    with pytest.raises(InputError, match="Unknown method 'magic'"):
        fit(table, "magic")


@pytest.mark.parametrize(
    ("names", "labels", "sets"),
    [
        (["CD4+", "CD4", "B"], ["CD4+", "CD4+B", "CD4+ + B", "B+CD4+"], [[0], [0, 2], [1, 2]]),
        (["1", "2", "3"], [None, 1, 3, 3], [[], [0], [2]]),
        (["1", "2", "3"], ["", "1+2", "2 + 1", "3"], [[], [0, 1], [2]]),
        (["Na", "K", "NO"], ["none", "Na", "-", "K+NO"], [[], [0], [1, 2]]),
    ],
)
def test_awkward_names_under_intervened(tmp_path, names, labels, sets):
    table = pd.DataFrame([[0, 1, 1], [1, 0, 1]] * 2, columns=names).assign(intervened=labels)
    table.to_csv(tmp_path / "table.csv", index=False)
    for source in (table, tmp_path / "table.csv"):
        randomised = read_experiments(source).randomised
        assert [flags.nonzero()[0].tolist() for flags in randomised] == sets


def test_the_picture_keeps_names_as_text(table, tmp_path):
    name = r"$\frac{cost$"
    model = fit(table.rename(columns={"damp": name}).replace({"intervened": {"damp": name}}))
    ax = Figure().subplots()
    model.plot(ax).savefig(tmp_path / "model.png")
    assert name in [text.get_text() for text in ax.texts]
    assert len(ax.patches) == len(model.links) + len(model.confounding)


def test_a_pair_can_be_drawn_as_both_linked_and_confounded(model, tmp_path):
    pair = pd.DataFrame({"first": ["shade"], "second": ["damp"]})
    figure = draw_model(model.variables, model.links, pair, Figure)
    figure.savefig(tmp_path / "model.png")
    assert len(figure.axes[0].patches) == len(model.links) + 1


def test_the_command(model, capsys, tmp_path):
    question = ["--predict", "leaf_loss=1", "--do", "damp=no", "ladybirds=1"]
    chance = model.probability({"leaf_loss": 1}, {"damp": 0, "ladybirds": 1})
    assert main(["noisy-or", str(EXAMPLE), *question, "--plot", str(tmp_path / "m.svg")]) == 0
    text = capsys.readouterr().out
    assert "when ladybirds is 0" in text
    assert f"P(leaf_loss=1 | do(damp=no, ladybirds=1)) = {chance:.4g}" in text
    assert "<svg" in (tmp_path / "m.svg").read_text()

    assert main(["noisy-or", str(EXAMPLE), *question, "--json"]) == 0
    content = json.loads(capsys.readouterr().out)
    assert content.pop("prediction")["probability"] == chance
    assert content == model.to_dict()


@pytest.mark.parametrize(
    "options", [["--do", "damp=1"], ["--predict", "damp"], ["--predict", "damp=0", "damp=1"]]
)
def test_the_command_refuses_half_a_question(options, capsys):
    assert main(["noisy-or", str(EXAMPLE), *options]) == 2
    assert capsys.readouterr().out == ""


def test_a_question_needs_values(model):
    with pytest.raises(InputError, match="names with values"):
        model.probability("mould")


def test_a_table_may_have_more_variables_than_an_integer_has_bits():
    cells = np.random.default_rng(0).integers(2, size=(200, 70))
    table = pd.DataFrame(cells).add_prefix("x").assign(intervened=["", "x0"] * 100)
    experiments = read_experiments(table)
    assert (len(experiments.variables), experiments.rows) == (70, 200)
