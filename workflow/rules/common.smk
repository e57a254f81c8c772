import sys

from hiddencause.sources import fingerprint
from hiddencause.suite.session import (
    close_session,
    drop_rate_limit,
    exits_on_bad_input,
    is_forced,
    lock_results,
    open_session,
    serve_jobs,
)

# Checks the config. `wiring` has the rules' input and parameter functions.
wiring = open_session(config, workflow)
settings = wiring.plan.settings
RESULTS = str(wiring.plan.results)
LOGS = f"{RESULTS}/logs"
STUDY_OF_METHODS = "|".join(name for name, study in wiring.plan.studies.items() if study.collections)


def host_environment(wildcards):
    """No environment of its own: the job imports hiddencause, so it runs where Snakemake does."""
    return None


def study_files(study):
    return exits_on_bad_input(lambda wildcards: wiring.target_files(study))


# Snakemake reruns nothing for a change in a parameter that takes `output`, as these two do.
def python(wildcards, output):
    return sys.executable


def batch_flags(wildcards, output):
    return ["--recompute"] if is_forced(workflow, "run_batch", output[0]) else []


def noisy_or_batches(wildcards):
    batches = settings.noisy_or.batches(wildcards.name)
    return [f"{RESULTS}/noisy_or/{wildcards.name}/{batch}.csv" for batch in batches]
