"""Published measurements whose hidden causes are known, if only roughly."""

import re
from dataclasses import replace

import pandas as pd

from hiddencause.datasets.dataset import Dataset
from hiddencause.datasets.real_index import SOURCES, TASKS
from hiddencause.errors import InputError, unknown
from hiddencause.network import Confounder, Edge, Network
from hiddencause.tables.matrices import table_with


def real_tables() -> list[Dataset]:
    """Every task, in the order of `TASKS`."""
    return [real_table(name) for name in TASKS]


def real_table(name: str) -> Dataset:
    """One task. Gaps in its table are NaN."""
    if name not in TASKS:
        raise InputError(unknown("real table", name, TASKS))
    task = TASKS[name]
    columns = task.columns or [item for items in task.causes.values() for item in items]
    whole = _read(task.file).dropna(subset=columns, how="all").reset_index(drop=True)
    if task.rows:
        whole = table_with(whole[columns], task.rows)
    table = whole[columns].astype(float)
    if task.hidden is None:
        confounders = tuple(Confounder(tuple(items)) for items in task.causes.values())
        return Dataset(name, table, Network(tuple(columns), confounders=confounders))
    if task.graph:
        edges = _read_edges(task.graph)
    else:
        edges = tuple(Edge(task.hidden, each) for each in columns if each not in task.unaffected)
    recorded = _recorded(whole, task.hidden)
    complete = Dataset(name, table, Network((*columns, task.hidden), edges))
    return replace(complete.hiding([task.hidden]), recorded=recorded)


def _read(file: str) -> pd.DataFrame:
    separator = "," if file.endswith(".csv") else "\t"
    return pd.read_csv(SOURCES[file].fetch(file), sep=separator, na_values="*")


def _read_edges(file: str) -> tuple[Edge, ...]:
    """The arrows of a graph in Tetrad's text format."""
    arrows = re.findall(r"(\S+) --> (\S+)", SOURCES[file].fetch(file).read_text("utf-8"))
    return tuple(Edge(*arrow) for arrow in arrows)


def _recorded(whole: pd.DataFrame, column: str) -> pd.Series:
    if column == "weekend":
        return (pd.to_datetime(whole["date"]).dt.day_of_week >= 5).rename(column)
    return whole[column]
