import json

import numpy as np
import pandas as pd
import pytest

import hiddencause
from hiddencause import InputError
from hiddencause.cli import main

SOIL = ["leaf_nitrogen", "leaf_potassium", "chlorophyll", "root_mass", "height"]


def chain(rows=500):
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(rows, 4)), columns=list("abcd"))
    return table.assign(b=table.b + table.a).assign(c=lambda t: t.c + t.b)


def arrows(result):
    return {" ".join(edge) for edge in result.edges[["source", "kind", "target"]].to_numpy()}


@pytest.mark.parametrize(
    "known", [{"exogenous": "c"}, {"tiers": [["c"], ["a", "b"]]}, {"require": [("c", "b")]}]
)
def test_knowledge_decides_what_the_data_cannot(known):
    assert arrows(hiddencause.discover(chain(), **known)) == {"c --> b", "b --> a"}


def test_knowledge_about_a_very_gappy_column_holds_in_both_fits():
    table = chain().assign(c=lambda t: t.c.mask(t.index < 200))
    assert "c --> b" in arrows(hiddencause.discover(table, exogenous="c"))


def test_the_command_reads_tetrads_knowledge(tmp_path, capsys):
    chain().to_csv(tmp_path / "t.csv", index=False)
    (tmp_path / "k.txt").write_text("/knowledge\naddtemporal\n1 c\n2 b\n3 a\n")
    main(["discover", str(tmp_path / "t.csv"), "--knowledge", str(tmp_path / "k.txt"), "--json"])
    edges = json.loads(capsys.readouterr().out)["edges"]
    assert {each["source"] + each["kind"] + each["target"] for each in edges} == {"c-->b", "b-->a"}


def test_two_labels_cause_their_columns_unless_they_are_an_outcome():
    table = chain()
    sex = np.random.default_rng(1).choice(["F", "M"], len(table))
    shifted = table.assign(d=table.d + 1.5 * (sex == "M"), sex=sex)
    assert "sex --> d" in arrows(hiddencause.discover(shifted))
    assert "d --> sex" in arrows(hiddencause.discover(shifted, outcomes="sex"))
    assert "sex" in hiddencause.discover(shifted, "ges").variables


def test_the_site_acts_on_the_hidden_fertility(plants):
    result = hiddencause.discover(plants)
    assert result.confounders[0].parents == {"site": pytest.approx(-1.2, abs=0.3)}
    assert "site" not in set(result.edges.source) and "site" in result.annotations
    assert [each.column for each in hiddencause.discover(plants, drop="site").follows] == ["site"]


def test_a_hypothesis_is_fitted_and_compared(plants, capsys):
    right = hiddencause.discover(plants, causes={"soil": SOIL})
    assert right.confounders[0].children == tuple(SOIL) and list(right.hidden_values) == ["soil"]
    assert abs(right.network.comparison.lead) < 5 and right.network.comparison.free_causes == 1
    main(["discover", str(plants), "--cause", "weather=light,water,seeds", "--json"])
    assert json.loads(capsys.readouterr().out)["comparison"]["lead"] < -10
    assert len(hiddencause.discover(plants, causes=2).confounders) == 2


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"exogenous": "e"}, "Unknown variable 'e'"),
        ({"exogenous": "a", "require": [("b", "a")]}, "'a' is exogenous"),
        ({"exogenous": "a", "method": "ges"}, "ges cannot honour prior knowledge"),
        ({"causes": 1, "method": "efa"}, "efa cannot honour a hypothesis"),
        ({"outcomes": "site"}, "a cause but not an effect"),
        ({"causes": 3}, "at most 1"),
        ({"causes": -1}, "takes their number"),
        ({"causes": {"h": ["a"]}}, "at least 2 children"),
        ({"causes": {"h": ["a", "x"]}}, "Unknown variable 'x' in the cause 'h'"),
        ({"causes": {"a": ["b", "c"]}}, "a name of its own"),
        ({"causes": {"h": ["a", "b"]}, "exogenous": "a"}, "cannot have a hidden cause"),
    ],
)
def test_what_cannot_hold_is_refused(options, message):
    with pytest.raises(InputError, match=message):
        hiddencause.discover(chain(60).assign(site=list("xyz") * 20), **options)
