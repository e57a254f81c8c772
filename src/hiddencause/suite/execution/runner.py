"""Run any kind of entrant on a table, in isolation, and check its answer."""

import json
import re
import subprocess
import tempfile
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from hiddencause.errors import InputError
from hiddencause.network import Network
from hiddencause.suite.execution import worker
from hiddencause.suite.execution.isolation import Failure, Outcome, Worker
from hiddencause.suite.execution.processes import describe_exit
from hiddencause.suite.job import import_for_good
from hiddencause.suite.planning.method_spec import Entrant
from hiddencause.tables.column_order import column_order

#: From a table and a seed to an answer in JSON.
Solver = Callable[[pd.DataFrame, int], str]

_IMPORT_SECONDS = 120
_COMPILATION_SECONDS = 1800


class Runner:
    def __init__(self, entrant: Entrant) -> None:
        self._entrant = entrant
        self._scratch = tempfile.TemporaryDirectory()
        patience = _COMPILATION_SECONDS if entrant.warm_up else _IMPORT_SECONDS
        self._worker = Worker(
            partial(_load, entrant, Path(self._scratch.name)),
            entrant.timeout,
            entrant.memory,
            load_timeout=max(patience, entrant.timeout),
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._worker.__exit__()
        self._scratch.cleanup()

    def load(self) -> None:
        self._worker.start()

    def run(self, table: pd.DataFrame, seed: int, generator: str) -> Outcome:
        """The value of a successful outcome is a network over the table's own names."""
        entrant = self._entrant
        if not entrant.accepts_gaps and table.isna().any(axis=None):
            # Few tables have gaps, and this import brings numba.
            from hiddencause.tables.gaps import complete

            table = pd.DataFrame(complete(table.to_numpy())[0], columns=table.columns)
        if entrant.standardises(generator):
            table = (table - table.mean()) / table.std(ddof=0)
        if entrant.kind == "builtin" and not entrant.accepts_gaps:
            # As `discover` does for the rivals, so that both give the same answer.
            table = table.iloc[:, column_order(table.to_numpy())]
        outcome = self._worker.call(neutral(table), seed)
        return checked(outcome, list(table.columns))


def neutral(table: pd.DataFrame) -> pd.DataFrame:
    """Names such as `lexA`, and row labels, would tell a method more than the numbers do."""
    return pd.DataFrame(table.to_numpy(float), columns=neutral_names(table.shape[1]))


def neutral_names(count: int) -> list[str]:
    return [f"X{place + 1}" for place in range(count)]


def checked(outcome: Outcome, columns: list[str]) -> Outcome:
    """Read an outcome's JSON as a network, and give it back the names in `columns`."""
    if outcome.status != "ok":
        return outcome
    names = dict(zip(neutral_names(len(columns)), columns, strict=True))
    try:
        answer = Network.from_dict(json.loads(outcome.value) | {"variables": list(names)})
        return replace(outcome, value=answer.renamed(names))
    except (ValueError, KeyError) as error:
        problem = error if isinstance(error, InputError) else f"A confounder is malformed: {error}"
        return replace(outcome, status="invalid", reason=str(problem)[:300], value=None)


def read_answer(file: Path) -> str:
    """A network file that another program wrote."""
    try:
        return worker.to_json(json.loads(file.read_bytes()))
    except FileNotFoundError:
        raise Failure("invalid", f"There is no answer: {file.name} was not written.") from None
    except (OSError, ValueError) as error:
        raise Failure("invalid", f"The answer is not JSON: {error}.") from error
    except worker.InvalidAnswer as error:
        raise Failure("invalid", str(error)) from error


def warm_up_table() -> pd.DataFrame:
    """Small, yet with a confounder and an edge, so that a search visits all its kernels."""
    values = np.random.default_rng(0).standard_normal((200, 7))
    values[:, 1:5] += values[:, :1] * [2.0, -1.5, 1.0, 1.8]
    values[:, 6] += values[:, 5] + values[:, 4]
    return neutral(pd.DataFrame(values[:, 1:]))


def _load(entrant: Entrant, scratch: Path) -> Solver:
    if entrant.kind == "command":
        solve = partial(_run_command, entrant, scratch)
    elif entrant.conda:
        solve = _start_script(entrant)
    elif entrant.kind == "python":
        solve = partial(_run_function, worker.load_file(entrant.target), entrant.params)
    else:
        solve = partial(_run_function, import_for_good(entrant.target).discover, entrant.params)
    if entrant.warm_up:
        # A real fault will show again on the real tables, and be recorded there.
        with suppress(Exception):
            solve(warm_up_table(), 0)
    return solve


def _run_function(discover: Callable[..., Any], params: dict, table: Any, seed: int) -> str:
    try:
        return worker.call(discover, table, seed, params)
    except worker.InvalidAnswer as error:
        raise Failure("invalid", str(error)) from error


def _run_command(entrant: Entrant, scratch: Path, table: pd.DataFrame, seed: int) -> str:
    files = {"table": scratch / "table.csv", "output": scratch / "answer.json"}
    table.to_csv(files["table"], index=False)
    files["output"].unlink(missing_ok=True)
    values = {**entrant.params, **files, "seed": seed}
    # Other braces, as in an inline script, are left as they are.
    words = [
        re.sub(r"\{([\w-]+)\}", lambda match: str(values.get(match[1], match[0])), word)
        for word in entrant.target
    ]
    try:
        status = subprocess.run(words, check=False).returncode
    except OSError as error:
        raise Failure("error", f"Cannot start {words[0]}: {error.strerror}.") from error
    if status:
        raise Failure("error", f"The command {describe_exit(status)}.")
    return read_answer(files["output"])


def _start_script(entrant: Entrant) -> "partial[str]":
    """Serve the method from the `python` of the conda environment that Snakemake activated."""
    script = subprocess.Popen(
        ["python", worker.__file__], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    )
    # A built-in method needs this package, but must take its libraries from the environment.
    more_paths = [str(Path(__file__).parents[3])] if entrant.kind == "builtin" else []
    _ask(script, kind=entrant.kind, target=entrant.target, more_paths=more_paths)
    return partial(_run_script, script, entrant.params)


def _run_script(script: subprocess.Popen, params: dict, table: pd.DataFrame, seed: int) -> str:
    return _ask(script, table=table.to_dict("list"), seed=seed, params=params)


def _ask(script: subprocess.Popen, **request: Any) -> str:
    assert script.stdin and script.stdout
    with suppress(BrokenPipeError):
        print(json.dumps(request), file=script.stdin, flush=True)
    reply = script.stdout.readline()
    if not reply:
        raise Failure("error", f"The process {describe_exit(script.wait())}.", fatal=True)
    status, text = json.loads(reply)
    if status != "ok":
        raise Failure(status, text)
    return text
