"""The job that reads a user's table and its true network, once for all methods."""

import pickle
from dataclasses import replace
from pathlib import Path

import numpy as np
from pandas.api.types import is_numeric_dtype

from hiddencause.datasets.dataset import Dataset
from hiddencause.errors import InputError
from hiddencause.network import Network
from hiddencause.tables.phrases import quoted
from hiddencause.tables.reading import read_table


def prepare_own(output: Path, name: str, table: str, truth: str) -> None:
    output.write_bytes(pickle.dumps([read_dataset(name, table, truth)]))


def read_dataset(name: str, table_file: str, truth_file: str) -> Dataset:
    """The table's columns must be the truth's variables: a score of part would mislead."""
    table, truth = read_table(table_file), Network.read(truth_file)
    truth = truth.renamed({variable: str(variable) for variable in truth.variables})
    faults = {
        f"lacks these variables of {truth_file}": [v for v in truth.variables if v not in table],
        f"has columns that {truth_file} lacks": [v for v in table if v not in truth.variables],
        "has text in": [v for v in table if not is_numeric_dtype(table[v])],
    }
    _refuse(table_file, faults)
    table = table.astype(float).reset_index(drop=True)
    faults = {
        "has infinite values in": list(table.columns[np.isinf(table).any()]),
        "has no two different values in": list(table.columns[table.nunique() < 2]),
    }
    _refuse(table_file, faults)
    return Dataset(name, table, replace(truth, variables=tuple(table.columns)))


def _refuse(table_file: str, faults: dict[str, list[str]]) -> None:
    for fault, columns in faults.items():
        if columns:
            raise InputError(f"{table_file} {fault}: {quoted(columns)}.")
