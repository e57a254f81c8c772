"""Run any kind of method on a table, in isolation, and check its answer."""

import json
import re
import subprocess
import tempfile
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from hiddencause.errors import InputError
from hiddencause.methods.anonymous import in_canonical_order, neutral, real_names
from hiddencause.methods.with_gaps import answer_with_gaps
from hiddencause.network import Network
from hiddencause.suite.execution import worker
from hiddencause.suite.execution.isolation import Failure, Outcome, Worker
from hiddencause.suite.execution.processes import describe_exit
from hiddencause.suite.memo import remembered
from hiddencause.suite.planning.method_spec import MethodSpec

#: From parameters, a table, a seed and whether hidden values are wanted to an answer in JSON.
Solver = Callable[[dict, pd.DataFrame, int, bool], str]

_IMPORT_SECONDS = 120
_COMPILATION_SECONDS = 1800


class _NoAnswer(Exception):
    """One of the fits that a table needs has failed."""


class Runner:
    def __init__(self, spec: MethodSpec, also_warmed: Sequence[dict] = ()) -> None:
        """`also_warmed` holds further parameters, which may reach other kernels."""
        self._spec = spec
        self._scratch = tempfile.TemporaryDirectory()
        patience = _COMPILATION_SECONDS if spec.warm_up else _IMPORT_SECONDS
        self._worker = Worker(
            partial(_load, spec, Path(self._scratch.name), also_warmed),
            spec.timeout,
            spec.memory,
            load_timeout=max(patience, spec.timeout),
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._worker.__exit__()
        self._scratch.cleanup()

    def load(self) -> None:
        self._worker.start()

    def run(
        self, table: pd.DataFrame, seed: int, generator: str, with_values: bool = False
    ) -> Outcome:
        """The value of a successful outcome is a network over the table's own names.

        It has its `hidden_values` only if asked, since they are as long as the table.
        """
        spec, outcomes = self._spec, []
        params = spec.params_for(generator)

        def solve(part: pd.DataFrame) -> Network:
            if spec.standardises(generator):
                part = (part - part.mean()) / part.std(ddof=0)
            if spec.kind == "builtin" and not spec.accepts_gaps:
                part = part[_canonical_columns(part)]
            outcome = self._worker.call(params, neutral(part), seed, with_values)
            outcomes.append(checked(outcome, part))
            if outcomes[-1].status != "ok":
                raise _NoAnswer
            return outcomes[-1].value

        answer = None
        with suppress(_NoAnswer):
            answer = answer_with_gaps(solve, table, spec.accepts_gaps)
        return replace(
            outcomes[-1],
            value=answer,
            seconds=sum(each.seconds for each in outcomes),
            wall_seconds=sum(each.wall_seconds for each in outcomes),
        )


def _canonical_columns(table: pd.DataFrame) -> list[str]:
    key = "columns", table.columns.tolist(), table.to_numpy()
    return remembered(key, lambda: in_canonical_order(table).columns.tolist())


def checked(outcome: Outcome, table: pd.DataFrame) -> Outcome:
    """Read an outcome's JSON as a network, and give it back the table's names."""
    if outcome.status != "ok":
        return outcome
    names, content = real_names(list(table.columns)), json.loads(outcome.value)
    try:
        answer = Network.from_dict(content | {"variables": list(names)}).renamed(names)
        if values := content.get("hidden_values"):
            if np.shape(values) != (len(table), len(answer.confounders)):
                raise InputError(
                    "hidden_values needs a row for each of the table's, and a column for each "
                    f"confounder; its shape is {np.shape(values)}."
                )
            answer = replace(answer, hidden_values=np.array(values, dtype=float))
        return replace(outcome, value=answer)
    except (ValueError, KeyError) as error:
        problem = error if isinstance(error, InputError) else f"A confounder is malformed: {error}"
        return replace(outcome, status="invalid", reason=str(problem)[:300], value=None)


def read_answer(file: Path, with_values: bool) -> str:
    """A network file that another program wrote."""
    try:
        return worker.to_json(json.loads(file.read_bytes()), with_values)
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


def _load(spec: MethodSpec, scratch: Path, also_warmed: Sequence[dict]) -> Solver:
    if spec.kind == "command":
        solve = partial(_run_command, spec, scratch)
    elif spec.conda:
        solve = _start_script(spec)
    elif spec.kind == "python":
        solve = partial(_run_function, worker.load_file(spec.target))
    else:
        solve = partial(_run_function, import_module(spec.target).discover)
    for params in [spec.params, *also_warmed] if spec.warm_up else ():
        # A real fault will show again on the real tables, and be recorded there.
        with suppress(Exception):
            solve(params, warm_up_table(), 0, False)
    return solve


def _run_function(discover: Callable[..., Any], params: dict, *request: Any) -> str:
    try:
        return worker.call(discover, params, *request)
    except worker.InvalidAnswer as error:
        raise Failure("invalid", str(error)) from error


def _run_command(
    spec: MethodSpec, scratch: Path, params: dict, table: pd.DataFrame, seed: int, with_values: bool
) -> str:
    files = {"table": scratch / "table.csv", "output": scratch / "answer.json"}
    table.to_csv(files["table"], index=False)
    files["output"].unlink(missing_ok=True)
    values = {**params, **files, "seed": seed}
    # Other braces, as in an inline script, are left as they are.
    words = [
        re.sub(r"\{([\w-]+)\}", lambda match: str(values.get(match[1], match[0])), word)
        for word in spec.target
    ]
    try:
        status = subprocess.run(words, check=False).returncode
    except OSError as error:
        raise Failure("error", f"Cannot start {words[0]}: {error.strerror}.") from error
    if status:
        raise Failure("error", f"The command {describe_exit(status)}.")
    return read_answer(files["output"], with_values)


def _start_script(spec: MethodSpec) -> "partial[str]":
    """Serve the method from the `python` of the conda environment that Snakemake activated."""
    script = subprocess.Popen(
        ["python", worker.__file__], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    )
    # A built-in method needs this package, but must take its libraries from the environment.
    more_paths = [str(Path(__file__).parents[3])] if spec.kind == "builtin" else []
    _ask(script, kind=spec.kind, target=spec.target, more_paths=more_paths)
    return partial(_run_script, script)


def _run_script(
    script: subprocess.Popen, params: dict, table: pd.DataFrame, seed: int, with_values: bool
) -> str:
    return _ask(
        script, table=table.to_dict("list"), seed=seed, with_values=with_values, params=params
    )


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
