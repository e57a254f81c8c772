import re

import pytest


@pytest.mark.slow
def test_the_tutorial_runs_and_its_claims_hold(plants, tmp_path, monkeypatch):
    page = (plants.parents[1] / "docs" / "tutorial.md").read_text(encoding="utf-8")
    (tmp_path / "examples").symlink_to(plants.parent)
    monkeypatch.chdir(tmp_path)
    session = {}
    exec("\n".join(re.findall(r"```python\n(.*?)```", page, re.DOTALL)), session)

    result, edges = session["result"], session["edges"]
    assert {"bmi", "bp", "hdl", "glucose"} <= set(result.confounders[0].children)
    assert 0.1 < result.stability.confounders[0].found < 0.5
    assert edges.stability.max() > 0.9 and edges.kind_stability.max() <= 0.8
    assert (
        (edges.source == "bp") & edges.target.isin(["age", "sex"]) & (edges.kind == "-->")
    ).any()
    assert session["by_site"].round(1).to_dict() == {"east": 0.6, "west": -0.5}
