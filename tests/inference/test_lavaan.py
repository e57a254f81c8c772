"""Our numbers against lavaan's. Run as a script, this file asks lavaan and stores its answers."""

import json
import shutil
import subprocess
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_diabetes, load_wine

from hiddencause import discover
from hiddencause.datasets.synthetic import simulate
from hiddencause.network import CauseLink, Confounder, Edge, Network
from hiddencause.observations import Observations
from hiddencause.output.lavaan import r_names
from hiddencause.result import Result

STORED = Path(__file__).with_name("lavaan.json")
INDICES = {
    "chisq": "chi_square",
    "df": "degrees_of_freedom",
    "pvalue": "p_value",
    "rmsea": "rmsea",
    "cfi": "cfi",
    "srmr": "srmr",
}


def given(table, network, **fields):
    """The result of a method that answered with this network."""
    rows = np.ones(len(table), bool)
    return Result(network, "cdhc", rows, table[[]], observations=Observations(table, **fields))


def _network(table, edges, *causes, **fields):
    arrows = tuple(Edge(*each.split(">")) for each in edges.split())
    return Network(tuple(table), arrows, causes, **fields)


def _plants():
    table = pd.read_csv(Path(__file__).parents[2] / "examples" / "plants.csv")
    table = table.drop(columns=["plant", "site"])
    edges = "light>height water>root_mass water>leaf_area height>leaf_area leaf_area>seeds"
    children = ("leaf_nitrogen", "leaf_potassium", "chlorophyll", "root_mass", "height")
    return given(table, _network(table, edges, Confounder(children)))


def _diabetes():
    """Exogenous columns, one of them without effect and one a cause of the hidden cause."""
    table = load_diabetes(as_frame=True, scaled=False).frame.drop(columns=["s2", "s4"])
    cause = Confounder(("bmi", "bp", "s3", "s5", "s6", "target"), parents={"age": None})
    network = _network(table, "sex>s3 sex>bp bmi>target", cause)
    return given(table, network, exogenous=("age", "sex", "s1"))


def _wine():
    """Correlated causes, a name that R must respell, and two columns that end a chain."""
    table = load_wine(as_frame=True).data.drop(columns=["magnesium", "alcalinity_of_ash"])
    table["proline"] /= 1000
    phenols = ("total_phenols", "flavanoids", "proanthocyanins", "od280/od315_of_diluted_wines")
    causes = Confounder(phenols), Confounder(("alcohol", "color_intensity", "proline"))
    edges = "malic_acid>hue ash>nonflavanoid_phenols"
    return given(table, _network(table, edges, *causes, cause_correlations=((1, 0.3), (0.3, 1))))


def _chain_of_causes():
    dataset = simulate("related", 0, variables=20, children=4)
    links = (CauseLink(0, 1), CauseLink(1, 2), CauseLink(0, 3), CauseLink(2, 3))
    network = Network(
        *[getattr(dataset.truth, name) for name in ("variables", "edges")],
        dataset.truth.confounders,
        cause_links=links,
    )
    return given(dataset.table, network)


def _measured_with_error():
    dataset = simulate("noisy", 0, variables=12, children=5)
    truth = dataset.truth
    errors = dict.fromkeys(truth.variables, 0.1)
    network = Network(truth.variables, truth.edges, truth.confounders, measurement_error=errors)
    return given(dataset.table, network)


CASES = {
    "plants": _plants,
    "diabetes": _diabetes,
    "wine": _wine,
    "chain of causes": _chain_of_causes,
    "measured with error": _measured_with_error,
}


