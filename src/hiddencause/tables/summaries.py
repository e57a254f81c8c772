"""Rows that were calculated from the others, whatever their labels and language.

A row is a summary if its cells agree with one statistic of their columns, to the digits written,
and an ordinary row would hardly do so by chance. Labels only lower the evidence that is needed,
and show how far a block of summaries reaches.
"""

import logging
from dataclasses import dataclass
from functools import cached_property
from itertools import product, takewhile
from math import comb, log

import numpy as np
import pandas as pd

from hiddencause.tables.codes import without_likely_codes
from hiddencause.tables.labels import is_summary_word, patterns_of_samples, spelling_pattern
from hiddencause.tables.names import as_name
from hiddencause.tables.phrases import counted, listed
from hiddencause.tables.precision import half_units
from hiddencause.tables.spelling import is_number, to_number
from hiddencause.tables.statistics import COUNT, DEVIATION, GROWING, UNSTEADY, column_statistics

logger = logging.getLogger(__name__)

#: The most rows of summaries at either end.
_DEEPEST = 25
_FEWEST_ROWS = 5
#: Whole numbers within so short a range agree by chance all the time.
_SHORT_SCALE = 10
#: Only some columns are examined: at most so many, and fewer if they are long.
_COLUMNS, _CELLS = 24, 2_000_000
#: Beyond this, a rough look at the ends decides whether each depth is worth trying.
_LONG = 500
#: The largest chance of agreeing by luck, for any row and for one with an unusual label.
_COINCIDENCE, _COINCIDENCE_IF_ODD = 1e-7, 1e-3


def without_summaries(table: pd.DataFrame, decimal: str, names: pd.Index | None) -> pd.DataFrame:
    """Drop the summaries above and below the data, and those that close a group of rows.

    The table's index holds positions, and `names` any labels that the rows already have.
    """
    if len(table) <= _FEWEST_ROWS:
        return table
    is_named = names is not None and names.nlevels == 1 and names.dtype.kind == "O"
    labels = pd.Series(names).iloc[table.index] if is_named else _labels(table)
    is_counter = labels.dtype.kind in "iuf"
    values = _numbers(table.iloc[:, 1:] if is_counter else table, decimal)
    if values.shape[1] < 2:
        return table
    rows = _Rows(values, *_odd_labels(labels))
    summaries = rows.at_the_ends()
    summaries |= rows.closing_groups()
    if (rows.odd & ~summaries).any() and not rows.odd.all():
        # A summary may have skipped the codes for a missing value.
        skipping = _Rows(without_likely_codes(values, ~rows.odd), rows.odd, rows.patterned)
        summaries |= skipping.at_the_ends() & rows.odd
    if not summaries.any():
        return table
    shown = (
        as_name(labels.iloc[row]) or f"row {table.index[row] + 1}"
        for row in np.flatnonzero(summaries)
    )
    logger.warning(
        "Left out %s calculated from the others: %s.",
        counted(summaries.sum(), "row"),
        listed(map(repr, shown)),
    )
    return table[~summaries]


