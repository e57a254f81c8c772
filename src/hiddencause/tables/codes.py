"""Codes for "no answer": those that the user names, and those that the numbers betray."""

import logging
from collections import Counter
from collections.abc import Collection, Mapping
from typing import Any

import numpy as np
import pandas as pd

from hiddencause.errors import InputError, suggestion
from hiddencause.tables.phrases import counted, listed, quoted
from hiddencause.tables.spelling import to_number

logger = logging.getLogger(__name__)

Codes = Mapping[str | None, list[Any]]

#: One cell of these, far from the rest of its column, is enough.
_BLATANT = {-9, 99} | {sign * (10**digits - 1) for digits in range(2, 10) for sign in (1, -1)}
_LONG_CODES = {
    code
    for digits in range(2, 10)
    for ones in [(10**digits - 1) // 9]
    for code in (6 * ones, 7 * ones, 8 * ones, *range(9 * ones - 3, 9 * ones + 1))
}
#: What survey tools and statistics packages write.
_USUAL = {*range(-9, 0), 7, 8, 9} | _LONG_CODES | {-code for code in _LONG_CODES}
#: So many cells make a heap, where a real outlier would stand alone.
_HEAP = 3
_LONGEST_SCALE = 12


def codes_of(name: str, codes: Codes | None) -> list[Any]:
    return [] if codes is None else [*codes.get(None, []), *codes.get(name, [])]


def without_text_codes(table: pd.DataFrame, codes: Codes | None) -> pd.DataFrame:
    """Empty the cells such as `refused`, so that their columns can be read as numbers."""
    table = table.copy(deep=False)
    for name, cells in table.items():
        words = {str(code).strip().casefold() for code in codes_of(name, codes)}
        words = {word for word in words if _value(word) is None}
        if words and cells.dtype.kind == "O":
            coded = cells.map(lambda cell: str(cell).strip().casefold()).isin(words)
            table[name] = cells.astype(object).mask(coded) if coded.any() else cells
    return table


def without_number_codes(table: pd.DataFrame, codes: Codes | None) -> pd.DataFrame:
    if codes is None:
        return table
    for name in codes.keys() - {None, *table, *table.index.names}:
        raise InputError(
            f"missing names the unknown column {name!r}.{suggestion(name, list(table))}"
        )
    table = table.copy(deep=False)
    amid = []
    for name, cells in table.items():
        numbers = [value for value in map(_value, codes_of(name, codes)) if value is not None]
        if cells.dtype.kind in "iuf" and (coded := cells.isin(numbers)).any():
            table[name] = rest = cells.astype(float).mask(coded)
            if name not in codes and cells[coded].between(rest.min(), rest.max()).any():
                amid.append(name)
    if amid:
        logger.warning(
            "A code for a missing value lies among the ordinary values of %s, and was emptied "
            "there too. To keep it, name each column with its code: --missing NAME=CODE.",
            quoted(amid),
        )
    return table


def _value(code: Any) -> float | None:
    return to_number(code, ",") if "," in str(code) else to_number(code, ".")


def refuse_codes(table: pd.DataFrame, codes: Codes | None, ignored: Collection[str]) -> None:
    """A person who skips one question skips others, so such codes look like a common cause."""
    exempt = {name for name, these in (codes or {}).items() if not these}
    if None in exempt:
        return
    columns = {
        name: cells.to_numpy(float, na_value=np.nan)
        for name, cells in table.items()
        if cells.dtype.kind in "iuf" and name not in exempt and name not in ignored
    }
    found = _find(columns)
    if not found:
        return
    named = sorted({code for these in found.values() for code in these})
    cells = sum(sum(these.values()) for these in found.values())
    flags = " ".join(f"--missing {code}" for code in named)
    remedy = f"{flags}, or missing={named} in Python"
    # The same number may be an ordinary age or price in another column.
    elsewhere = [
        name for name in columns if name not in found and np.isin(columns[name], named).any()
    ]
    if elsewhere:
        name, code = next((name, min(these)) for name, these in found.items())
        remedy += (
            f"; since that would empty cells of {quoted(elsewhere)} too, you can name each column: "
            f"--missing {f'{name}={code}'!r}, or missing={ {name: code} }"
        )
    raise InputError(
        f"{quoted(found)} {'has' if len(found) == 1 else 'have'} {counted(cells, 'cell')} of "
        f"{listed(map(str, named))}, apart from the other values, like a code for a missing value "
        f"or no answer. If it is one, say so ({remedy}). If the values are real, use --missing '' "
        "or missing=[]."
    )


def _find(columns: dict[str, np.ndarray]) -> dict[str, dict[int, int]]:
    """For each column with codes, how many cells hold each."""
    found: dict[str, dict[int, int]] = {}
    doubtful: dict[str, dict[int, int]] = {}
    from_minus_one: dict[str, np.ndarray] = {}
    strays = 0
    for name, column in columns.items():
        ends = {np.fmin.reduce(column), np.fmax.reduce(column)}
        if not all(end.is_integer() for end in ends) and ends.isdisjoint(_USUAL):
            continue
        tally = pd.Series(column).value_counts().sort_index()
        values, counts = tally.index.to_numpy(), tally.to_numpy()
        scale = _short_scale(values, counts)
        if scale is None:
            found[name] = _heaps_at_the_ends(values, counts)
        else:
            apart = {
                int(value): int(count)
                for value, count in zip(values[~scale], counts[~scale], strict=True)
            }
            if not apart.keys() <= _USUAL:
                strays += sum(apart.values())
            elif any(code in _BLATANT and abs(code) > 2 * scale.sum() - 2 for code in apart):
                found[name] = apart
            elif apart:
                doubtful[name] = apart
        if len(values) > 4 and values[0] <= -1 and values[-1] >= 3 and not (values % 1).any():
            from_minus_one[name] = np.array([tally.get(each, 0) for each in (-2, -1, 0)])

    # Small counts have stray values too, but no more often of 9 than of 8 or 10.
    cells = Counter[int]()
    for apart in doubtful.values():
        cells.update(apart)
    heaps = {code for code, count in cells.items() if count >= _HEAP * (1 + strays)}
    # 7 is also every day of the week, so alone it must be shared by several columns.
    shared = Counter(code for apart in doubtful.values() for code in apart)
    heaps = {code for code in heaps if code not in (7, 8) or shared[code] >= _HEAP}
    found |= {name: apart for name, apart in doubtful.items() if heaps & apart.keys()}

    # -1 touches a scale that starts at 0. A signed amount would thin out below it, not stop.
    below, at, zero = sum(from_minus_one.values(), np.zeros(3))
    floors = [
        name
        for name, tally in from_minus_one.items()
        if tally[1] and np.nanmin(columns[name]) == -1
    ]
    if len(floors) >= _HEAP and not below and at >= max(20, zero / 4):
        for name in floors:
            found[name] = {**found.get(name, {}), -1: int(from_minus_one[name][1])}
    return {name: found[name] for name in columns if found.get(name)}


def _short_scale(values: np.ndarray, counts: np.ndarray) -> np.ndarray | None:
    """Which of the distinct values are a run such as 1 to 5, if the column is such a scale."""
    if len(values) > 2 * _LONGEST_SCALE or (values % 1).any():
        return None
    runs = np.concatenate([[0], np.cumsum(np.diff(values) > 1)])
    # Codes come in runs too, and may outnumber the answers.
    ordinary = counts * np.where(np.isin(values, list(_USUAL)), 1e-6, 1)
    scale = runs == np.bincount(runs, ordinary).argmax()
    low, high = values[scale][[0, -1]]
    is_bipolar = values[0] == -values[-1] and -values[0] < 9
    if is_bipolar or not (2 <= scale.sum() <= _LONGEST_SCALE and -5 <= low <= 3 and high >= 1):
        return None
    return scale


def _heaps_at_the_ends(values: np.ndarray, counts: np.ndarray) -> dict[int, int]:
    """Codes beside ages or amounts: further from the next value than that is from several more."""
    found: dict[int, int] = {}
    for ordered, tally in ((values, counts), (values[::-1], counts[::-1])):
        usual = next((at for at, value in enumerate(ordered[:6]) if value not in _USUAL), 6)
        for depth in range(min(usual, len(ordered) - 2), 0, -1):
            rest, gap = ordered[depth:], abs(ordered[depth] - ordered[depth - 1])
            codes = {int(code): int(n) for code, n in zip(ordered[:depth], tally, strict=False)}
            is_far = gap > 3 * np.ptp(rest) and any(
                c in _BLATANT and c not in (-9, 99) for c in codes
            )
            plain = min(codes) < 0 <= rest.min() or max(map(abs, codes)) > 90
            cells = sum(codes.values())
            is_heap = (
                plain
                and cells >= _HEAP * depth
                and len(rest) > 5
                and gap >= max(1, abs(rest[5] - rest[0]))
            )
            if is_far or is_heap:
                found |= codes
                break
    return found
