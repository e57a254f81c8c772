"""Which stored runs still hold when Snakemake schedules their batch again.

It does so after any change to a rule or to the generators, as every release brings. A run is kept
if it came from the same method and the same table.
"""

import ast
import json
from base64 import urlsafe_b64encode
from importlib import metadata
from pathlib import Path
from typing import Any

from hiddencause.datasets.dataset import Dataset
from hiddencause.sources import digest
from hiddencause.suite.planning.batch_files import is_damaged, read_batch
from hiddencause.suite.planning.collection import Collection
from hiddencause.suite.planning.method_spec import MethodSpec


def table_digest(dataset: Dataset) -> str:
    """The name decides the method's seed, and the columns' names stand in the answer."""
    names = json.dumps([dataset.name, *dataset.table.columns])
    return digest([names.encode(), dataset.table.to_numpy(float).tobytes()])


def stored_runs(
    file: Path, spec: MethodSpec, collection: Collection, own_files: list[str]
) -> dict[int, dict[str, Any]]:
    """This method's runs in `file`, by index. One that has a `table` holds for that table only."""
    if spec.kind == "answers" or not file.exists() or is_damaged(file):
        return {}
    header, *runs = read_batch(file)
    stored = header.get("method") or _recorded_by_snakemake(file, collection, own_files)
    # A field that a later release adds must not count as a change.
    same = stored and all(vars(spec).get(key) == value for key, value in stored.items())
    return {run["index"]: run for run in runs} if same else {}


def _recorded_by_snakemake(
    file: Path, collection: Collection, own_files: list[str]
) -> dict[str, Any] | None:
    """The method behind a batch of release 0.1, if its data are unchanged.

    Such a batch names neither; they stand in the parameter that Snakemake stored with it.
    """
    record = Path(".snakemake/metadata", urlsafe_b64encode(bytes(file)).decode())
    try:
        (parameter,) = (text for text in json.loads(record.read_bytes())["params"] if "{" in text)
        job = json.loads(ast.literal_eval(parameter))
        same_data = Collection(**job["keywords"]["collection"]) == collection
    except (OSError, ValueError, KeyError):
        return None
    same_random_streams = collection.file or job["code"].endswith(metadata.version("numpy"))
    edited = any(Path(own).stat().st_mtime > file.stat().st_mtime for own in own_files)
    return job["keywords"]["entrant"] if same_data and same_random_streams and not edited else None
