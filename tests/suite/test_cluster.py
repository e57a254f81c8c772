import os
import subprocess

import pandas as pd
import pytest

pytestmark = pytest.mark.slow


@pytest.mark.skipif("HIDDENCAUSE_TEST_SLURM" not in os.environ, reason=".ci/slurm runs this")
def test_slurm_gives_the_scores_of_a_local_run(new_project):
    local, cluster = new_project(), new_project()
    for project in (local, cluster):
        body = "return {'edges': [('X1', 'X2')], 'confidence': table.X1.std() * params['k']}"
        project.add_method("it's {mine}", body, params={"k": 2}, memory=900, timeout=90)
        project.add_method("broken", "os.abort()")
        project.config["methods"] = ["cdhc"]
    local.run("--config", "count=3")
    cluster.hiddencause(
        *("run", "--workflow-profile", "slurm", "--config", "count=3"),
        # This cluster keeps no accounts.
        *("--slurm-no-account", "--slurm-status-command", "squeue"),
        *("--slurm-init-seconds-before-status-checks", "3", "--seconds-between-status-checks", "2"),
        *("--default-resources", "slurm_partition=main"),
    )
    pd.testing.assert_frame_equal(cluster.untimed_scores(), local.untimed_scores())

    queue = ["squeue", "--noheader", "--states=all", "--format=%T %m %l"]
    jobs = subprocess.check_output(queue, text=True).splitlines()
    # Three runs of 90 s, rounded up, and ten minutes to start; its memory and the supervisor's.
    assert "COMPLETED 1400M 15:00" in jobs
    assert "Nothing to be done" in cluster.run("--config", "count=3")


def test_the_paper_preset_needs_no_more_jobs_than_a_cluster_likes(project):
    project.config = {"preset": "paper"}
    plan = project.hiddencause(
        "run", "--dry-run", "--workflow-profile", "slurm", "--quiet", "rules"
    )
    assert "write_report" in plan
    assert int(plan.split("total")[-1].split()[0]) < 5000
