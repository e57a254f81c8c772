"""Tables that do not have one sample in each row and one variable in each column."""

import logging
import re
from collections.abc import Iterable

import numpy as np
import pandas as pd

from hiddencause.errors import InputError
from hiddencause.tables.labels import SAMPLE_WORD

logger = logging.getLogger(__name__)

_VARIABLE_WORD = r"gene|probe|protein|metabolite|feature|variable|transcript|compound|otu|asv|taxon"
_VARIABLE_HEADING = re.compile(rf"({_VARIABLE_WORD})s?([ _.-]?\w+)?|id_ref|symbol|ensembl.*", re.I)
_VARIABLE_LABEL = re.compile(
    rf"({_VARIABLE_WORD})[ _.-]?\d+|ENS[A-Z]*[GT]\d+.*|.+_at|ILMN_\d+|cg\d{{8}}|[NX][MR]_\d+.*",
    re.I,
)
_SAMPLE_HEADING = re.compile(rf"({SAMPLE_WORD}|GSM|[SED]RR)[ _.-]?\d+|(TCGA|GTEX)[.-].+", re.I)
_SAMPLES_HEADING = re.compile(rf"({SAMPLE_WORD}).*", re.I)
_KEY_HEADING = re.compile(
    rf"{_VARIABLE_WORD}|name|key|measure(ment)?|analyte|test|item|question|param(eter)?|indicator",
    re.I,
)
_VALUE_HEADING = re.compile(r"values?|results?", re.I)
_TIME = re.compile(r"\D?[\d.]+|.*(19|20)\d\d.*|year|day|time", re.I)
_SAMPLE_ROWS = 1000
_FEWEST_SAMPLES = 10
#: Beside its values, a long table may have their errors or flags.
_MOST_VALUE_COLUMNS = 3


def refuse_variables_in_rows(table: pd.DataFrame) -> None:
    """Genes differ in level far more than samples do; the names say so or not."""
    numeric = table.head(_SAMPLE_ROWS).select_dtypes("number")
    labels = pd.Series(table.index.get_level_values(0)[:_SAMPLE_ROWS], name=table.index.names[0])
    if table.shape[1] and table.dtypes.iloc[0].kind == "O" and labels.dtype.kind != "O":
        labels = table.iloc[:_SAMPLE_ROWS, 0]
    distinct = labels.nunique() > 0.8 * len(labels)
    signs = sum(
        (
            distinct and bool(_VARIABLE_HEADING.fullmatch(str(labels.name))),
            distinct and _mostly(_VARIABLE_LABEL, labels),
            _mostly(_SAMPLE_HEADING, numeric.columns),
        )
    )
    # Samples are numbered, or stand under a heading such as "patient"; years are variables.
    freely_named = (
        distinct
        and labels.dtype.kind == "O"
        and not _SAMPLES_HEADING.fullmatch(str(labels.name))
        and labels.astype(str).str.replace(r"\d+", "", regex=True).nunique()
        > min(10, len(labels) / 2)
        and not _mostly(_TIME, numeric.columns)
    )
    if signs > 1 or ((signs or freely_named) and _rows_differ_in_level(numeric, bool(signs))):
        raise InputError(
            f"The rows, such as {str(labels.iloc[0])!r}, look like variables, and the columns like "
            "samples. If so, use --transpose (transpose=True in Python). If each row is a sample, "
            "say so with --no-transpose (transpose=False)."
        )
    if signs:
        logger.warning("Each row counts as a sample. If the rows are variables, use --transpose.")


def _mostly(pattern: re.Pattern[str], names: Iterable[object]) -> bool:
    matches = [bool(pattern.fullmatch(str(name))) for name in names]
    return 2 * sum(matches) > len(matches)


def _rows_differ_in_level(numeric: pd.DataFrame, suspected: bool) -> bool:
    """On the ranks of all cells, most of the spread is between rows, and little between columns."""
    if min(numeric.shape) < 4:
        return False
    ranks = pd.Series(numeric.to_numpy(float, na_value=np.nan).ravel()).rank()
    cells = pd.DataFrame(ranks.to_numpy().reshape(numeric.shape))
    between_rows = cells.mean(axis=1).var() / max(ranks.var(), 1e-9)
    lower, upper = cells.mean().quantile([0.25, 0.75])
    between_columns = (upper - lower) / max(ranks.std(), 1e-9)
    if suspected:
        return between_rows > 0.5 and between_columns < 0.6
    return between_rows > 0.75 and between_columns < 0.2


