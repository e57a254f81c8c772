"""What the rival methods need of a table and of their settings, checked in one place."""

from collections.abc import Collection

import numpy as np
import pandas as pd

from hiddencause.errors import InputError
from hiddencause.learners.least_squares import NEGLIGIBLE
from hiddencause.learners.moments import Moments
from hiddencause.tables.limits import fewest_rows
from hiddencause.tables.phrases import counted, quoted


def checked_moments(table: pd.DataFrame) -> Moments:
    """The moments of a complete table in which no column is determined by the others."""
    values, names = table.to_numpy(dtype=float), table.columns
    rows, size = values.shape
    if size < 2:
        raise InputError("This method needs at least 2 columns.")
    if rows < fewest_rows(size):
        raise InputError(
            f"This method needs at least {fewest_rows(size):,} rows for {counted(size, 'column')}, "
            f"and the table has {rows:,}. Leave columns out, or use cdhc."
        )
    lowest, highest = values.min(axis=0), values.max(axis=0)
    _refuse(
        names[~(np.isfinite(lowest) & np.isfinite(highest))],
        "missing or infinite values; fill or drop those rows",
    )
    _refuse(names[lowest == highest], "one value only; leave out such columns")
    extreme = np.abs(np.log10(highest - lowest)) > 100
    _refuse(names[extreme], "a range above 1e100 or below 1e-100; change their units")
    moments = Moments.of(values)
    root = moments.standardised().root
    for node in np.flatnonzero(root.diagonal() ** 2 < NEGLIGIBLE)[:1]:
        weights = np.linalg.solve(root[:node, :node], root[:node, node])
        raise InputError(
            f"The column {quoted([names[node]])} can be computed exactly from "
            f"{quoted(names[:node][np.abs(weights) > 1e-6])}. Leave one of them out."
        )
    return moments


def standard_scores(table: pd.DataFrame) -> np.ndarray:
    """The checked table with every column at mean 0 and variance 1."""
    deviations = checked_moments(table).deviations
    values = table.to_numpy(dtype=float)
    return (values - values.mean(axis=0)) / deviations


def check_choice(setting: str, value: str, choices: Collection[str]) -> None:
    if value not in choices:
        raise InputError(f"Unknown {setting} {value!r}. The choices are {quoted(choices)}.")


def check_between(setting: str, value: float, low: float, high: float = np.inf) -> None:
    if not low < value < high:
        limit = f" and below {high}" if high < np.inf else ""
        raise InputError(f"{setting} must be above {low}{limit}, not {value}.")


def _refuse(names: pd.Index, fault: str) -> None:
    if len(names):
        raise InputError(f"This method cannot use {quoted(names)}, with {fault}.")
