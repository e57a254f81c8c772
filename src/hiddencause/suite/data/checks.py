"""What a user's table and truth must satisfy, whether they were read or drawn."""

from dataclasses import replace

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype

from hiddencause.datasets.dataset import Dataset
from hiddencause.errors import InputError
from hiddencause.network import Network
from hiddencause.tables.phrases import quoted


def checked_dataset(
    name: str, table: pd.DataFrame, truth: Network | None, table_name: str, truth_name: str
) -> Dataset:
    """The table's columns must be the truth's variables: a score of part would mislead."""
    columns = tuple(table.columns)
    known = truth or Network(columns)
    faults = {
        f"lacks these variables of {truth_name}": [v for v in known.variables if v not in table],
        f"has columns that {truth_name} lacks": [v for v in table if v not in known.variables],
        "has text in": [v for v in table if not is_numeric_dtype(table[v])],
    }
    _refuse(table_name, faults)
    table = table.astype(float).reset_index(drop=True)
    faults = {
        "has infinite values in": list(table.columns[np.isinf(table).any()]),
        "has no two different values in": list(table.columns[table.nunique() < 2]),
    }
    _refuse(table_name, faults)
    return Dataset(name, table, replace(known, variables=columns), has_truth=truth is not None)


def _refuse(table_name: str, faults: dict[str, list[str]]) -> None:
    for fault, columns in faults.items():
        if columns:
            raise InputError(f"{table_name} {fault}: {quoted(columns)}.")
