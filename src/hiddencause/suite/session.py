"""What happens around the jobs: reading Snakemake's arguments, the lock, and the last words."""

import fcntl
import json
import os
import sys
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import wraps
from pathlib import Path
from typing import Any, TypeVar, cast

from snakemake.cli import get_argument_parser

from hiddencause.errors import InputError, unknown
from hiddencause.suite.config.settings import load_settings
from hiddencause.suite.job import job, run_job
from hiddencause.suite.planning.plan import Plan
from hiddencause.suite.wiring import Wiring

Function = TypeVar("Function", bound=Callable[..., Any])

#: The rules without wildcards that are no study.
_OTHER_TARGETS = ("all", "gather_scores", "write_report")


def plainly(function: Function) -> Function:
    """Bad input ends the workflow with one line and status 2, not with Snakemake's traceback."""

    @wraps(function)
    def wrapper(*arguments: Any) -> Any:
        try:
            return function(*arguments)
        except InputError as error:
            print(f"hiddencause: {error}", file=sys.stderr, flush=True)
            # Snakemake would catch SystemExit. No job has started yet, so nothing needs undoing.
            os._exit(2)

    return cast(Function, wrapper)


@plainly
def open_session(config: Mapping[str, Any], workflow: Any) -> Wiring:
    files = [Path(os.path.relpath(file)) for file in workflow.config_settings.configfiles]
    plan = Plan(load_settings(config), [file.parent for file in reversed(files)])
    _check_targets(plan)
    pairs = [
        f"{key}={value if isinstance(value, str) else json.dumps(value)}"
        for key, value in workflow.config_settings.config.items()
    ]
    uses_conda = any(way.name == "CONDA" for way in workflow.deployment_settings.deployment_method)
    options: dict[str, list] = {
        "--sdm": ["conda"] * uses_conda,
        "--config": pairs,
        "--configfile": files,
    }
    words = [
        str(word) for option, values in options.items() if values for word in (option, *values)
    ]
    return Wiring(plan, words, uses_conda)


def stop_polling(workflow: Any) -> None:
    """Lift Snakemake's default of 100 jobs a second, which no run here comes near.

    To keep a limit, its scheduler wakes once a second for every job that has ever finished.
    """
    limit = workflow.scheduling_settings.max_jobs_per_timespan
    if limit and (limit.max_jobs, limit.timespan) == (100, 1):
        workflow.scheduler.job_rate_limiter = None


def _check_targets(plan: Plan) -> None:
    """Snakemake would take a misspelt study for a file, and tells a Snakefile of no target."""
    for target in map(str, get_argument_parser().parse_known_args()[0].targets or ()):
        if "/" not in target and target not in [*plan.studies, *_OTHER_TARGETS]:
            raise InputError(unknown("target", target, plan.studies))


@plainly
def lock_results(wiring: Wiring) -> None:
    """Unlike Snakemake's own lock, this one ends with its process, however that ends."""
    results = wiring.plan.results
    results.mkdir(parents=True, exist_ok=True)
    lock = os.open(results / ".lock", os.O_CREAT | os.O_RDWR, 0o666)
    # Some cluster file systems have no locks.
    with suppress(OSError):
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise InputError(f"Another run is writing to {results}; let it finish.") from None


def close_session(wiring: Wiring, asked_for: set[str]) -> None:
    plan = wiring.plan
    if not asked_for or "all" in asked_for:
        for study, reason in plan.left_out.items():
            print(f"Left out {study}. {reason}", file=sys.stderr)
        print(f"The report is {(plan.results / 'report.html').absolute()}", file=sys.stderr)
        return
    _gather_existing_scores(wiring)
    for study in sorted(asked_for.intersection(plan.studies)):
        print(f"The figure is {Path(wiring.figure_files(study)[0]).absolute()}", file=sys.stderr)
    print("Run without a target to build the other studies and the report.", file=sys.stderr)


def _gather_existing_scores(wiring: Wiring) -> None:
    """Keep scores.csv abreast of a study built by name. A rule would have to build them all."""
    files = [file for file in map(wiring.scores_of, wiring.plan.studies) if Path(file).exists()]
    gathered = wiring.plan.results / "scores.csv"
    written = gathered.stat().st_mtime if gathered.exists() else 0
    if any(Path(file).stat().st_mtime > written for file in files):
        run_job(job("hiddencause.suite.scores.files:gather_scores", files=files), [gathered])
