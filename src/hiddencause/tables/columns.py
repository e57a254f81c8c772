"""Which columns can be variables, and how their levels were read."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from hiddencause.errors import InputError
from hiddencause.tables.categories import (
    Coded,
    coded,
    determines,
    dummy_sets,
    restated_column,
    with_level_for_gaps,
)
from hiddencause.tables.phrases import counted, listed, quoted
from hiddencause.tables.precision import ARITHMETIC_ERROR
from hiddencause.tables.roles import Roles

_NOT_TAKEN = "categorical, which only the method cdhc takes"
#: Whole numbers with at most so many values may be codes.
_MOST_CODES = 12
#: Each level is a regressor, and time grows with the cube of their number.
_MOST_LEVELS = 6_000


@dataclass
class Levels:
    coded: dict[str, Coded] = field(default_factory=dict)
    #: For each dummy, the variable that took its place.
    dummies: dict[str, str] = field(default_factory=dict)
    #: With the reason.
    left_out: dict[str, str] = field(default_factory=dict)
    notices: list[str] = field(default_factory=list)


def reason_to_leave_out(name: str, column: np.ndarray) -> str | None:
    seen = column[~np.isnan(column)]
    if not len(seen):
        return "empty"
    if 2 * len(seen) < len(column):
        return "more than half of the values are missing"
    low, high = seen.min(), seen.max()
    if np.isinf([low, high]).any():
        raise InputError(
            f"Column {name!r} has {counted(np.isinf(seen).sum(), 'infinite value')}, as after a "
            "division by zero or a logarithm of zero. Correct or empty those cells."
        )
    magnitude = max(-low, high)
    if high - low <= ARITHMETIC_ERROR * magnitude:
        return "constant"
    if not 1e-60 < magnitude < 1e60:
        raise InputError(f"Column {name!r} has values of size {magnitude:.0e}. Change its unit.")
    return None


def read_levels(
    texts: Mapping[str, pd.Series],
    numbers: Mapping[str, np.ndarray],
    roles: Roles,
    with_categories: bool,
    taken: Collection[object],
) -> Levels:
    """Variables from the `texts`, and from dummies among the `numbers`, under names not `taken`."""
    levels, found = Levels(), {}
    for name, parts, merged in dummy_sets(numbers):
        if not with_categories and len(merged.levels) > len(parts):
            continue
        while name in taken or name in found:
            name += "'"
        found[name] = merged
        levels.dummies |= dict.fromkeys(parts, name)
        levels.notices.append(f"Read the dummies {quoted(parts)} as one column, {name!r}.")
    amounts = {name: column for name, column in numbers.items() if name not in levels.dummies}
    for name, cells in texts.items():
        column = coded(cells, name in roles.categorical, roles.ordinal.get(name, ()))
        if name in roles.ordinal and not (column and column.is_amount):
            raise InputError(
                f"Give the levels of {name!r} in order, as --ordinal NAME=LOW,MIDDLE,HIGH "
                "(ordinal={NAME: [LOW, MIDDLE, HIGH]} in Python)."
            )
        if column is None:
            levels.left_out[name] = "not numbers, nor a few levels"
        elif reason := reason_to_leave_out(name, column.codes):
            levels.left_out[name] = reason
        else:
            found[name] = Coded(
                column.codes, column.levels, column.ordered or name in roles.ordinal
            )

    if with_categories:
        _refuse_too_many_levels([each for each in found.values() if not each.is_amount])

    # Of a region and its districts, the districts say all; a user's own choice comes first.
    def rank(name: str) -> tuple[bool, int, str]:
        return name not in (*roles.categorical, *roles.ordinal), -len(found[name].levels), name

    for name in sorted(found, key=rank):
        column = found[name]
        twins = (
            other
            for other, theirs in levels.coded.items()
            if (determines(theirs.codes, column.codes) and _is_finer(theirs, column))
            or (determines(column.codes, theirs.codes) and _is_finer(column, theirs))
        )
        if not (with_categories or column.is_amount):
            levels.left_out[name] = _NOT_TAKEN
        elif twin := next(twins, None) or restated_column(column.codes, amounts):
            levels.left_out[name] = f"no more than another form of {twin!r}"
        else:
            levels.coded[name] = with_level_for_gaps(column)
    levels.coded = {name: levels.coded[name] for name in found if name in levels.coded}
    levels.notices += _readings(levels.coded)
    levels.notices += _doubts(
        {n: column for n, column in amounts.items() if n not in roles.ordinal}
    )
    return levels


def _refuse_too_many_levels(categories: list[Coded]) -> None:
    if (count := sum(len(each.levels) for each in categories)) > _MOST_LEVELS:
        raise InputError(
            f"The {len(categories):,} categorical columns have {count:,} levels in all; the limit "
            f"is {_MOST_LEVELS:,}. Keep fewer, or give ordered levels as numbers."
        )


def _is_finer(first: Coded, second: Coded) -> bool:
    """Whether the effects of `first` include those of `second`; a score has only a slope."""
    return not first.ordered or len(first.levels) == len(second.levels)


def _readings(columns: Mapping[str, Coded]) -> list[str]:
    scales: dict[tuple[str, ...], list[str]] = {}
    for name, column in columns.items():
        if column.is_amount:
            scales.setdefault(column.levels, []).append(name)
    notices = [
        f"Read {quoted(names)} as {listed(f'{at} for {each!r}' for at, each in enumerate(levels))}."
        for levels, names in scales.items()
    ]
    if categories := [
        f"{name!r} ({len(column.levels)} levels)"
        for name, column in columns.items()
        if not column.is_amount
    ]:
        notices.append(f"Read {listed(categories)} as categorical.")
    return notices


def _doubts(columns: Mapping[str, np.ndarray]) -> list[str]:
    def may_be_codes(column: np.ndarray) -> bool:
        values = pd.unique(column[~np.isnan(column)])
        return len(values) <= _MOST_CODES and not (values % 1).any()

    names = [
        name
        for name, column in columns.items()
        if may_be_codes(column[:100]) and may_be_codes(column) and pd.Series(column).nunique() > 2
    ]
    if not names:
        return []
    return [
        f"Read the few whole numbers in {quoted(names)} as ordered scores. If they only name "
        "groups, say --categorical NAME (categorical=[NAME] in Python)."
    ]
