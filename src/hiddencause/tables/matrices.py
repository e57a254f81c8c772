"""A covariance or correlation matrix in the place of a table: square, triangular, or Tetrad's."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd

from hiddencause.errors import InputError
from hiddencause.tables.limits import MAX_COLUMNS, check_shape
from hiddencause.tables.names import Row, as_name
from hiddencause.tables.phrases import quoted
from hiddencause.tables.spelling import decimal_mark, is_gap, is_number, to_number

#: Titles, a row count and names may stand above the numbers.
_HEAD_LINES = 12
#: The two halves of a square matrix may differ by this much, as correlations.
_ASYMMETRY = 1e-3


@dataclass(frozen=True, eq=False)
class Matrix:
    covariance: pd.DataFrame
    #: The number of samples, if the file states it.
    rows: int | None = None


class IsMatrix(InputError):
    """The refusal of a matrix where samples are expected. It holds the matrix."""

    matrix: Matrix


def refuse_matrix(
    lines: Iterable[Row], decimal: str | None = None, names: Sequence[Any] | None = None
) -> None:
    """Raise `IsMatrix` if the lines are one. Of any other table, only the first few are read."""
    remaining = iter(lines)
    head = [cells for line in islice(remaining, _HEAD_LINES) if (cells := _filled(line))]
    numbered = [at for at, cells in enumerate(head) if is_number(cells[-1])]
    stated = None
    if len(numbered) > 1 and len(head[numbered[0]]) == 1 and numbered[1] > numbered[0] + 1:
        stated = str(head[numbered.pop(0)][0]).strip()
    if len(numbered) < 2 or not _begins_matrix(*(_entries(head[at]) for at in numbered[:2])):
        return
    body = head[numbered[0] :] + [_filled(line) for line in islice(remaining, MAX_COLUMNS)]
    body = [cells for cells in body if cells and is_number(cells[-1])]
    values = _symmetric([_entries(cells) for cells in body], decimal)
    if values is None:
        return
    size = len(values)
    choices = [
        names or [],
        [cells[0] for cells in body if not is_number(cells[0])],
        head[numbered[0] - 1][-size:] if numbered[0] else [],
        [f"X{number + 1}" for number in range(size)],
    ]
    found = [as_name(name) for name in next(each for each in choices if len(each) == size)]
    kind = "correlation" if np.allclose(values.diagonal(), 1) else "covariance"
    refusal = IsMatrix(
        f"The table is a {kind} matrix of {size:,} variables, not a table of samples. `discover` "
        "takes it if you say how many samples it came from, with --rows N (rows=N in Python)."
    )
    rows = int(stated) if stated and stated.isdecimal() else None
    refusal.matrix = Matrix(pd.DataFrame(values, found, found), rows)
    raise refusal


def refuse_matrix_frame(table: pd.DataFrame) -> None:
    if 0 <= table.shape[1] - len(table) <= 1:
        names = list(map(str, table.columns[table.shape[1] - len(table) :]))
        refuse_matrix(table.to_numpy(object), names=names)


def refuse_labelled_matrix(table: pd.DataFrame) -> None:
    """Rows that are named like the columns are no samples, even if the matrix is damaged."""
    if len(table) > MAX_COLUMNS or table.index.dtype.kind != "O" or not table.index.is_unique:
        return
    names = [label for label in table.index if label in table]
    if len(names) < max(3, 0.8 * len(table)):
        return
    if len(names) == len(table):
        refuse_matrix_frame(table[names])
    raise InputError(
        "The rows are named like the columns, as in a covariance or correlation matrix, but the "
        "numbers are not one: it is symmetric or triangular, with its diagonal and without gaps. "
        "If each row is a sample, say so with --no-transpose (transpose=False in Python)."
    )


def _filled(line: Row) -> list[Any]:
    return [cell for cell in line if not is_gap(cell)]


def _entries(cells: list[Any]) -> list[Any]:
    """Without the row's label."""
    return cells if is_number(cells[0]) else cells[1:]


def _begins_matrix(first: list[Any], second: list[Any]) -> bool:
    if len(first) != len(second):
        return len(first) == len(second) + 1 or (len(first), len(second)) == (1, 2)
    if len(first) < 2:
        return False
    pairs = ([to_number(cell, mark) or 0 for cell in (first[1], second[0])] for mark in ".,")
    return all(np.isclose(above, below, rtol=_ASYMMETRY) for above, below in pairs)


def _symmetric(entries: list[list[Any]], decimal: str | None) -> np.ndarray | None:
    size, counts = len(entries), list(map(len, entries))
    everywhere = np.ones((size, size), bool)
    shapes = (everywhere, np.tril(everywhere), np.triu(everywhere))
    given = next((shape for shape in shapes if shape.sum(axis=1).tolist() == counts), None)
    if given is None:
        return None
    decimal = decimal or decimal_mark(entries, ";") or "."
    values = np.zeros((size, size))
    values[given] = np.array([to_number(cell, decimal) for row in entries for cell in row], float)
    values = np.where(given, values, values.T)
    variances = values.diagonal()
    if not (np.isfinite(values).all() and (variances > 0).all()) or np.isin(values, (0, 1)).all():
        return None
    is_symmetric = np.abs(values - values.T) <= _ASYMMETRY * np.sqrt(np.outer(variances, variances))
    return (values + values.T) / 2 if is_symmetric.all() else None


def table_with(covariance: pd.DataFrame, rows: int) -> pd.DataFrame:
    """Normal rows with exactly this sample covariance, so that any method can take a matrix."""
    size = len(covariance)
    check_shape(rows, size)
    if not covariance.columns.is_unique:
        repeated = covariance.columns[covariance.columns.duplicated()]
        raise InputError(f"More than one variable is called {quoted(repeated)}. Rename them.")
    if size < 2:
        raise InputError(f"At least 2 variables are needed, and the matrix has {size}.")
    if rows <= size:
        raise InputError(f"A matrix of {size:,} variables needs more than {rows:,} rows behind it.")
    deviations = np.sqrt(np.diag(covariance))
    correlation = covariance.to_numpy() / np.outer(deviations, deviations)
    # The same variables get the same rows, in whatever order they are listed.
    order = np.argsort((correlation**2).sum(axis=0).round(9), kind="stable")
    variances, directions = np.linalg.eigh(correlation[np.ix_(order, order)])
    if variances[0] < 1e-10:
        weights = np.abs(directions[np.argsort(order), 0])
        raise InputError(
            "The matrix is not positive definite, above all in "
            f"{quoted(covariance.columns[weights > 0.3 * weights.max()])}. Look for a mistyped "
            "entry or a variable that is calculated from others, or give more digits."
        )
    noise = np.random.default_rng(0).standard_normal((rows, size))
    noise -= noise.mean(axis=0)
    # One small matrix whitens the noise, correlates it, and restores the order and the units.
    root = np.linalg.cholesky(noise.T @ noise / (rows - 1)).T
    mixing = np.linalg.solve(root, (directions * np.sqrt(variances)) @ directions.T)
    values = noise @ (mixing[:, np.argsort(order)] * deviations)
    return pd.DataFrame(values, columns=covariance.columns, copy=False)
