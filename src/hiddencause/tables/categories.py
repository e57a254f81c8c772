"""Columns that sort the rows into a few levels: text, categories, codes and sets of dummies."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from hiddencause.errors import InputError
from hiddencause.tables.names import as_name
from hiddencause.tables.phrases import quoted
from hiddencause.tables.spelling import is_gap

#: Text with more levels, or with fewer rows for each, is an identifier or free text.
MOST_LEVELS, _ROWS_PER_LEVEL = 20, 5
#: The limit for a column that the user calls categorical.
_MOST_DECLARED_LEVELS = 100
_FIRST_ROWS = 200
_MISSING = "(missing)"
#: Words whose order needs no telling. A bar separates synonyms.
_SCALES = [
    [words.split("|") for words in scale.split(", ")]
    for scale in (
        "none, very low, low, medium|mid|middle|moderate|intermediate, high, very high",
        "none, mild, moderate, severe, very severe",
        "small, medium, large",
        "very poor, poor, fair, good, very good, excellent",
        "never, rarely|seldom, occasionally, sometimes, often|frequently, very often, always",
        "strongly disagree, disagree, somewhat disagree|slightly disagree, "
        "neutral|undecided|neither agree nor disagree, somewhat agree|slightly agree, agree, "
        "strongly agree",
    )
]
#: Independent columns would have been 1 together in so many rows, so dummies are meant.
_EXPECTED_OVERLAP = 10
_SAMPLE_ROWS = 20_000


@dataclass(frozen=True)
class Coded:
    #: The place of each row's level, from 0; NaN for a gap.
    codes: np.ndarray
    levels: tuple[str, ...]
    ordered: bool = False

    @property
    def is_amount(self) -> bool:
        """Whether the codes may be used as numbers."""
        return self.ordered or len(self.levels) == 2


def coded(cells: pd.Series, declared: bool = False, order: Sequence[Any] = ()) -> Coded | None:
    """None for an identifier or free text, unless the column was `declared` to have levels."""
    if isinstance(cells.dtype, pd.CategoricalDtype) and cells.dtype.ordered and not order:
        order = [] if declared else list(cells.cat.remove_unused_categories().cat.categories)
    places, uniques = pd.factorize(cells)
    most = _MOST_DECLARED_LEVELS if declared or order else MOST_LEVELS
    if len(uniques) > 3 * most and not (declared or order):
        return None
    # "None" is a gap among numbers, and a level among treatments.
    spelt = [None if is_gap(each) and _key(each) != "none" else _text(each) for each in uniques]
    levels = {_key(text): text for text in sorted(filter(None, spelt), reverse=True)}
    if len(levels) > most and (declared or order):
        raise InputError(f"Column {cells.name!r} has {len(levels):,} levels; the limit is {most}.")
    if not (declared or order) and len(levels) > min(most, len(cells) / _ROWS_PER_LEVEL):
        return None
    if order:
        keys = list(dict.fromkeys(map(_key, order)))
        if unlisted := [text for key, text in levels.items() if key not in keys]:
            raise InputError(f"The order of {cells.name!r} lacks {quoted(unlisted)}.")
        keys, ordered = [key for key in keys if key in levels], True
    else:
        scale = None if declared else _known_order(list(levels))
        keys, ordered = scale or sorted(levels), bool(scale)
    code_of = np.array([keys.index(_key(text)) if text else np.nan for text in spelt] + [np.nan])
    return Coded(code_of[places], tuple(levels[key] for key in keys), ordered)


def with_level_for_gaps(column: Coded) -> Coded:
    """A level cannot be estimated as an amount can."""
    gaps = np.isnan(column.codes)
    if column.is_amount or not gaps.any():
        return column
    return Coded(np.where(gaps, len(column.levels), column.codes), (*column.levels, _MISSING))


def _text(level: Any) -> str:
    is_whole = isinstance(level, float) and level.is_integer()
    return " ".join(as_name(int(level) if is_whole else level).split())


def _key(level: Any) -> str:
    return _text(level).casefold()


def _known_order(keys: list[str]) -> list[str] | None:
    for scale in _SCALES:
        places = {word: place for place, words in enumerate(scale) for word in words}
        if all(key in places for key in keys):
            return sorted(keys, key=lambda key: (places[key], key))
    return None


def dummy_sets(columns: Mapping[str, np.ndarray]) -> Iterator[tuple[str, list[str], Coded]]:
    """Sets of 0/1 columns of which one is 1 in every row, each with a name for the whole.

    A set that lacks one level counts too, if its names share a stem as `site_B` and `site_C` do.
    """
    flags = {
        name: column == 1
        for name, column in columns.items()
        if all(np.isin(part, (0, 1)).all() for part in (column[:50], column))
    }
    if len(flags) < 2:
        return
    names = sorted(flags, key=lambda name: (-flags[name].sum(), name))
    ones = np.array([flags[name] for name in names], np.float32)
    apart, counts, rows = ones @ ones.T == 0, ones.sum(axis=1), ones.shape[1]
    free = np.ones(len(names), bool)
    stems = np.array([re.sub(r"[^_.=:]*$", "", name) for name in names])
    for first in np.flatnonzero(apart.any(axis=1)):
        for by_stem in (False, True):
            members: list[int] = []
            allowed = free & (stems == stems[first]) if by_stem else free.copy()
            for at in (first, *np.flatnonzero(apart[first])):
                if allowed[at] and free[first]:
                    members.append(int(at))
                    allowed &= apart[at]
            sizes = counts[members]
            is_full = sizes.sum() == rows
            is_meant = (sizes.sum() ** 2 - sizes @ sizes) / (2 * rows) >= _EXPECTED_OVERLAP
            if len(members) > 1 and (is_full or (by_stem and stems[first] and is_meant)):
                free[members] = False
                parts = sorted(names[at] for at in members)
                yield _merged(parts, [flags[part] for part in parts])


def _merged(parts: list[str], flags: list[np.ndarray]) -> tuple[str, list[str], Coded]:
    stem = re.sub(r"[^_.=: ]*$", "", os.path.commonprefix(parts))
    codes = np.select(flags, list(range(len(parts))), len(parts)).astype(float)
    levels = (*(part.removeprefix(stem) for part in parts), "(other)")[: int(codes.max()) + 1]
    return stem.rstrip("_.=: ") or "/".join(parts), parts, Coded(codes, levels)


def restated_column(codes: np.ndarray, columns: Mapping[str, np.ndarray]) -> str | None:
    """A column of numbers that the levels only name, or cut into ranges."""
    step = len(codes) // _SAMPLE_ROWS + 1
    rows = np.argsort(codes[::step], kind="stable")[: np.isfinite(codes[::step]).sum()] * step
    starts = np.flatnonzero(np.diff(codes[rows], prepend=-1))
    for name, column in columns.items():
        values = column[rows]
        lows, highs = (np.sort(end.reduceat(values, starts)) for end in (np.fmin, np.fmax))
        between = lows[1:] - highs[:-1]
        if (lows == highs).all():
            return name
        if (between > 0).all():
            # Species can be far apart in size; ranges of age leave no more room than ages do.
            steps = np.sort(np.diff(np.unique(values[np.isfinite(values)])))
            if np.median(between) <= steps[-min(len(starts), len(steps))]:
                return name
    return None


def determines(first: np.ndarray, second: np.ndarray) -> bool:
    """Whether each level of the `first` codes goes with one level of the `second`."""
    # The first rows dismiss most pairs.
    if len(first) > _FIRST_ROWS and not determines(first[:_FIRST_ROWS], second[:_FIRST_ROWS]):
        return False
    known = np.isfinite(first + second)
    pairs = first[known] * (_MOST_DECLARED_LEVELS + 1) + second[known]
    return len(pd.unique(pairs)) == len(pd.unique(first[known]))
