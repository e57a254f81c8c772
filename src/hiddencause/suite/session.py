"""What happens around the jobs: reading the config, the lock, and the last words."""

import fcntl
import json
import os
import sys
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import wraps
from pathlib import Path
from typing import Any, TypeVar, cast

from hiddencause.errors import InputError, one_line
from hiddencause.suite.config.settings import load_settings
from hiddencause.suite.job import ONE_THREAD, drafts
from hiddencause.suite.job_server import start_server
from hiddencause.suite.planning.batch_files import SUFFIX, is_damaged
from hiddencause.suite.planning.plan import Plan
from hiddencause.suite.wiring import Wiring

Function = TypeVar("Function", bound=Callable[..., Any])


def exits_on_bad_input(function: Function) -> Function:
    """Bad input ends the workflow with one line and status 2, not with Snakemake's traceback."""

    @wraps(function)
    def wrapper(*arguments: Any) -> Any:
        try:
            return function(*arguments)
        except (InputError, OSError) as error:
            print(f"hiddencause: {one_line(error)}", file=sys.stderr, flush=True)
            # Snakemake would catch SystemExit. No job has started yet, so nothing needs undoing.
            os._exit(2)

    return cast(Function, wrapper)


@exits_on_bad_input
def open_session(config: Mapping[str, Any], workflow: Any) -> Wiring:
    files = [Path(os.path.relpath(file)) for file in workflow.config_settings.configfiles]
    plan = Plan(load_settings(config), [file.parent for file in reversed(files)])
    if workflow.is_main_process:
        _set_aside_damaged_batches(plan.results)
        _retry_failed_data(plan)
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


def _set_aside_damaged_batches(results: Path) -> None:
    """Snakemake takes any file that exists for a finished one, and computes only a missing one."""
    scores = results / "scores.csv"
    last_checked = scores.stat().st_mtime if scores.exists() else 0
    for file in results.glob(f"runs/*/*/*{SUFFIX}"):
        if file.stat().st_ctime >= last_checked and is_damaged(file):
            file.replace(f"{file}.damaged")
            print(f"hiddencause: {file} is damaged, and is computed again.", file=sys.stderr)


def _retry_failed_data(plan: Plan) -> None:
    """The cause may lie in a file that the user's generator reads, of which we know nothing."""
    for collection in plan.collections.values():
        if collection.problem:
            Path(str(collection.file)).unlink(missing_ok=True)


def is_forced(workflow: Any, rule: str, output: str) -> bool:
    """Whether the user asked Snakemake to make this output again, whatever its state."""
    asked = workflow.dag_settings
    forced = {*asked.forcerun, *(asked.targets if asked.forcetargets else ())}
    return asked.forceall or bool({rule, output} & set(map(str, forced)))


@exits_on_bad_input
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


def drop_rate_limit(workflow: Any) -> None:
    """It protects a cluster's queue. On one machine it only costs a tenth of the CPU time.

    Snakemake starts a timer for it after each job, and each timer starts the next.
    """
    if workflow.local_exec:
        workflow.scheduler.job_rate_limiter = None


def serve_jobs(workflow: Any) -> None:
    """Only Linux can safely fork a process that has loaded numerical libraries."""
    if workflow.local_exec and sys.platform == "linux":
        with suppress(OSError):
            start_server(ONE_THREAD)


def close_session(wiring: Wiring, asked_for: set[str]) -> None:
    plan = wiring.plan
    _say_where_results_are(wiring, asked_for)
    studies = asked_for.intersection(plan.studies) or plan.targets
    names = dict.fromkeys(name for each in studies for name in plan.studies[each].collections)
    failed = [name for name in names if plan.collections[name].problem]
    for name in failed:
        log = plan.results / "logs" / "prepare_data" / f"{name}.log"
        problem = plan.collections[name].problem
        print(f"hiddencause: Left out {name}. {problem} See {log}.", file=sys.stderr, flush=True)
    if failed:
        # Every job has ended. Snakemake would catch SystemExit, and add its own account.
        os._exit(1)


def _say_where_results_are(wiring: Wiring, asked_for: set[str]) -> None:
    plan = wiring.plan
    if not asked_for or "all" in asked_for:
        for omission in plan.omissions(plan.wanted):
            print(omission, file=sys.stderr)
        print(f"The report is {(plan.results / 'report.html').absolute()}", file=sys.stderr)
        return
    _gather_existing_scores(wiring)
    if studies := sorted(asked_for.intersection(plan.studies)):
        for omission in plan.omissions(studies):
            print(omission, file=sys.stderr)
        for study in studies:
            figure = Path(wiring.figure_files(study)[0]).absolute()
            print(f"The figure is {figure}", file=sys.stderr)
        print("Run without a target to build the other studies and the report.", file=sys.stderr)


def _gather_existing_scores(wiring: Wiring) -> None:
    """Keep scores.csv abreast of a study built by name. A rule would have to build them all."""
    files = [file for file in map(wiring.scores_of, wiring.plan.studies) if Path(file).exists()]
    gathered = wiring.plan.results / "scores.csv"
    written = gathered.stat().st_mtime if gathered.exists() else 0
    if any(Path(file).stat().st_mtime > written for file in files):
        # Most runs of the Snakefile never get here, and need not wait for pandas.
        from hiddencause.suite.scores.files import gather_scores

        with drafts([gathered]) as (draft,):
            gather_scores(draft, files)
