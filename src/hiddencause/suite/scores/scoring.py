"""The job that scores one study's runs."""

from collections.abc import Iterable, Iterator
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from hiddencause.datasets.dataset import Dataset
from hiddencause.datasets.recipes import SIZES
from hiddencause.metrics.matching import largest_confounded_set
from hiddencause.metrics.names import METRICS
from hiddencause.metrics.recovery import recovery
from hiddencause.metrics.scores import score
from hiddencause.network import Network
from hiddencause.suite.memo import remembered
from hiddencause.suite.planning.collection import Collection
from hiddencause.suite.planning.study import Part
from hiddencause.suite.scores.published import published_rows, table_hash

_FIRST_COLUMNS = ["study", "dataset", "method", "status", "seconds", "confidence", *METRICS]
_FIRST_COLUMNS += ["reason", "wall_seconds", "collection", "generator", *SIZES, "largest_set"]
_COPIED = ("method", "status", "seconds", "reason", "wall_seconds")


def score_study(
    output: Path, study: str, parts: list[dict[str, Any]], published: dict[str, Any] | None = None
) -> None:
    """`published` holds the `file` of another run's scores, and the `methods` to take from it."""
    scored = [each for part in parts for each in _scored(Part.from_dict(part))]
    table = pd.DataFrame([{"study": study, **row, **facts} for facts, row in scored])
    if published and scored:
        tables = pd.DataFrame([facts for facts, _ in scored]).drop_duplicates("dataset")
        table = pd.concat([table, published_rows(tables, study, **published)])
    table = table.reindex(columns=list(dict.fromkeys([*_FIRST_COLUMNS, *table.columns])))
    # Two sweeps may cross at one data set.
    table.drop_duplicates(["dataset", "method"]).to_csv(output, index=False)


def _scored(part: Part) -> Iterator[tuple[dict[str, Any], dict[str, Any]]]:
    """For each run, what describes its data set, and its own columns."""
    for index, runs in part.runs_by_dataset():
        yield from _scored_dataset(part.collection, index, runs)


def _scored_dataset(
    collection: Collection, index: int, runs: Iterable[dict[str, Any]]
) -> Iterator[tuple[dict[str, Any], dict[str, Any]]]:
    """Studies share their runs, so only the first to come draws the table and scores an answer."""
    dataset = cache(partial(collection.dataset, index))
    which = repr(collection), index
    facts = remembered(("facts", which), lambda: _facts(collection, index, dataset()))

    def scores(*answer: Any) -> dict[str, Any]:
        return remembered(("scores", which, answer), lambda: _scores(dataset(), *answer))

    for run in runs:
        row = {column: run[column] for column in _COPIED}
        yield facts, row | scores(run["answer"], run.get("hidden_values"))


def _facts(collection: Collection, index: int, dataset: Dataset) -> dict[str, Any]:
    facts = {"dataset": dataset.name, "collection": collection.name}
    return facts | collection.describe(index) | {"table_hash": table_hash(dataset)}


def _scores(dataset: Dataset, content: dict | None, values: list | None) -> dict[str, Any]:
    # A failed run is scored as the empty graph.
    answer = Network.from_dict(content) if content else Network(dataset.truth.variables)
    row = {"confidence": answer.confidence, "largest_set": largest_confounded_set(answer)}
    if dataset.has_truth:
        row |= score(dataset.truth, answer)
    if dataset.recorded is not None:
        row["recovery"] = _recovery(dataset.recorded, answer, values)
    return row


def _recovery(recorded: pd.Series, answer: Network, values: list | None) -> float:
    """NaN for an answer that reports a cause but no values: 0 would say that it found none."""
    if values is not None:
        return recovery(recorded, np.array(values))
    reports_a_cause = answer.confounders or any(edge.kind == "<->" for edge in answer.edges)
    return np.nan if reports_a_cause else 0.0
