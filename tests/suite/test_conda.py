import os

import pytest

pytestmark = pytest.mark.slow


def test_an_environment_is_never_silently_ignored(project):
    project.add_method("mine", "return {'edges': []}", conda="envs/pandas.yaml")
    assert "add `--sdm conda`" in project.run(status=2)


@pytest.mark.skipif("HIDDENCAUSE_TEST_CONDA" not in os.environ, reason=".ci/conda runs this")
def test_methods_run_inside_their_environment(project):
    inside = "import sys; assert '.snakemake/conda' in sys.prefix, sys.prefix"
    project.add_method("function", f"{inside}\nreturn {{'edges': []}}", conda="envs/pandas.yaml")
    project.add_method("outside", f"{inside}\nreturn {{'edges': []}}")
    script = f"""{inside}; open(sys.argv[1], 'w').write('{{"edges": []}}')"""
    command = {"command": ["python", "-c", script, "{output}"], "conda": "envs/pandas.yaml"}
    project.config["extra_methods"]["command"] = command
    project.run("--sdm", "conda")
    statuses = project.scores().groupby("method")["status"].agg(set).to_dict()
    assert statuses == {"function": {"ok"}, "command": {"ok"}, "outside": {"error"}}
    assert "Nothing to be done" in project.run("--sdm", "conda")


@pytest.mark.skipif("HIDDENCAUSE_TEST_CONDA" not in os.environ, reason=".ci/conda runs this")
def test_a_cdt_learner_runs_in_the_environment_made_for_it(project):
    project.config["methods"] = ["cdt:RECI"]
    project.config["method_settings"] = {"cdt:RECI": {"conda": "envs/cdt.yaml"}}
    project.run("--sdm", "conda")
    scores = project.scores()
    assert list(scores["reason"]) == ["", ""]
    assert scores["f1_skeleton"].min() > 0
