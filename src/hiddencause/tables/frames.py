"""A caller's DataFrame or array, and the many types of its columns reduced to a few."""

from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from pandas.api.types import is_list_like

from hiddencause.errors import InputError
from hiddencause.tables.limits import check_shape


def as_frame(source: Any) -> pd.DataFrame:
    # The type is asked, because a DataFrame's columns are attributes too.
    if hasattr(type(source), "to_pandas"):
        source = source.to_pandas()
    elif not isinstance(source, pd.DataFrame | np.ndarray) and hasattr(source, "read"):
        raise InputError("Give the file's path, not an open file.")
    if isinstance(source, np.ndarray) and source.ndim != 2 and not source.dtype.names:
        raise InputError(f"An array needs rows and columns; this one has shape {source.shape}.")
    try:
        table = pd.DataFrame(source, copy=False)
    except (TypeError, ValueError) as error:
        raise InputError(
            f"A table is a path, a DataFrame or an array; this {type(source).__name__} is not."
        ) from error
    check_shape(*table.shape)
    if isinstance(table.columns, pd.RangeIndex) and not isinstance(source, pd.DataFrame):
        table.columns = [f"X{number + 1}" for number in table.columns]
    return table


def plain(cells: pd.Series) -> pd.Series:
    """The column without Arrow's types, cells that hold lists, or signalling NaNs."""
    if isinstance(cells.dtype, pd.SparseDtype):
        cells = cells.sparse.to_dense()
    if isinstance(cells.dtype, pd.ArrowDtype):
        cells = pa.array(cells).to_pandas().set_axis(cells.index).rename(cells.name)
    if cells.dtype == object:
        if pd.api.types.infer_dtype(cells).startswith(("mixed", "unknown")):
            return cells.map(lambda cell: str(cell) if is_list_like(cell) else cell)
    elif cells.dtype.kind == "f":
        return _quiet(cells)
    return cells


def _quiet(cells: pd.Series) -> pd.Series:
    """R's NA is a signalling NaN, which NumPy's `fmax` and `fmin` do not skip."""
    with np.errstate(invalid="ignore"):
        is_numpy = isinstance(cells.dtype, np.dtype)
        values = cells.to_numpy() if is_numpy else cells.to_numpy(float, na_value=np.nan)
        gaps = np.isnan(values)
    if is_numpy and values[gaps].tobytes() == np.full(gaps.sum(), np.nan, values.dtype).tobytes():
        return cells
    return pd.Series(np.where(gaps, np.nan, values), cells.index, name=cells.name)