def ask_lavaan(result, from_rows):
    """Its slopes and fit indices; from the table's own rows, or by our exported script."""
    with tempfile.TemporaryDirectory() as folder:
        script = result.to_lavaan(script=True)
        if from_rows:
            result.observations.variables.to_csv(Path(folder, "table.csv"), index=False)
            Path(folder, "model.lavaan").write_text(result.to_lavaan())
            script = (
                'library(lavaan)\nfit <- sem(readLines("model.lavaan"), read.csv("table.csv"))\n'
            )
        script += 'write.csv(parameterEstimates(fit, standardized = TRUE), "slopes.csv")\n'
        script += 'write.csv(c(fitMeasures(fit)), "indices.csv")\n'
        Path(folder, "fit.R").write_text(script)
        run = subprocess.run(["Rscript", "fit.R"], cwd=folder, capture_output=True, text=True)
        assert run.returncode == 0, run.stderr
        slopes = pd.read_csv(Path(folder, "slopes.csv"))
        indices = pd.read_csv(Path(folder, "indices.csv"), index_col=0)["x"]
    arrows = {}
    for row in slopes[slopes["op"].isin(["=~", "~"]) & (slopes["se"] > 0)].to_dict("records"):
        ends = (row["lhs"], row["rhs"])[:: 1 if row["op"] == "=~" else -1]
        name = " ".join(r_names(each.removesuffix("_true") for each in ends))
        arrows[name] = [float(f"{row[key]:.7g}") for key in ("est", "se", "std.all")]
    return {"model": result.to_lavaan(), "slopes": arrows, "fit": indices[list(INDICES)].to_dict()}


def assert_agreement(result, answer):
    loadings = result.loadings.rename(
        columns={"cause": "source", "child": "target", "loading": "weight"}
    )
    ours = pd.concat([loadings, result.edges])
    assert len(ours)
    for row in ours.itertuples():
        estimate, error, standardised = answer["slopes"][
            " ".join(r_names([row.source, row.target]))
        ]
        assert abs(row.weight - estimate) < 0.01 * error, row
        assert abs(row.standard_error - error) < 0.002 * error, row
        # lavaan standardises by the true values where we write them out.
        if "_true" not in answer["model"]:
            assert abs(row.standardised - standardised) < 0.001, row
    for theirs, name in INDICES.items():
        np.testing.assert_allclose(
            getattr(result.fit, name), answer["fit"][theirs], 1e-4, 1e-5, err_msg=name
        )


@pytest.mark.parametrize("name", CASES)
def test_the_numbers_are_those_that_lavaan_gave(name):
    result, answer = CASES[name](), json.loads(STORED.read_text())[name]
    assert result.to_lavaan() == answer["model"]
    assert_agreement(result, answer)


needs_r = pytest.mark.skipif(not shutil.which("Rscript"), reason=".ci/lavaan installs R")


@pytest.mark.slow
@needs_r
@pytest.mark.parametrize("name", CASES)
def test_lavaan_agrees_on_the_rows(name):
    result = CASES[name]()
    assert_agreement(result, ask_lavaan(result, from_rows=True))


@pytest.mark.slow
@needs_r
@pytest.mark.parametrize("generator", ["related", "five-point", "skewed"])
def test_the_script_of_a_learned_graph_gives_our_numbers(generator):
    table = simulate(generator, 1, variables=20).table
    result = discover(table.rename(columns={"X1": "it's; \\ #", "X2": "if", "X3": "3 ~ x"}))
    assert_agreement(result, ask_lavaan(result, from_rows=False))


@pytest.mark.slow
@needs_r
def test_the_script_survives_columns_of_very_different_scales():
    plain = _measured_with_error()
    table = plain.observations.variables
    edges = tuple(Edge(edge.source, edge.target) for edge in plain.network.edges)
    causes = tuple(Confounder(cause.children) for cause in plain.network.confounders)
    network = replace(plain.network, edges=edges, confounders=causes)
    result = given(table * np.logspace(-3, 5, table.shape[1]), network)
    answer = ask_lavaan(result, from_rows=False)
    assert answer["fit"]["cfi"] == pytest.approx(result.fit.cfi, abs=1e-5)
    estimate, error, _ = answer["slopes"][" ".join(result.edges.iloc[0, :2])]
    assert estimate / error == pytest.approx(
        result.edges.weight[0] / result.edges.standard_error[0], 1e-3
    )


if __name__ == "__main__":
    answers = {name: ask_lavaan(case(), from_rows=True) for name, case in CASES.items()}
    STORED.write_text(json.dumps(answers, indent=1) + "\n")
