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


def without_likely_codes(values: np.ndarray, samples: np.ndarray) -> np.ndarray:
    """Gaps in place of the usual codes that are the lowest or highest of the `samples`' values."""
    ends = np.array([np.fmin.reduce(values[samples]), np.fmax.reduce(values[samples])])
    ends[~np.isin(ends, list(_USUAL))] = np.nan
    return np.where(((values == ends[0]) | (values == ends[1])) & samples[:, None], np.nan, values)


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
    tallies = {}
    for name, column in columns.items():
        ends = {np.fmin.reduce(column), np.fmax.reduce(column)}
        if all(end.is_integer() for end in ends) or not ends.isdisjoint(_USUAL):
            tallies[name] = pd.Series(column).value_counts().sort_index()
    scales = {name: _short_scale(tally) for name, tally in tallies.items()}
    found = {name: _heaps_at_the_ends(tallies[name]) for name in scales if scales[name] is None}
    found |= _beside_scales(tallies, scales)
    for name in _stopping_at_minus_one(tallies):
        found[name] = {**found.get(name, {}), -1: int(tallies[name][-1.0])}
    return {name: found[name] for name in columns if found.get(name)}


def _beside_scales(
    tallies: dict[str, pd.Series], scales: dict[str, np.ndarray | None]
) -> dict[str, dict[int, int]]:
    """Values apart from a short scale. Those near it need other columns to bear them out."""
    found, doubtful, strays = {}, {}, 0
    for name, tally in tallies.items():
        if (scale := scales[name]) is None or scale.all():
            continue
        answers = tally[scale]
        apart = {int(value): int(count) for value, count in tally[~scale].items()}
        low, high = answers.index[[0, -1]]
        is_far = any(code in _BLATANT and abs(code) > 2 * (high - low) for code in apart)
        # A scale ends abruptly, where the tail of an amount thins out and then skips a value.
        last = answers.iloc[-1 if max(apart) > high else 0]
        is_tail = last <= max(2, answers.sum() / 50) and max(apart.values()) < _HEAP
        if apart.keys() <= _USUAL and is_far:
            found[name] = apart
        elif apart.keys() <= _USUAL and (low >= 0 or low == -high) and not is_tail:
            doubtful[name] = apart
        elif not (is_tail and apart.keys() <= _USUAL):
            strays += sum(apart.values())
    cells = sum(map(Counter, doubtful.values()), Counter[int]())
    shared = Counter(code for apart in doubtful.values() for code in apart)
    heaps = {code for code, count in cells.items() if count >= (_HEAP + 1) * (1 + strays)}
    # 7 is also every day of the week, so alone it must be shared by several columns.
    heaps = {code for code in heaps if code not in (7, 8) or shared[code] >= _HEAP}
    return found | {name: apart for name, apart in doubtful.items() if heaps & apart.keys()}


def _stopping_at_minus_one(tallies: dict[str, pd.Series]) -> list[str]:
    """-1 touches a scale that starts at 0. A signed amount would thin out below it, not stop."""
    signed = {
        name: tally
        for name, tally in tallies.items()
        if len(tally) > 4 and tally.index[0] < 0 and tally.index[-1] >= 3
        if not (tally.index % 1).any()
    }
    below, at, zero = (
        sum(each.get(value, 0) for each in signed.values()) for value in (-2.0, -1.0, 0.0)
    )
    floors = [name for name, tally in signed.items() if tally.index[0] == -1]
    return floors if len(floors) >= _HEAP and not below and at >= max(20, zero / 4) else []


def _short_scale(tally: pd.Series) -> np.ndarray | None:
    """Which of the distinct values are a run such as 1 to 5, if the column is such a scale."""
    values, counts = tally.index.to_numpy(), tally.to_numpy()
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


def _heaps_at_the_ends(tally: pd.Series) -> dict[int, int]:
    """Codes beside ages or amounts: further from the next value than that is from several more."""
    values, counts = tally.index.to_numpy(), tally.to_numpy()
    found: dict[int, int] = {}
    for ordered, sizes in ((values, counts), (values[::-1], counts[::-1])):
        usual = next((at for at, value in enumerate(ordered[:6]) if value not in _USUAL), 6)
        for depth in range(min(usual, len(ordered) - 2), 0, -1):
            rest, gap = ordered[depth:], abs(ordered[depth] - ordered[depth - 1])
            codes = {int(code): int(n) for code, n in zip(ordered[:depth], sizes, strict=False)}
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
