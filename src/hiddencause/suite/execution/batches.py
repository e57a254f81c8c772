"""The job that runs one method on a batch of data sets."""

import gzip
import json
import math
import sys
import zlib
from pathlib import Path
from typing import Any

from hiddencause.datasets.dataset import Dataset
from hiddencause.suite.execution.isolation import Failure, Outcome
from hiddencause.suite.execution.runner import Runner, checked, read_answer
from hiddencause.suite.planning.collection import Collection
from hiddencause.suite.planning.method_spec import Entrant
from hiddencause.suite.planning.study import FORMAT_VERSION


def run_batch(
    output: Path, entrant: dict[str, Any], collection: dict[str, Any], start: int, stop: int
) -> None:
    method, datasets = Entrant(**entrant), Collection(**collection)
    failures = []
    with Runner(method) as runner, gzip.open(output, "wt", compresslevel=1) as file:
        print(json.dumps({"format_version": FORMAT_VERSION}), file=file)
        for index in range(start, stop):
            facts = datasets.describe(index)
            if not method.fits(facts):
                continue
            dataset = datasets.dataset(index)
            if method.kind == "answers":
                outcome = _imported(Path(method.target, datasets.name), dataset)
            else:
                outcome = runner.run(dataset.table, seed_of(dataset), facts["generator"])
            print(json.dumps(_record(index, dataset, method, outcome)), file=file)
            if outcome.status != "ok":
                failures.append(f"{dataset.name}: {outcome.reason}")
    if failures:
        print(f"{method.name} failed {len(failures)} run(s), first {failures[0]}", file=sys.stderr)


def warm_up(output: Path, entrant: dict[str, Any]) -> None:
    """Fill the kernel cache, so that parallel batches do not each compile the same code."""
    # Loading makes the warm-up call; if it fails, the batches will record why.
    with Runner(Entrant(**entrant)) as runner:
        runner.load()
    output.touch()


def seed_of(dataset: Dataset) -> int:
    """The same for every method, and of no use for redrawing the data."""
    return zlib.crc32(dataset.name.encode()) >> 1


def _imported(folder: Path, dataset: Dataset) -> Outcome:
    file = folder / f"{dataset.name}.json"
    try:
        answer = read_answer(file)
    except Failure as failure:
        return Outcome(failure.status, str(failure), math.nan, math.nan)
    seconds = json.loads(file.read_bytes()).get("seconds")
    seconds = seconds if isinstance(seconds, int | float) else math.nan
    return checked(Outcome("ok", "", seconds, math.nan, answer), list(dataset.table.columns))


def _record(index: int, dataset: Dataset, method: Entrant, outcome: Outcome) -> dict[str, Any]:
    return {
        "index": index,
        "dataset": dataset.name,
        "method": method.name,
        "status": outcome.status,
        "reason": outcome.reason,
        "seconds": round(outcome.seconds, 5),
        "wall_seconds": round(outcome.wall_seconds, 5),
        "answer": outcome.value.to_dict() if outcome.status == "ok" else None,
    }