def _numbers(table: pd.DataFrame, decimal: str) -> np.ndarray:
    """Some columns of numbers, which a summary's label may have turned into text."""
    columns = [cells for _, cells in table.items()]
    numeric = [cells for cells in columns if cells.dtype.kind in "biuf"]
    if 2 * len(numeric) < len(columns):
        numeric += [
            cells.map(lambda cell: to_number(cell, decimal))
            for cells in columns[:_COLUMNS]
            if cells.dtype != "category" and cells.dtype.kind == "O"
            if 2 * sum(map(is_number, sample := cells.head(100))) > len(sample)
        ]
    most = int(np.clip(_CELLS // max(len(table), 1), 4, _COLUMNS))
    chosen = numeric[::-1][:: -(-len(numeric) // most) or 1]
    values = np.array([cells.to_numpy(float, na_value=np.nan) for cells in chosen], ndmin=2).T
    return np.where(np.isfinite(values), values, np.nan)


def _labels(table: pd.DataFrame) -> pd.Series:
    """The first column of text or of row numbers, where a summary would be named."""
    for position, (_, cells) in enumerate(table.items()):
        if cells.dtype.kind == "O":
            return cells
        if position == 0 and cells.dtype.kind in "iuf":
            seen = cells.head(200).dropna()
            if len(seen) > 2 and (seen.diff() == 1).mean() > 0.8:
                return cells
    return pd.Series("", table.index)


def _odd_labels(labels: pd.Series) -> tuple[np.ndarray, bool]:
    """Which labels differ from those of samples, and whether the samples' follow a pattern."""
    examined = np.arange(len(labels))
    if len(labels) > 10 * _LONG:
        ends = examined[: 4 * _DEEPEST]
        examined = np.unique([*ends, *examined[:: len(labels) // _LONG], *(len(labels) - 1 - ends)])
    texts = labels.iloc[examined].tolist()
    patterns = patterns_of_samples(texts)
    if patterns == {""} and not any(map(as_name, texts)):
        patterns = set()
    odd = np.zeros(len(labels), bool)
    odd[examined] = [
        is_summary_word(as_name(text)) or bool(patterns and spelling_pattern(text) not in patterns)
        for text in texts
    ]
    return odd, bool(patterns)


@dataclass
class _Rows:
    values: np.ndarray
    #: Whether each row's label is unlike those of the samples.
    odd: np.ndarray
    #: Whether the samples' labels follow a pattern, so that a row that follows it is a sample.
    patterned: bool

    def at_the_ends(self) -> np.ndarray:
        """Try each depth, and keep the least that explains the most rows."""
        size = len(self.values)
        best: list[int] = []
        inside = (0, size)
        for top, bottom in sorted(self._depths(), key=sum):
            if size - top - bottom >= max(_FEWEST_ROWS, top + bottom - _DEEPEST):
                outer = np.r_[:top, size - bottom : size]
                data = self.values[top : size - bottom]
                found = self._calculated(outer, data, self.odd[outer])
                if found and not self.patterned:
                    # Beside a summary, rounded means need no more proof than an odd row.
                    fractions = (self.values[outer] % 1 > 0).any(axis=1)
                    found = sorted({*found, *self._calculated(outer, data, fractions, share=1)})
                # Statistics are rarely taken of all but some samples, and luck has many such tries.
                unexplained = np.setdiff1d(outer[~self.odd[outer]], found)
                if len(found) > len(best) and len(unexplained) <= 2 * len(found):
                    best, inside = found, (top, size - bottom)
        summaries = np.zeros(size, bool)
        summaries[best] = True
        for end, depth in ((slice(None), inside[0]), (slice(None, None, -1), size - inside[1])):
            self._widen(summaries[end], self.odd[end], self.values[end], depth)
        return summaries

    def _widen(
        self, summaries: np.ndarray, odd: np.ndarray, values: np.ndarray, depth: int
    ) -> None:
        """Add the rows of this end that hold a statistic which we do not know."""
        run = _leading(odd)
        summaries[: np.flatnonzero(summaries[:depth]).max(initial=0)] = True
        if summaries.any() and not self.patterned:
            summaries[:depth] = True
        elif summaries[: max(depth, run)].any():
            summaries[: max(depth, run)] |= odd[: max(depth, run)]
        elif self.patterned and 0 < run < len(odd) - _FEWEST_ROWS:
            # Alone, such a row shows only by being unlike the data in nearly every column.
            data = values[~odd]
            outside = (values[:run] < np.fmin.reduce(data)) | (values[:run] > np.fmax.reduce(data))
            outside |= (values[:run] % 1 > 0) & ~(data % 1 > 0).any(axis=0)
            summaries[:run] = (outside.mean(axis=1) > 0.8).any() and values.shape[1] > 3

    def closing_groups(self) -> np.ndarray:
        """Subtotals: rows with odd labels that sum up the ordinary rows just above them."""
        summaries = np.zeros(len(self.odd), bool)
        edges = np.flatnonzero(np.diff(self.odd, prepend=False, append=False))
        start = 0
        for first, last in edges.reshape(-1, 2)[: 4 * _DEEPEST]:
            if first - start >= 3 and last - first <= _DEEPEST and len(edges) > 2:
                rows = np.arange(first, last)
                summaries[rows] = bool(
                    self._calculated(rows, self.values[start:first], self.odd[rows])
                )
            start = last
        return summaries

    def _depths(self) -> set[tuple[int, int]]:
        """How many rows at the top and at the bottom might be summaries."""
        size = len(self.values)
        top, bottom = _leading(self.odd), _leading(self.odd[::-1])
        deepest = [_DEEPEST, _DEEPEST]
        if size > _LONG:
            suspects = self._suspects()
            deepest = [3 + int(np.flatnonzero(end).max(initial=-3)) for end in suspects]
        tops, bottoms = (range(min(each, _DEEPEST) + 1) for each in deepest)
        both = product(tops[:4], bottoms[:4])
        return {*product(tops, {0, bottom}), *product({0, top}, bottoms), *both} - {(0, 0)}

    def _suspects(self) -> list[np.ndarray]:
        """At each end, the rows near a statistic; a second estimate shows how near is near."""
        core, outer = self.values[_DEEPEST:-_DEEPEST], np.r_[:_DEEPEST, -1 : -1 - _DEEPEST : -1]
        cells, statistics = self.values[outer], column_statistics(core)
        slack = self._slack(cells)
        # Rough bounds on a centred column's total, or on a ratio to it, would hold any cell. So
        # these are worked out for all depths.
        above, below = (
            np.nancumsum([np.zeros(core.shape[1]), *end[::-1]], axis=0)
            for end in np.split(cells, 2)
        )
        totals = (statistics[0] + above[:, None] + below).reshape(-1, core.shape[1])
        with np.errstate(all="ignore"):
            doubt = 20 * np.abs(statistics - column_statistics(core[_DEEPEST:-_DEEPEST]))
            low, high = statistics - doubt, statistics + doubt
            low[GROWING] = statistics[GROWING]
            close = _within(cells, slack, *(np.delete(e, UNSTEADY, axis=0) for e in (low, high)))
            is_mean = np.abs(cells - statistics[1]) <= doubt[1] + slack
            reach = self._summed_rounding(self.values)
            close |= _within(cells, slack, totals - reach, totals + reach, is_mean)
            share = doubt[DEVIATION] / statistics[DEVIATION] + 2 * _DEEPEST / statistics[COUNT]
            for unit in (1, 100):
                ratios = unit * statistics[DEVIATION] * statistics[COUNT] / totals
                reach = share * np.abs(ratios)
                close |= _within(cells, slack, ratios - reach, ratios + reach)
        for at in np.flatnonzero(close):
            close[at] = ((core[:_LONG] == cells[at]).mean(axis=0) < 0.02).any()
        return np.split(self.odd[outer] | close, 2)

    def _calculated(
        self, rows: np.ndarray, data: np.ndarray, odd: np.ndarray, share: float = 0.5
    ) -> list[int]:
        """Those of `rows` that hold a statistic of `data`, in this share of their cells."""
        statistics, cells = column_statistics(data), self.values[rows]
        slack = self._slack(cells)
        allowed = np.repeat(slack[:, None], len(statistics), axis=1)
        allowed[:, 0] += self._summed_rounding(data)
        agrees = np.abs(cells[:, None] - statistics) <= allowed
        # One row may total the amounts and average the rates.
        agrees[:, 0] |= agrees[:, 1] & agrees[:, 0].any(axis=1)[:, None]
        agreeing = agrees[np.arange(len(rows)), agrees.sum(axis=2).argmax(axis=1)]
        needed = (~np.isnan(cells)).sum(axis=1) * np.where(odd, share, max(share, 0.75))
        return [
            int(rows[at])
            for at in np.flatnonzero(agreeing.sum(axis=1) >= np.maximum(needed, 2))
            if _beyond_chance(cells[at], slack[at], agreeing[at], data, odd[at])
        ]

    def _slack(self, cells: np.ndarray) -> np.ndarray:
        return half_units(cells) + self._rounding + 1e-9 * np.abs(cells)

    def _summed_rounding(self, data: np.ndarray) -> np.ndarray:
        return self._rounding * np.sqrt(3 * len(data))

    @cached_property
    def _rounding(self) -> np.ndarray:
        """Fractions may have been rounded after their statistics were calculated."""
        middle = self.values[len(self.values) // 3 :][: min(len(self.values) // 3 + 1, 30)]
        halves = np.fmin.reduce(half_units(middle))
        return np.where(halves < 0.5, halves, 0)


def _within(
    cells: np.ndarray,
    slack: np.ndarray,
    low: np.ndarray,
    high: np.ndarray,
    excused: np.ndarray | bool = False,
) -> np.ndarray:
    """The rows with three quarters of their cells `excused`, or within one row of the bounds."""
    needed, excused = 0.75 * (~np.isnan(cells)).sum(axis=1), np.broadcast_to(excused, cells.shape)

    def count(rows: slice | np.integer, low: np.ndarray, high: np.ndarray) -> np.ndarray:
        inside = (low <= cells[rows] + slack[rows]) & (cells[rows] - slack[rows] <= high)
        return (inside | excused[rows]).sum(axis=1)

    found = count(slice(None), np.fmin.reduce(low), np.fmax.reduce(high)) >= needed
    for row in np.flatnonzero(found):
        found[row] = count(row, low, high).max() >= needed[row]
    return found


def _beyond_chance(
    cells: np.ndarray, slack: np.ndarray, agreeing: np.ndarray, data: np.ndarray, odd: bool
) -> bool:
    given, count = int((~np.isnan(cells)).sum()), int(agreeing.sum())
    cells, slack, data = cells[agreeing], slack[agreeing], data[:, agreeing]
    distances = np.abs(data - cells)
    near = distances <= slack
    # Among ratings or sparse counts an ordinary row can equal the medians, or all the lowest.
    usual = ((distances == 0).sum(axis=0) > (count == given)) | (cells == 0)
    is_whole = (cells % 1 == 0) & ~(data % 1 > 0).any(axis=0)
    usual |= is_whole & (np.fmax.reduce(distances) <= _SHORT_SCALE)
    if odd and count == given and usual.all():
        return count > 3 and len(np.unique(data[~np.isnan(data)])) > 2
    # Columns that move together agree together, so the row must also beat every sample.
    if not odd and 3 * near.sum(axis=1).max() > 2 * count:
        return False
    spread = np.fmax.reduce(data) - np.fmin.reduce(data)
    beyond = np.fmin.reduce(distances)
    chances = np.maximum(near.mean(axis=0), 2 * slack / np.maximum(spread + beyond, 2 * slack))
    # A cell far from every sample is no sample's, however coarsely it is written.
    chances[beyond > spread] = np.minimum(chances[beyond > spread], 0.1 / len(data))
    luck = log(comb(given, count)) + np.log(chances[~usual | odd]).sum()
    return luck < log(_COINCIDENCE_IF_ODD if odd else _COINCIDENCE)


def _leading(flags: np.ndarray) -> int:
    return sum(1 for _ in takewhile(bool, flags[:_DEEPEST]))
