import os
import re

import pytest


@pytest.mark.slow
@pytest.mark.skipif("HIDDENCAUSE_DATA" not in os.environ, reason="needs the published data")
def test_the_tutorial_runs_and_its_claims_hold(plants, tmp_path, monkeypatch):
    page = (plants.parents[1] / "docs" / "tutorial.md").read_text(encoding="utf-8")
    (tmp_path / "examples").symlink_to(plants.parent)
    monkeypatch.chdir(tmp_path)
    session = {}
    exec("\n".join(re.findall(r"```python\n(.*?)```", page, re.DOTALL)), session)

    result, spurious, real = session["result"], session["spurious"], session["real"]
    assert len(result.confounders) == 5 and min(session["found"]) >= 0.9
    for trait in "ACENO":
        items = {f"{trait}{number}" for number in range(1, 6)}
        assert any(items <= set(cause.children) for cause in result.confounders)
    assert 100 < result.fit.effective_rows < 600
    assert result.fit.without_hidden_causes.parameters > result.fit.parameters + 10
    assert session["by_gender"][2] > session["by_gender"][1] and session["with_age"] < 0
    assert spurious.estimate == 0 and spurious.ignoring_hidden == pytest.approx(4, abs=0.5)
    assert 0 < real.low < 0.03 < real.high
