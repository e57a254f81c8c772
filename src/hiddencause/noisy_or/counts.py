"""Tables that list each pattern once, with how often it occurred.

Such a table is known by its content: single observations repeat patterns, and it does not.
"""

import logging

import numpy as np
import pandas as pd
from scipy.special import pdtr

from hiddencause.errors import InputError
from hiddencause.tables.phrases import counted, listed, quoted

logger = logging.getLogger(__name__)

#: Single observations repeat this rarely with a chance that settles the matter, or raises doubt.
_SURE, _DOUBTFUL = 1e-3, 0.3
_OPTION = "Name it with --counts, or counts= in Python"


def row_counts(column: pd.Series) -> np.ndarray:
    counts = pd.to_numeric(column, errors="coerce").to_numpy(float, na_value=np.nan)
    if (wrong := ~np.isfinite(counts) | (counts < 0)).any():
        cell = column.iloc[wrong.argmax()]
        raise InputError(
            f"Column {column.name!r} must hold a count of 0 or more in every row, but row "
            f"{column.index[wrong.argmax()]} "
            f"{'is empty' if pd.isna(cell) else f'holds {str(cell)!r}'}."
        )
    if counts.max() <= 100 and (counts % 1).any():
        raise InputError(
            f"Column {column.name!r} seems to hold shares or percentages. Give numbers of "
            "observations: the uncertainty depends on them."
        )
    return counts


def find_counts(cells: np.ndarray, experiment: np.ndarray, others: pd.DataFrame) -> str | None:
    """The one of the `others` columns that holds counts; None if the rows are single.

    `cells[variable, row]` is 0, 1, or 2 if it is empty.
    """
    candidates = [name for name in others if _could_count(others[name], experiment)]
    if not candidates and len(experiment) > 2 ** len(cells) * int(experiment.max() + 1):
        return None
    packed = np.ascontiguousarray(np.packbits(np.vstack([cells == 1, cells == 2]), axis=0).T)
    pattern = np.unique(packed.view(f"V{packed.shape[1]}").ravel(), return_inverse=True)[1]
    repeats, chance = _repeats(cells, pattern, experiment)

    def listed_once_by_batch(name: str) -> bool:
        for batch in others.columns.drop(name):
            codes = pd.factorize(others[batch], use_na_sentinel=False)[0]
            found, luck = _repeats(cells, pattern, experiment * (codes.max() + 1) + codes)
            if not found and luck < _SURE:
                return True
        return False

    listed_once = not repeats and chance < _SURE
    sure = candidates if listed_once else list(filter(listed_once_by_batch, candidates))
    if len(sure) == 1:
        total = counted(round(others[sure[0]].sum()), "observation")
        logger.warning("Each pattern is listed once, so %r was taken as counts: %s.", *sure, total)
        return sure[0]
    if sure or listed_once:
        which = f"It could be {listed(map(repr, sure))}. " if sure else ""
        raise InputError(
            "The table lists each pattern once, so it needs a column that says how often each "
            f"occurred. {which}{_OPTION}, or give one row for each observation."
        )
    doubtful = [
        name
        for name in candidates
        if chance < (_SURE if repeats else _DOUBTFUL)
        or (not repeats and _mostly_ones(others[name]))
    ]
    if doubtful:
        raise InputError(
            f"Patterns hardly repeat, so {quoted(doubtful)} may say how often each row occurred. "
            f"{_OPTION}. If each row is one observation, remove the column."
        )
    return None


def _could_count(column: pd.Series, experiment: np.ndarray) -> bool:
    """Whole numbers that neither number the rows nor describe a whole experiment."""
    numbers = pd.to_numeric(column, errors="coerce").astype(float)
    if column.dtype.kind in "mM" or numbers.count() <= len(column) / 2:
        return False
    steps = numbers.groupby(experiment).diff().dropna()
    whole = ((numbers >= 0) & (numbers % 1 == 0))[numbers.notna()].all()
    return bool(whole and (steps != 0).any() and (steps != 1).any())


def _mostly_ones(column: pd.Series) -> bool:
    """As the counts of patterns are when there are far more patterns than observations."""
    numbers = pd.to_numeric(column, errors="coerce")
    return bool(numbers.min() == 1 and (numbers == 1).mean() > 0.5 and numbers.max() > 1)


def _repeats(cells: np.ndarray, pattern: np.ndarray, group: np.ndarray) -> tuple[int, float]:
    """The pairs of equal rows within groups, and the chance of so few among single observations."""
    group = np.unique(group, return_inverse=True)[1]
    times = np.unique(group * (pattern.max() + 1) + pattern, return_counts=True)[1]
    repeats, sizes = int((times * (times - 1) // 2).sum()), np.bincount(group)
    # The chance that two rows agree: by the columns' rates or, to be safe, the least it can be.
    agreement = np.ones(len(sizes))
    for column in cells:
        rate = np.bincount(group, column == 1) / sizes
        agreement *= np.where(rate % 1 > 0, 0.5, 1) if repeats else rate**2 + (1 - rate) ** 2
    if repeats:
        agreement *= 0.5 ** (cells == 2).any(axis=1).sum()
        return repeats, float(pdtr(repeats, agreement @ (sizes * (sizes - 1) / 2)))
    # Each further row must avoid all those before it.
    before = np.arange(len(group)) - np.repeat(np.cumsum(sizes) - sizes, sizes)
    return 0, float(np.prod(np.maximum(1 - before * np.repeat(agreement, sizes), 1e-3)))
