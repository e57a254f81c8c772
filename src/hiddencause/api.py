"""`discover`: from a user's table to a result."""

from collections.abc import Hashable, Iterable, Sequence
from functools import partial
from numbers import Integral
from pathlib import Path
from typing import Any, Literal, cast

import pandas as pd
from pandas.api.types import is_list_like

from hiddencause.errors import InputError
from hiddencause.methods.fitting import check_settings, fit
from hiddencause.methods.registry import find_method
from hiddencause.result import Result
from hiddencause.stability import measure_stability
from hiddencause.tables.measurements import select_measurements
from hiddencause.tables.reading import is_path, read_table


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
        table: A DataFrame, an array, or the path of a CSV, TSV, Excel or Parquet file, with one
            sample in each row.
        method: A name that `hiddencause methods` lists.
        seed: The same seed gives the same answer.
        drop: Columns to leave out.
        sheet: The sheet of a workbook; by default the largest.
        transpose: Whether the rows are the variables, as in most gene expression files.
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
    dropped = list(map(str, cast(Iterable, drop) if is_list_like(drop) else [drop]))
    data = select_measurements(
        read_table(
            table,
            sheet=sheet,
            transpose=transpose,
            separator=separator,
            decimal=decimal,
            header=header,
            encoding=encoding,
            missing=missing,
        ),
        dropped,
    )
    annotations, labels = data.annotations, None
    if isinstance(table, pd.DataFrame) and not transpose:
        # Hidden values must line up with the caller's own index, so labels stay columns.
        annotations = table.loc[:, [str(name) not in data.variables for name in table]].copy()
        labels = {name: name for name in data.variables} | {str(name): name for name in table}
    refit = partial(fit, chosen, seed=int(seed), params=params)
    network = refit(data.variables)
    stability = None
    if bootstrap:
        stability = measure_stability(refit, data.variables, network, bootstrap, seed, jobs)
    source = Path(table).expanduser().resolve() if is_path(table) else None
    return Result(network, chosen.name, data.used_rows, annotations, stability, source, labels)


def _require_count(name: str, value: Any, least: int) -> None:
    if (
        not isinstance(value, Integral)
        or isinstance(value, bool)
        or not least <= int(value) < 2**32
    ):
        raise InputError(f"{name} must be a whole number from {least} to 2³² − 1, not {value!r}.")
