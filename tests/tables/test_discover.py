import json
import shutil
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import hiddencause
from hiddencause.cli import main
from hiddencause.datasets.synthetic import simulate
from hiddencause.network import Network

#: Not in the model, but 3.6 standard errors from 0 in this sample.
CHANCE_EDGE = "height", "leaf_nitrogen"
CHILDREN = ("leaf_nitrogen", "leaf_potassium", "chlorophyll", "root_mass", "height")


@pytest.fixture(scope="module")
def result(plants):
    return hiddencause.discover(plants)


def test_the_example_gives_its_true_model_in_the_users_units(result):
    (confounder,) = result.confounders
    assert confounder.children == CHILDREN
    loadings = [confounder.loadings[child] for child in CHILDREN]
    assert loadings == pytest.approx([0.4, 0.3, 4, 0.6, 3], rel=0.15)
    weights = result.edges.set_index(["source", "target"]).weight.to_dict()
    weights.pop(CHANCE_EDGE, None)
    assert weights == pytest.approx(
        {
            ("light", "height"): 1.5,
            ("water", "root_mass"): 0.012,
            ("water", "leaf_area"): 0.1,
            ("height", "leaf_area"): 2,
            ("leaf_area", "seeds"): 0.3,
        },
        rel=0.2,
    )


def test_an_array_gets_numbered_names(plants):
    values = pd.read_csv(plants).select_dtypes("number").to_numpy()
    assert hiddencause.discover(values).confounders[0].children == ("X3", "X4", "X5", "X6", "X7")


def test_integer_column_labels_stay_usable_as_labels(plants):
    table = pd.DataFrame(pd.read_csv(plants).select_dtypes("number").to_numpy())
    result = hiddencause.discover(table, drop=table.columns[-1])
    (confounder,) = result.confounders
    assert confounder.children == (2, 3, 4, 5, 6) == tuple(sorted(confounder.loadings))
    assert set(result.edges.source) < set(result.variables) == set(table.columns[:-1])
    assert set(result.to_networkx()) == {*result.variables, "H1"}
    assert Network.from_dict(result.to_dict()).confounders[0].children == tuple("23456")


def test_saved_hidden_values_do_not_share_a_name_with_an_input_column(plants, tmp_path):
    result = hiddencause.discover(pd.read_csv(plants).assign(H1="earlier"))
    result.save_hidden_values(tmp_path / "hidden.csv")
    saved = pd.read_csv(tmp_path / "hidden.csv")
    assert saved["H1"].to_numpy() == pytest.approx(result.hidden_values["H1"].to_numpy())
    assert set(saved["H1 (input)"]) == {"earlier"}


def test_hidden_values_follow_the_callers_rows(plants, result):
    table = pd.read_csv(plants).sample(frac=1, random_state=0)
    table.loc[1000, "plant"] = "lost"
    values = hiddencause.discover(table).hidden_values["H1"]
    assert values.index.equals(table.index) and np.isnan(values[1000])
    expected = result.hidden_values["H1"][table["plant"][:-1]]
    np.testing.assert_allclose(values[:-1], expected, atol=1e-4)


@pytest.mark.parametrize("method", ["cdhc", "factor-ges"])
def test_gaps_in_most_rows_do_not_hide_the_confounder(method, plants):
    table = pd.read_csv(plants).select_dtypes("number")
    gappy = table.mask(np.random.default_rng(0).random(table.shape) < 0.12)
    assert gappy.isna().any(axis=1).mean() > 0.5
    confounders = hiddencause.discover(gappy, method).confounders
    assert any(set(CHILDREN[:3]) <= set(each.children) for each in confounders)


@pytest.mark.parametrize("method", ["ges", "3off2", "gfci"])
def test_a_rival_ignores_column_order_and_names(method):
    table = simulate("hubs", 0, variables=12, rows=150, children=4).table
    names = {name: f"L{at}" for at, name in enumerate(table.columns[::-1])}
    plain = hiddencause.discover(table, method).network.renamed(names)
    changed = hiddencause.discover(table[list(names)].rename(columns=names), method).network
    assert plain.edges and set(plain.edges) == set(changed.edges)


def test_the_bootstrap_does_not_depend_on_the_processes(plants):
    one, two = (hiddencause.discover(plants, bootstrap=6, jobs=jobs) for jobs in (1, 2))
    assert one.stability == two.stability
    stability = one.edges.set_index(["source", "target"]).stability
    assert stability.drop([CHANCE_EDGE], errors="ignore").min() > 0.6
    assert one.stability.confounders[0].found > 0.6
    assert one.to_dict()["confounders"][0]["stability"]["members"].keys() >= set(CHILDREN)


