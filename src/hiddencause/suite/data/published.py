"""The job that reads a collection of published data, once for all methods."""

import pickle
from pathlib import Path

from hiddencause.datasets.dataset import Dataset
from hiddencause.datasets.gene_networks import gene_network_tasks
from hiddencause.datasets.real_tables import real_tables
from hiddencause.datasets.reged import reged_tasks
from hiddencause.datasets.sos import sos_experiments
from hiddencause.suite.planning.published import GENE_NETWORK_DRAWS


def _gene_networks() -> list[Dataset]:
    """Draw by draw, so that a smaller `count` still has every hidden root."""
    return [task for number in range(GENE_NETWORK_DRAWS) for task in gene_network_tasks(number)]


READERS = {
    "reged": reged_tasks,
    "sos": sos_experiments,
    "real_tables": real_tables,
    "gene_networks": _gene_networks,
}


def prepare_published(output: Path, problem: Path, published: str) -> None:
    problem.touch()
    output.write_bytes(pickle.dumps(READERS[published]()))
