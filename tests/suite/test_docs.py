"""The examples of the suite's pages, as a reader would copy them."""

import json
import os
import re
import subprocess
from pathlib import Path

import pandas as pd
import pytest
import yaml

from hiddencause.datasets.download import FOLDER_VARIABLE
from hiddencause.network import Network
from hiddencause.suite.config.settings import ExtraMethod, Settings, load_settings

DOCS = Path(__file__).parents[2] / "docs"
PAGES = ("suite.md", "adding-a-method.md", "cluster.md", "own-experiments.md")


def blocks(page):
    return re.findall(r"^```(\w+)\n(.*?)^```", (DOCS / page).read_text(), re.DOTALL | re.MULTILINE)


def follow(page, project, preamble=""):
    """Save the blocks that begin with a file's name, and run the commands."""
    for language, text in blocks(page):
        if named := re.match(r"# (\S+\.\w+)\n", text):
            (project.folder / named[1]).write_text(text)
        elif language == "sh":
            command = ["bash", "-ec", preamble + text]
            subprocess.run(command, cwd=project.folder, env=project.environment, check=True)


@pytest.mark.parametrize("page", PAGES)
def test_configs_and_network_files_are_valid(page):
    for language, text in blocks(page):
        if language == "yaml":
            assert load_settings(yaml.safe_load(text)) != load_settings({})
        elif language == "json":
            assert Network.from_dict(json.loads(text)).confounders


def test_every_setting_and_study_is_documented():
    text = "".join((DOCS / page).read_text() for page in PAGES)
    keys = {*Settings.model_fields, *ExtraMethod.model_fields, *load_settings({}).studies}
    assert not [key for key in keys if not re.search(rf"[`{{ ]{key}[`:=]", text)]


@pytest.mark.slow
def test_adding_a_method(project):
    follow("adding-a-method.md", project)
    scores = project.scores()
    assert set(scores["method"]) == {"cdhc", "3off2", "mine", "oracle"}
    assert set(scores["status"]) == {"ok"}
    assert set(scores.loc[scores["method"] == "oracle", "f1_net"]) == {1}
    assert "test of mine against" in (project.results / "report.html").read_text()


@pytest.mark.slow
def test_own_experiments(project):
    follow("own-experiments.md", project)
    means = project.scores().query("method == 'cdhc'").groupby("param_strength")["f1_conf"].mean()
    assert means[0.25] < means[1]


@pytest.mark.slow
@pytest.mark.parametrize("as_module", [False, True])
def test_a_rule_of_ones_own(project, as_module):
    page = "own-rules.md"
    snakefile, module = (text for _, text in blocks(page) if "SNAKEFILE" in text)
    files = dict(re.findall(r"```\w+\n# (\S+)\n(.*?)```", (DOCS / page).read_text(), re.DOTALL))
    files["Snakefile"] = snakefile.replace("include: SNAKEFILE", module) if as_module else snakefile
    for name, text in files.items():
        (project.folder / name).write_text(text)
    (commands,) = (text for language, text in blocks(page) if language == "sh")
    subprocess.run(
        ["bash", "-ec", commands], cwd=project.folder, env=project.environment, check=True
    )
    counts = pd.read_csv(project.folder / "results/quick/count_errors.csv")
    assert counts.groupby("method").size().to_dict() == {"3off2": 10, "efa": 10}
    # 3off2 marks pairs and names no cause, and the example has one.
    assert set(counts.loc[counts["method"] == "3off2", "count_error"]) == {-1}


@pytest.mark.slow
@pytest.mark.parametrize("page", ["suite.md", "cluster.md"])
def test_the_long_runs_can_be_planned(page, project):
    if FOLDER_VARIABLE not in os.environ:
        pytest.skip(f"needs the real data in {FOLDER_VARIABLE}")
    project.environment[FOLDER_VARIABLE] = str(Path(os.environ[FOLDER_VARIABLE]).absolute())
    only_plan = 'hiddencause() { command hiddencause "$@" --dry-run --quiet rules >>plans; }\n'
    follow(page, project, only_plan)
    commands = sum(text.count("hiddencause run") for kind, text in blocks(page) if kind == "sh")
    assert (project.folder / "plans").read_text().count("Building DAG") == commands
