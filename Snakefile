# data set → method → answer → scores → figure → report. docs/suite.md explains the settings.
import sys

from snakemake.utils import min_version

from hiddencause.suite.job import job
from hiddencause.suite.session import close_session, lock_results, open_session, plainly, stop_polling

min_version("9.0")

wiring = open_session(config, workflow)
settings = wiring.plan.settings
RESULTS = str(wiring.plan.results)
RUN_JOB = "{sys.executable:q} -P -m hiddencause.suite.job {params.job:q} {output:q}"


rule all:
    input:
        f"{RESULTS}/report.html",
        f"{RESULTS}/scores.csv",
        wiring.all_target_files,
    message:
        "Finishing"
    default_target: True
    localrule: True


include: "workflow/rules/data.smk"
include: "workflow/rules/methods.smk"
include: "workflow/rules/scores.smk"
include: "workflow/rules/noisy_or.smk"
include: "workflow/rules/figures.smk"
include: "workflow/rules/report.smk"


onstart:
    lock_results(wiring)
    stop_polling(workflow)


onsuccess:
    close_session(wiring, set(workflow.dag_settings.targets))
