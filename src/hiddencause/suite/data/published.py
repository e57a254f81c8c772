"""The job that reads REGED or SOS, once for all methods."""

import pickle
from pathlib import Path

from hiddencause.datasets.reged import reged_tasks
from hiddencause.datasets.sos import sos_experiments

READERS = {"reged": reged_tasks, "sos": sos_experiments}


def prepare_published(output: Path, published: str) -> None:
    output.write_bytes(pickle.dumps(READERS[published]()))
