"""`discover`: from a user's table to a result."""

import logging
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from numbers import Integral
from pathlib import Path
from typing import Any, Literal

import pandas as pd

from hiddencause.errors import InputError
from hiddencause.knowledge import Knowledge
from hiddencause.methods.dependent_rows import answer_from_parts, joint_stability
from hiddencause.methods.fitting import check_settings, check_variable_count, fit, honours
from hiddencause.methods.premises import Premises
from hiddencause.methods.registry import Method, find_method
from hiddencause.observations import Observations
from hiddencause.resemblance import resemblances
from hiddencause.result import InputRows, Result
from hiddencause.stability import measure_stability
from hiddencause.tables.dependence import independent_rows
from hiddencause.tables.matrices import IsMatrix
from hiddencause.tables.measurements import Measurements, from_matrix, read_measurements
from hiddencause.tables.options import Options, ReadingOptions, checked
from hiddencause.tables.phrases import quoted
from hiddencause.tables.reading import Origin, is_path, read_with_origin
from hiddencause.tables.roles import Roles

logger = logging.getLogger(__name__)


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
    categorical: Hashable | Sequence[Hashable] | None = None,
    ordinal: Any = None,
    time: Hashable | None = None,
    subject: Hashable | None = None,
    rows: int | None = None,
    exogenous: Any = None,
    outcomes: Any = None,
    tiers: Any = None,
    forbid: Any = None,
    require: Any = None,
    knowledge: Any = None,
    causes: int | Mapping[Any, Any] | None = None,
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
        categorical: Columns whose numbers only name groups.
        ordinal: A mapping from a column to its levels, lowest first.
        time: The column that orders the rows, "row" for their own order, or False for none. By
            default it is a column of dates, or one such as `day`.
        subject: The column that marks repeated measures, or False for none. By default it is
            an identifier that repeats.
        rows: The number of samples, if `table` is a covariance or correlation matrix.
        exogenous: Columns that nothing causes.
        outcomes: Columns that cause nothing.
        tiers: Lists of columns, earliest first. No edge leads to an earlier tier.
        forbid: (cause, effect) pairs without a direct edge.
        require: (cause, effect) pairs with one.
        knowledge: A file of prior knowledge in Tetrad's format.
        causes: How many hidden causes to fit, or a mapping from each one's name to its children.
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
    known = Knowledge.of(
        knowledge,
        exogenous=exogenous,
        outcomes=outcomes,
        tiers=tiers,
        forbid=forbid,
        require=require,
    )
    for premise, is_given in (("knowledge", bool(known)), ("causes", causes is not None)):
        if is_given and not honours(chosen, premise):
            wording = "prior knowledge" if premise == "knowledge" else "a hypothesis (`causes`)"
            raise InputError(f"{chosen.name} cannot honour {wording}; the method cdhc can.")
    roles = Roles.of(drop, categorical, ordinal, time, subject)
    reading = ReadingOptions(
        sheet=sheet,
        transpose=transpose,
        separator=separator,
        decimal=decimal,
        header=header,
        encoding=encoding,
        missing=missing,
    )
    data, origin = _read(table, checked(reading), roles, rows, chosen)
    if bootstrap and origin is None:
        raise InputError("The bootstrap needs the rows themselves, and the table is a matrix.")
    premises = _premises(chosen, data, known, causes)
    parts = independent_rows(data.variables, data.keys, data.categories, roles.time is None)
    refit = partial(fit, chosen, seed=int(seed), params=params, premises=premises)
    network = answer_from_parts(refit, data.variables, parts, data.categories)
    stability = None
    if bootstrap:
        shares = [measure_stability(refit, p.table, network, bootstrap, seed, jobs) for p in parts]
        stability = joint_stability(network, shares, parts[0].table.columns)

    annotations, used_rows, labels, beside = data.annotations, data.used_rows, None, None
    if isinstance(table, pd.DataFrame) and not transpose:
        labels = {name: name for name in data.variables} | {str(name): name for name in table}
    if origin is None:
        network = replace(network, hidden_values=None, undecided_values=None)
    elif labels:
        # Hidden values must line up with the caller's own index, so labels stay columns.
        numbers = set(data.numbers)
        annotations = table.loc[:, [str(name) not in numbers for name in table]].copy()
        used_rows = origin.among_input_rows(used_rows)
    elif origin.as_written:
        beside = InputRows(origin.as_written(data.numbers), origin.kept)
    source = Path(table).expanduser().resolve() if is_path(table) else None
    follows = resemblances(network, data.left_out(network.variables))
    return Result(
        network,
        chosen.name,
        used_rows,
        annotations,
        stability,
        source,
        labels,
        beside,
        follows=follows,
        observations=Observations(
            data.variables,
            data.coded,
            premises.knowledge.exogenous,
            tuple(part.table for part in parts if part.adjusted is not None),
            checked(reading).missing,
            from_matrix=origin is None,
        ),
    )


def _read(
    table: Any, options: Options, roles: Roles, rows: int | None, method: Method
) -> tuple[Measurements, Origin | None]:
    """A matrix has no origin of its rows."""
    if rows is not None:
        _require_count("rows", rows, 1)
    try:
        if rows is None:
            check = partial(check_variable_count, method)
            return read_measurements(table, options, roles, honours(method, "knowledge"), check)
        read_with_origin(table, options)
    except IsMatrix as found:
        if not (rows := rows or found.matrix.rows):
            raise
        return from_matrix(found.matrix, int(rows), roles), None
    raise InputError(
        "`rows` is for a covariance or correlation matrix, and the table is not one: that is "
        "symmetric or triangular, with its diagonal."
    )


def _premises(method: Method, data: Measurements, known: Knowledge, causes: Any) -> Premises:
    if not honours(method, "knowledge"):
        return Premises()
    premises = Premises.of(list(data.variables), known, causes, data.categories, data.two_level)
    assumed = set(premises.knowledge.exogenous).difference(known.exogenous)
    if labels := [name for name in data.two_level if name in assumed]:
        logger.warning(
            "Took %s to have no cause. For an effect, say --outcomes NAME or --ordinal NAME "
            "(outcomes= or ordinal= in Python).",
            quoted(labels),
        )
    return premises


def _require_count(name: str, value: Any, least: int) -> None:
    if (
        not isinstance(value, Integral)
        or isinstance(value, bool)
        or not least <= int(value) < 2**32
    ):
        raise InputError(f"{name} must be a whole number from {least} to 2³² − 1, not {value!r}.")
