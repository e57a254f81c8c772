"""The suite's data sets as files, for methods that run elsewhere."""

import json
import logging
from collections.abc import Iterator
from pathlib import Path

import pandas as pd
from tqdm import tqdm

from hiddencause.datasets.dataset import Dataset
from hiddencause.methods.anonymous import neutral
from hiddencause.suite.data.own import own_datasets
from hiddencause.suite.data.published import READERS
from hiddencause.suite.execution.batches import seed_of
from hiddencause.suite.planning.plan import Plan

logger = logging.getLogger(__name__)


def export(plan: Plan, folder: Path) -> int:
    """Write the data sets of the plan's targets as methods see them, and return how many."""
    for omission in plan.omissions(plan.wanted):
        logger.warning(omission)
    studies = [plan.studies[target] for target in plan.targets]
    names = dict.fromkeys(
        name
        for study in studies
        if study.open
        for name in study.collections
        if not plan.unavailable(name)
    )
    index = []
    for name in tqdm(names, unit="collection", disable=None):
        for dataset in _datasets(plan, name):
            table = neutral(dataset.table)
            truth = dataset.truth.renamed(dict(zip(dataset.table, table, strict=True)))
            files = {"table": Path("tables", name, f"{dataset.name}.csv")}
            if dataset.has_truth:
                files["truth"] = Path("truths", name, f"{dataset.name}.json")
            for file in files.values():
                (folder / file).parent.mkdir(parents=True, exist_ok=True)
            table.to_csv(folder / files["table"], index=False)
            if dataset.has_truth:
                (folder / files["truth"]).write_text(json.dumps(truth.to_dict()))
            index.append(
                {"collection": name, "dataset": dataset.name, "seed": seed_of(dataset), **files}
            )
    folder.mkdir(parents=True, exist_ok=True)
    pd.DataFrame(index).to_csv(folder / "index.csv", index=False)
    return len(index)


def _datasets(plan: Plan, name: str) -> Iterator[Dataset]:
    source = plan.sources[name]
    if source.published:
        yield from READERS[source.published]()[: plan.size(name)]
    elif own := plan.own_source(name):
        yield from own_datasets(**own)
    else:
        yield from map(plan.collections[name].dataset, range(plan.size(name)))
