"""What users stored with a release opens whole, and programs that follow its docs keep working."""

import json
import shutil
from base64 import urlsafe_b64encode
from importlib import import_module, metadata
from pathlib import Path

import pandas as pd
import pytest
import yaml

from hiddencause.cli import main
from hiddencause.network import Network
from hiddencause.suite.config.settings import load_settings
from hiddencause.suite.planning.batch_files import read_batch
from hiddencause.suite.planning.plan import Plan
from hiddencause.suite.scores.files import read_scores

ROOT = Path(__file__).parents[2]
RELEASED = ROOT / "tests" / "released" / "77abc34"


def holds(new, old):
    """Whether all of `old` stands in `new`, which may have further keys."""
    if isinstance(old, dict):
        return all(key in new and holds(new[key], value) for key, value in old.items())
    if isinstance(old, list):
        return len(new) == len(old) and all(map(holds, new, old))
    return new == old


def keys(content, prefix=""):
    if isinstance(content, dict):
        return {f"{prefix}{key}" for key in content}.union(
            *(keys(value, f"{prefix}{key}.") for key, value in content.items())
        )
    if isinstance(content, list):
        return set().union(*(keys(each, prefix) for each in content))
    return set()


@pytest.mark.parametrize(
    "path",
    [
        ":discover Result InputError",
        ".noisy_or:fit",
        ".cdhc.answer:find_confounders",
        ".cdhc.variant:Variant",
        ".learners.ges:ges",
        ".datasets.synthetic:simulate",
        ".datasets.reged:whole_reged reged_tasks",
        ".datasets.sos:sos_experiments",
        ".metrics.scores:score",
        ".noisy_or.experiments:Experiments",
        ".noisy_or.model:Graph",
        ".noisy_or.simulation:HiddenCauses as_table single_interventions",
    ],
)
def test_the_documented_imports_stay(path):
    module, names = path.split(":")
    assert all(callable(getattr(import_module(f"hiddencause{module}"), n)) for n in names.split())


def test_a_network_file_opens_whole(capsys):
    file = RELEASED / "plants.json"
    stored, read = json.loads(file.read_bytes()), Network.read(file).to_dict()
    # A label for readers, which follows from the position.
    del stored["confounders"][0]["name"]
    for key in ("variables", "edges", "confounders", "undecided", "confidence", "transforms"):
        assert holds(read[key], stored[key])
    assert main(["score", str(file), str(file), "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["f1_conf"] == 1


def test_noisy_or_keeps_the_keys_of_its_output(capsys):
    assert main(["noisy-or", str(ROOT / "examples" / "greenhouse.csv"), "--json"]) == 0
    stored = json.loads((RELEASED / "greenhouse.json").read_bytes())
    assert keys(stored) <= keys(json.loads(capsys.readouterr().out))


def test_the_same_config_exports_the_same_tables_and_truths(tmp_path):
    config = ["--configfile", str(RELEASED / "small.yaml")]
    assert main(["export", str(tmp_path), "decision_rates", *config]) == 0
    old = RELEASED / "exported"
    index = pd.read_csv(old / "index.csv")
    pd.testing.assert_frame_equal(pd.read_csv(tmp_path / "index.csv"), index)
    for table, truth in zip(index["table"], index["truth"], strict=True):
        pd.testing.assert_frame_equal(pd.read_csv(tmp_path / table), pd.read_csv(old / table))
        assert Network.read(tmp_path / truth) == Network.read(old / truth)


@pytest.fixture
def upgraded(project):
    """The user's folder, as the release left it."""
    shutil.copytree(RELEASED, project.folder, dirs_exist_ok=True, copy_function=shutil.copy)
    project.config = yaml.safe_load((RELEASED / "small.yaml").read_text())
    # A checkout gives files any order of times; the release wrote this one first.
    for batch in project.results.glob("runs/*/*/*.gz"):
        batch.touch()
    return project


def restore_snakemakes_records(project):
    text = (RELEASED / "snakemake_records.json").read_text()
    # As if numpy had not changed since: with another, the simulated tables might have.
    records = json.loads(text.replace(" 2.4.6", f" {metadata.version('numpy')}"))
    folder = project.folder / ".snakemake" / "metadata"
    folder.mkdir(parents=True)
    for file, record in records.items():
        (folder / urlsafe_b64encode(file.encode()).decode()).write_text(json.dumps(record))


def runs_of_mine(results):
    """Each holds its own timing, so a run that was made again would differ."""
    return [list(read_batch(file))[1:] for file in sorted(results.glob("runs/mine*/main/*.gz"))]


def test_an_unchanged_method_keeps_its_answers_and_a_changed_one_does_not(upgraded):
    restore_snakemakes_records(upgraded)
    upgraded.config |= {"methods": []}
    # The first point of the grid was stored under another time limit than today's.
    changed, _ = sorted(upgraded.folder.glob(".snakemake/metadata/*"))
    changed.write_text(changed.read_text().replace("600.0", "599.0"))
    upgraded.run("results/quick/scores/decision_rates.csv")
    old, new = runs_of_mine(RELEASED / "results/quick"), runs_of_mine(upgraded.results)
    assert list(map(holds, new, old)) == [False, True]


@pytest.mark.slow
def test_a_run_in_the_released_folder_gives_the_released_scores(upgraded):
    upgraded.run()
    old = read_scores(RELEASED / "results/quick/scores.csv")
    pd.testing.assert_frame_equal(upgraded.scores()[old.columns], old)


def test_a_config_that_sets_cdhcs_threads_still_runs():
    config = {
        "method_settings": {"cdhc": {"params": {"threads": 2, "margin": 3}}},
        "extra_methods": {
            "twin": {"builtin": "cdhc", "params": {"threads": [1, 2]}},
            "own": {"command": ["true", "{output}"], "params": {"threads": 2}},
        },
    }
    config["method_settings"]["cdhc"]["params_on"] = {"dense": {"threads": 4}}
    study = Plan(load_settings(config)).studies["summary"]
    params = {entry.spec.name: entry.spec.params_for("dense") for entry in study.entries}
    assert params["cdhc"] == params["twin[threads=1]"] == params["twin[threads=2]"] == {"margin": 3}
    assert params["own"] == {"threads": 2}
