"""The job that reads or draws a user's own data sets, once for all methods."""

import logging
import pickle
from pathlib import Path
from typing import Any

from hiddencause.datasets.dataset import Dataset
from hiddencause.datasets.network_files import read_network
from hiddencause.errors import InputError
from hiddencause.suite.data.checks import checked_dataset
from hiddencause.suite.data.drawing import draw_datasets
from hiddencause.suite.planning.collection import Collection
from hiddencause.tables.reading import read_table

logger = logging.getLogger(__name__)


def prepare_own(output: Path, problem: Path, source: dict[str, Any]) -> None:
    """A fault in the data is stored and not raised, so that the other studies reach the report."""
    try:
        datasets, reason = own_datasets(**source), ""
    except InputError as error:
        datasets, reason = [], str(error)
        logger.info(reason)
    with output.open("wb") as file:
        pickle.dump(datasets, file)
    problem.write_text(reason, encoding="utf-8")


def own_datasets(
    collection: dict[str, Any], tables: dict[str, list[str]], generator: dict[str, Any] | None
) -> list[Dataset]:
    """The arguments are those of `Plan.own_source`."""
    if generator:
        return draw_datasets(Collection(**collection), **generator)
    return [read_dataset(name, *files) for name, files in tables.items()]


def read_dataset(name: str, table_file: str, truth_file: str | None = None) -> Dataset:
    try:
        table = read_table(table_file)
    except InputError as error:
        # Among the many tables of a folder, a fault is of no use without its file.
        named = Path(table_file).name in str(error)
        raise InputError(str(error) if named else f"{table_file}: {error}") from error
    truth = read_network(truth_file, variables=list(table)) if truth_file else None
    if truth:
        truth = truth.renamed({variable: str(variable) for variable in truth.variables})
    return checked_dataset(name, table, truth, table_file, str(truth_file))
