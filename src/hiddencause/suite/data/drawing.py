"""Data sets from a user's `generate`, which runs in a worker as their methods do."""

import json
import logging
import random
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from hiddencause.datasets.dataset import Dataset
from hiddencause.errors import InputError
from hiddencause.methods.anonymous import neutral_names
from hiddencause.network import Network
from hiddencause.sources import digest
from hiddencause.suite.data.checks import checked_dataset
from hiddencause.suite.execution import worker
from hiddencause.suite.execution.isolation import Worker
from hiddencause.suite.planning.collection import Collection

logger = logging.getLogger(__name__)

#: Every job holds all of a collection's tables in memory; these take 2 GB.
MAX_CELLS = 250_000_000


def draw_datasets(
    collection: Collection, file: str, size: int, timeout: float, memory: float
) -> list[Dataset]:
    datasets, cells = [], 0
    with Worker(partial(_load, file), timeout, memory) as isolated:
        for index in range(size):
            seed, params = collection.number(index), collection.variant(index)
            # The name seeds the methods and names the exported files.
            setting = [digest([json.dumps(params, sort_keys=True).encode()])[:8]] if params else []
            name = "-".join([collection.name, *setting, str(seed)])
            outcome = isolated.call(name, seed, params)
            if outcome.status != "ok":
                logger.info(outcome.output)
                arguments = ", ".join([str(seed), *(f"{k}={v!r}" for k, v in params.items())])
                reason = outcome.reason.removeprefix("InputError: ").rstrip(".")
                raise InputError(f"generate({arguments}) of {file} failed: {reason}.")
            datasets.append(outcome.value)
            cells += outcome.value.table.size
            if cells > MAX_CELLS:
                raise InputError(
                    f"The tables of {file} have more than {MAX_CELLS:,} cells in all. Lower "
                    "`count`, or split the sweep over several entries."
                )
    return datasets


def _load(file: str) -> Callable[..., Dataset]:
    return partial(_draw, worker.load_file(file, "generate(seed, **params)"))


def _draw(generate: Callable[..., Any], name: str, seed: int, params: dict) -> Dataset:
    # A generator that ignores `seed` still draws the same table each time.
    random.seed(seed)
    np.random.seed(seed)
    drawn = generate(seed, **params)
    if not isinstance(drawn, tuple | list) or len(drawn) != 2:
        raise InputError(f"it must return a table and its truth, not {type(drawn).__name__}")
    table, truth = drawn
    if np.ndim(table) != 2 and not isinstance(table, Mapping):
        raise InputError(f"the table must have rows and columns, and is {type(table).__name__}")
    frame = pd.DataFrame(table)
    is_labelled = isinstance(table, pd.DataFrame | Mapping)
    names = list(map(str, frame)) if is_labelled else neutral_names(frame.shape[1])
    # The truth may name an array's columns by position, or X1, X2, … as causal-learn does.
    labels = dict(zip(names, names, strict=True)) | dict(zip(frame, names, strict=True))
    network = None if truth is None else _network(truth, labels)
    if len(set(names)) < len(names):
        raise InputError("two of the table's columns have one name")
    return checked_dataset(name, frame.set_axis(names, axis=1), network, "the table", "the truth")


def _network(truth: Any, labels: dict[Any, str]) -> Network:
    """`labels` holds the column that each of the truth's nodes may stand for."""
    try:
        content = json.loads(worker.to_json(truth))
    except worker.InvalidAnswer as error:
        raise InputError(str(error).replace("The answer", "the truth", 1)) from error
    named = Network.from_dict(content | {"variables": list(labels)})
    return Network(
        tuple(dict.fromkeys(labels.values())),
        tuple(edge.renamed(labels) for edge in named.edges),
        tuple(confounder.renamed(labels) for confounder in named.confounders),
    )