def test_the_command_prints_a_summary_and_writes_what_was_asked(plants, tmp_path, capsys):
    picture, graph, hidden = (tmp_path / name for name in ("a.png", "a.dot", "a.csv"))
    options = [f"--plot={picture}", f"--graph={graph}", f"--hidden-values={hidden}"]
    assert main(["discover", str(plants), *options]) == 0
    printed = capsys.readouterr()
    assert "cause of leaf_nitrogen, leaf_potassium, chlorophyll, root_mass and" in printed.out
    assert "'site'" in printed.err and "Left out" not in printed.out
    assert picture.read_bytes().startswith(b"\x89PNG") and "leaf_area" in graph.read_text()
    saved = pd.read_csv(hidden)
    assert saved[["plant", "site"]].equals(pd.read_csv(plants, usecols=[0, 1]))
    assert saved.groupby("site")["H1"].mean().diff()["west"] < -0.8


def test_json_is_a_network_file(plants, result, capsys):
    main(["discover", str(plants), "--json"])
    network = Network.from_dict(json.loads(capsys.readouterr().out))
    assert list(network.confounders) == result.confounders
    assert [tuple(vars(edge).values()) for edge in network.edges] == [
        tuple(row) for row in result.edges.iloc[:, :4].to_numpy()
    ]


def test_settings_reach_the_method(plants, capsys):
    main(["discover", str(plants), "--method", "ges", "--set", "penalty=1e4", "--json"])
    assert json.loads(capsys.readouterr().out)["edges"] == []


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--method", "gess"], "Did you mean 'ges'"),
        (["--method", "ges", "--set", "penalti=2"], "penalty=1.0"),
        (["--method", "ges", "--set", "penalty=high"], "must be a number"),
        (["--set", "seed=1"], "not a setting"),
        (["--seed", "-1"], "whole number"),
        (["--drop", "rain"], "Cannot drop 'rain'"),
        (["--plot", "picture.doc"], ".png"),
        (["--graph", "nowhere/graph.dot"], "no folder"),
    ],
)
def test_a_wrong_option_is_explained(options, cause, plants, capsys):
    assert main(["discover", str(plants), *options]) == 2
    printed = capsys.readouterr()
    assert cause in printed.err and not printed.out


def test_a_missing_file_is_one_line(capsys):
    assert main(["discover", "absent.csv"]) == 2
    assert capsys.readouterr().err.splitlines() == [
        "hiddencause: Cannot read absent.csv: No such file or directory"
    ]


def test_a_wide_table_is_refused_by_methods_that_need_rows():
    with pytest.raises(ValueError, match="at least 32 rows"):
        hiddencause.discover(np.random.default_rng(0).normal(size=(20, 30)), "ges")


def test_no_output_replaces_the_input(plants, tmp_path):
    table, link = tmp_path / "table.csv", tmp_path / "link.csv"
    shutil.copy(plants, table)
    link.symlink_to(table)
    assert main(["discover", str(table), "--hidden-values", str(link)]) == 2
    with pytest.raises(ValueError, match="input table"):
        hiddencause.discover(table, "ges").save_hidden_values(table)
    assert table.read_bytes() == plants.read_bytes()


def modules_loaded_by(code):
    script = f"import sys, hiddencause, hiddencause.cli\n{code}\nprint(*sys.modules)"
    return set(subprocess.check_output([sys.executable, "-c", script], text=True).split())


def test_help_imports_nothing_heavy():
    loaded = modules_loaded_by("hiddencause.cli.build_parser().format_help()")
    assert loaded.isdisjoint({"pandas", "numba", "numpy"})


def test_discover_imports_only_what_it_needs(plants):
    code = f"hiddencause.cli.main(['discover', {str(plants)!r}])"
    assert modules_loaded_by(code).isdisjoint({"matplotlib", "networkx", "joblib", "sklearn"})


def test_noisy_or_is_reachable_from_the_package():
    assert "hiddencause.noisy_or" in modules_loaded_by("hiddencause.noisy_or.fit")


def test_the_process_keeps_its_output_and_status(plants, tmp_path):
    (tmp_path / "folder.dot").mkdir()
    command = [sys.executable, "-m", "hiddencause", "discover", plants, "--method", "ges"]
    done = subprocess.run([*command, "--graph", tmp_path / "folder.dot"], capture_output=True)
    assert done.returncode == 2 and b"ges found" in done.stdout and b"Cannot write" in done.stderr
