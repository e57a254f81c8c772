"""The job that runs one method on a batch of data sets."""

import gzip
import json
import logging
import math
import zlib
from collections.abc import Callable, Mapping
from functools import cache, partial
from pathlib import Path
from typing import Any

from hiddencause.datasets.dataset import Dataset
from hiddencause.suite.execution.isolation import Failure, Outcome
from hiddencause.suite.execution.reuse import table_digest
from hiddencause.suite.execution.runner import Runner, checked, read_answer
from hiddencause.suite.memo import remembered
from hiddencause.suite.planning.batch_files import FORMAT_VERSION
from hiddencause.suite.planning.collection import Collection
from hiddencause.suite.planning.method_spec import MethodSpec

logger = logging.getLogger(__name__)


def run_batch(
    output: Path,
    spec: MethodSpec,
    collection: Collection,
    indices: range,
    stored: Mapping[int, dict[str, Any]],
) -> None:
    """`stored` holds earlier runs of this method, by index."""
    failures = []
    with Runner(spec) as runner, gzip.open(output, "wt", compresslevel=1) as file:
        print(json.dumps({"format_version": FORMAT_VERSION, "method": vars(spec)}), file=file)
        for index in indices:
            if not collection.holds(index):
                # Answers are costly, and their tables may be back once a generator is mended.
                if index in stored:
                    print(json.dumps(stored[index]), file=file)
                continue
            facts = collection.describe(index)
            if not spec.fits(facts):
                continue
            # To keep a run takes only the table's digest, which another job may have found.
            draw = cache(partial(collection.dataset, index))
            table, run = _digest(collection, index, draw), stored.get(index)
            if run and run.get("table", table) == table:
                logger.info("%s: kept", run["dataset"])
            else:
                dataset = draw()
                if spec.kind == "answers":
                    outcome = _imported(Path(spec.target, collection.name), dataset)
                else:
                    outcome = runner.run(
                        dataset.table, seed_of(dataset), facts["generator"], _needs_values(dataset)
                    )
                run = _record(index, dataset, spec, outcome)
                said = f"{outcome.status} {outcome.reason}\n{outcome.output}"
                logger.info("%s: %s", dataset.name, said.strip())
            print(json.dumps(run | {"table": table}), file=file)
            if run["status"] != "ok":
                failures.append(f"{run['dataset']}: {run['reason']}")
    if failures:
        logger.warning("%s failed %d run(s), first %s", spec.name, len(failures), failures[0])


def warm_up(output: Path, specs: list[MethodSpec]) -> None:
    """Fill the kernel cache, so that parallel batches do not each compile the same code."""
    # If a call fails, the batches will record why.
    with Runner(specs[0], also_warmed=[spec.params for spec in specs[1:]]) as runner:
        runner.load()
    output.touch()


def seed_of(dataset: Dataset) -> int:
    """The same for every method, and of no use for redrawing the data."""
    return zlib.crc32(dataset.name.encode()) >> 1


def _digest(collection: Collection, index: int, draw: Callable[[], Dataset]) -> str:
    return remembered(("digest", repr(collection), index), lambda: table_digest(draw()))


def _needs_values(dataset: Dataset) -> bool:
    return dataset.recorded is not None


def _imported(folder: Path, dataset: Dataset) -> Outcome:
    file = folder / f"{dataset.name}.json"
    try:
        answer = read_answer(file, _needs_values(dataset))
    except Failure as failure:
        return Outcome(failure.status, str(failure), math.nan, math.nan)
    seconds = json.loads(file.read_bytes()).get("seconds")
    seconds = seconds if isinstance(seconds, int | float) else math.nan
    return checked(Outcome("ok", "", seconds, math.nan, answer), dataset.table)


def _record(index: int, dataset: Dataset, method: MethodSpec, outcome: Outcome) -> dict[str, Any]:
    values = outcome.value.hidden_values if outcome.status == "ok" else None
    return {
        "index": index,
        "dataset": dataset.name,
        "method": method.name,
        "status": outcome.status,
        "reason": outcome.reason,
        "seconds": round(outcome.seconds, 5),
        "wall_seconds": round(outcome.wall_seconds, 5),
        "answer": outcome.value.to_dict() if outcome.status == "ok" else None,
        **({} if values is None else {"hidden_values": values.tolist()}),
    }
