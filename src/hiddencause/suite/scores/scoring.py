"""The job that scores one study's runs."""

import heapq
from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import Any

import pandas as pd

from hiddencause.datasets.recipes import SIZES
from hiddencause.metrics.names import METRICS
from hiddencause.metrics.scores import score
from hiddencause.network import Network
from hiddencause.suite.planning.study import Part

_FIRST_COLUMNS = ["study", "dataset", "method", "status", "seconds", "confidence", *METRICS]
_FIRST_COLUMNS += ["reason", "wall_seconds", "collection", "generator", *SIZES]
_COPIED = ("dataset", "method", "status", "seconds", "reason", "wall_seconds")


def score_study(output: Path, study: str, parts: list[dict[str, Any]]) -> None:
    rows = [{"study": study, **row} for part in parts for row in _scored(Part.from_dict(part))]
    table = pd.DataFrame(rows)
    table = table.reindex(columns=list(dict.fromkeys([*_FIRST_COLUMNS, *table.columns])))
    # Two sweeps may cross at one data set.
    table.drop_duplicates(["dataset", "method"]).to_csv(output, index=False)


def _scored(part: Part) -> Iterator[dict[str, Any]]:
    """All methods' files are read side by side, so that each truth is made once and let go."""
    collection, position = part.collection, itemgetter("index")
    merged = heapq.merge(*(series.runs() for series in part.series), key=position)
    for index, runs in groupby(merged, position):
        truth = collection.dataset(index).truth
        facts = {"collection": collection.name, **collection.describe(index)}
        for run in runs:
            # A failed run is scored as the empty graph.
            answer = Network.from_dict(run["answer"]) if run["answer"] else Network(truth.variables)
            copied = {column: run[column] for column in _COPIED}
            yield {**copied, "confidence": answer.confidence, **score(truth, answer), **facts}
