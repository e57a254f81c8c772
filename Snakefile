# data set → method → answer → scores → figure → report. docs/suite.md explains the settings.
from snakemake.utils import min_version

min_version("9.14")


include: "workflow/rules/common.smk"


rule all:
    input:
        f"{RESULTS}/report.html",
        f"{RESULTS}/scores.csv",
        wiring.all_target_files,
    message:
        "Finishing"
    default_target: True
    localrule: True


# By priority, compilation and data come first and batches next. The short jobs that score and draw
# are left to fill the cores while the last batches end.
include: "workflow/rules/data.smk"
include: "workflow/rules/methods.smk"
include: "workflow/rules/scores.smk"
include: "workflow/rules/noisy_or.smk"
include: "workflow/rules/figures.smk"
include: "workflow/rules/report.smk"


onstart:
    lock_results(wiring)
    drop_rate_limit(workflow)
    serve_jobs(workflow)


onsuccess:
    close_session(wiring, set(workflow.dag_settings.targets))
