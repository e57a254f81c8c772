"""`discover`: from a user's table to a result."""

from collections.abc import Hashable, Sequence
from functools import partial
from numbers import Integral
from pathlib import Path
from typing import Any, Literal

import pandas as pd

from hiddencause.errors import InputError
from hiddencause.methods.fitting import check_settings, fit
from hiddencause.methods.registry import find_method
from hiddencause.result import InputRows, Result
from hiddencause.stability import measure_stability
from hiddencause.tables.measurements import read_measurements
from hiddencause.tables.options import ReadingOptions, as_list, checked
from hiddencause.tables.reading import is_path


def discover(
    table: Any,
    method: str = "cdhc",
    seed: int = 0,
    *,
    drop: Hashable | Sequence[Hashable] = (),
    sheet: str | None = None,
    transpose: bool | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    header: int | Sequence[int] | Literal[False] | None = None,
    encoding: str | None = None,
    missing: Any = None,
    bootstrap: int = 0,
    jobs: int | None = None,
    **params: Any,
) -> Result:
    """Find the causal graph of a table's columns, and their hidden common causes.

    Args:
        table: A DataFrame, an array, or the path of a text, Excel, Parquet, Feather, SPSS,
            Stata, SAS or zip file, with one sample in each row.
        method: A name that `hiddencause methods` lists.
        seed: The same seed gives the same answer.
        drop: Columns to leave out.
        sheet: The sheet of a workbook, by default the largest visible; or the file in a zip.
        transpose: Whether the rows are the variables, as in most gene expression files. By
            default they are samples, and a table that looks otherwise is refused.
        separator: What separates the cells of a text file.
        decimal: The decimal mark, "." or ",".
        header: The line or lines with the names, counted from 1; False if there is none.
        encoding: The encoding of a text file.
        missing: Codes for a missing value, as a list or as a mapping from a column to its own.
        bootstrap: How many resamples to refit, for the stability of each finding.
        jobs: Processes for those resamples; by default one for each core.
        params: The method's own settings, such as `equal_noise=True` for CDHC.

    Raises:
        InputError: A `ValueError` that says what is wrong with the table or the settings.
    """
    _require_count("seed", seed, 0)
    _require_count("bootstrap", bootstrap, 0)
    _require_count("jobs", 1 if jobs is None else jobs, 1)
    chosen = find_method(str(method))
    check_settings(chosen, params)
    dropped = list(map(str, as_list(drop)))
    reading = ReadingOptions(
        sheet=sheet,
        transpose=transpose,
        separator=separator,
        decimal=decimal,
        header=header,
        encoding=encoding,
        missing=missing,
    )
    data, origin = read_measurements(table, checked(reading), dropped)
    annotations, used_rows, labels, beside = data.annotations, data.used_rows, None, None
    if isinstance(table, pd.DataFrame) and not transpose:
        # Hidden values must line up with the caller's own index, so labels stay columns.
        annotations = table.loc[:, [str(name) not in data.variables for name in table]].copy()
        labels = {name: name for name in data.variables} | {str(name): name for name in table}
        used_rows = origin.among_input_rows(used_rows)
    elif origin.as_written:
        beside = InputRows(origin.as_written(data.variables.columns), origin.kept)
    refit = partial(fit, chosen, seed=int(seed), params=params)
    network = refit(data.variables)
    stability = None
    if bootstrap:
        stability = measure_stability(refit, data.variables, network, bootstrap, seed, jobs)
    source = Path(table).expanduser().resolve() if is_path(table) else None
    return Result(network, chosen.name, used_rows, annotations, stability, source, labels, beside)


def _require_count(name: str, value: Any, least: int) -> None:
    if (
        not isinstance(value, Integral)
        or isinstance(value, bool)
        or not least <= int(value) < 2**32
    ):
        raise InputError(f"{name} must be a whole number from {least} to 2³² − 1, not {value!r}.")