def refuse_long_format(table: pd.DataFrame) -> None:
    """One column names what was measured, one holds the value, and the others repeat."""
    columns = dict(table.items())
    for level, name in enumerate(table.index.names):
        if not isinstance(table.index, pd.RangeIndex) and name is not None:
            columns[name] = pd.Series(table.index.get_level_values(level), name=name)
    numeric = [name for name, cells in table.items() if cells.dtype.kind in "iuf"]
    if not numeric or len(numeric) > 50:
        return
    repeating = [
        name
        for name, cells in columns.items()
        if cells.dtype.kind != "f" or not (cells.head(100).dropna() % 1).any()
    ]
    keys = [name for name in table if name in repeating and _may_name_variables(table[name])]
    if not keys:
        return
    codes = _Codes(columns)
    units = [name for name in repeating if name not in numeric[2:]]
    for key in keys:
        if not 2 <= codes.count(key) <= len(table) / _FEWEST_SAMPLES * 2:
            continue
        called_so = bool(_KEY_HEADING.fullmatch(key))
        valued = [name for name in numeric if _VALUE_HEADING.fullmatch(name)]
        for unit in units:
            identity = _identity(codes, key, unit, repeating)
            if not identity:
                continue
            varying = []
            for name in numeric:
                if not (codes.determine(identity, name) or codes.determine([key], name)):
                    varying.append(name)
                if len(varying) > _MOST_VALUE_COLUMNS:
                    break
            else:
                # An experiment with one outcome has this shape too, with its factors crossed.
                is_sample = unit not in numeric[1:] and not _TIME.fullmatch(unit)
                is_plain = (
                    len(identity) == 1 and is_sample and 2 < codes.count(key) < codes.count(unit)
                )
                if varying and (
                    called_so
                    or valued
                    or (
                        len(varying) == 1
                        and (is_plain or _differ_in_scale(table[varying[0]], table[key]))
                    )
                ):
                    raise _long_format(identity, key, (valued or varying)[0])
        if called_so and valued:
            raise _long_format(["SAMPLE"], key, valued[0])


def _differ_in_scale(values: pd.Series, keys: pd.Series) -> bool:
    """Whether the keys' values hardly overlap and spread unequally, as in different units."""
    ranks, spreads = (
        values.astype(float).rank(),
        values.astype(float).groupby(keys.to_numpy()).std(),
    )
    within = ranks.groupby(keys.to_numpy()).var().mean()
    return bool(within < 0.3 * ranks.var() and spreads.max() > 3 * spreads.min())


def _may_name_variables(cells: pd.Series) -> bool:
    return cells.dtype.kind == "O" or bool(_KEY_HEADING.fullmatch(str(cells.name)))


class _Codes:
    """Counts of the distinct values that columns take together."""

    def __init__(self, columns: dict[str, pd.Series]) -> None:
        self._columns = columns
        self._hashes: dict[str, np.ndarray] = {}
        self._counts: dict[frozenset[str], int] = {}
        self.rows = len(next(iter(columns.values())))

    def count(self, *names: str) -> int:
        if frozenset(names) not in self._counts:
            keys = np.zeros(self.rows, np.uint64)
            for name in names:
                if name not in self._hashes:
                    self._hashes[name] = pd.factorize(self._columns[name])[0].astype(np.uint64)
                keys = pd.util.hash_array(keys) ^ self._hashes[name]
            self._counts[frozenset(names)] = len(pd.unique(keys))
        return self._counts[frozenset(names)]

    def determine(self, given: list[str], name: str) -> bool:
        return self.count(*given, name) == self.count(*given)


def _identity(codes: _Codes, key: str, unit: str, others: list[str]) -> list[str] | None:
    """The column, or the pair such as subject and visit, that meets most keys exactly once."""
    if unit == key or not _FEWEST_SAMPLES <= codes.count(unit) <= codes.rows / 1.5:
        return None
    for identity in ([unit], *([unit, other] for other in others[:8] if other not in (key, unit))):
        samples = codes.count(*identity)
        is_full = codes.rows >= samples * max(1.5, codes.count(key) / 2)
        if is_full and codes.count(*identity, key) >= 0.98 * codes.rows:
            return identity
    return None


def _long_format(identity: list[str], key: str, value: str) -> InputError:
    return InputError(
        f"The table is in long format: {value!r} holds a different variable for each {key!r}. "
        "Make it wide, with one row for each sample, by a pivot table or by "
        f"table.pivot_table(index={identity}, columns={key!r}, values={value!r}) in pandas. "
        f"If {value!r} is one variable, leave {key!r} out with --drop."
    )
