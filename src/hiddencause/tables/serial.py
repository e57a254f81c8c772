"""What is new in each row of a time series: what trends, cycles and earlier rows do not predict.

Every column is regressed on the same terms, so linear effects within one moment stay as they are.
"""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from hiddencause.tables.regressors import centred_within, orthonormal, standardised

#: The terms that all columns share take at most this share of the rows.
_BUDGET = 0.2
_MOST_TERMS, _MOST_LAGS, _MOST_WAVES, _HARMONICS = 400, 3, 32, 3
#: The first row of each series has no earlier one, so shorter series are not worth a lag.
_SHORTEST_SERIES = 4
#: Nats that a column must gain beyond the price of the terms, and of choosing that column.
_MARGIN = 4.0


def serial_terms(
    values: np.ndarray, moments: np.ndarray, series: np.ndarray, recorded: np.ndarray
) -> tuple[np.ndarray, np.ndarray] | None:
    """What time adds to each cell, and a mask of the rows for which that is known.

    `moments` are ranks. Each series has its own level, and the effects of the `recorded` terms are
    kept. The answer is None if time predicts no column.
    """
    filled = pd.DataFrame(values).iloc[np.lexsort((moments, series))]
    filled = filled.groupby(series[filled.index]).ffill().fillna(filled.mean()).sort_index()
    scores, known = standardised(filled.to_numpy()), moments >= 0
    lagged, has_past = _earlier(np.hstack([scores, recorded]), moments, series)
    if len(moments) < _SHORTEST_SERIES * (series.max() + 1):
        lagged = []
    elif (known & has_past).sum() > len(known) / 2:
        known &= has_past

    def centred(terms: np.ndarray) -> np.ndarray:
        return centred_within(terms[known], series[known])

    rows = int(known.sum()) - len(np.unique(series[known]))
    size, room = scores.shape[1], min(_MOST_TERMS, int(_BUDGET * rows))
    if room < 1:
        return None
    kept = orthonormal(centred(recorded))
    basis, within, chosen = kept, centred(scores), []
    left = within - basis @ (basis.T @ within)

    def surplus(before: np.ndarray, after: np.ndarray, terms: int) -> np.ndarray:
        gains = rows / 2 * np.log((before + 1e-9) / np.maximum(after, 1e-9))
        return gains - terms / 2 * np.log(rows) - np.log(size) - _MARGIN

    clock, lagged = moments[known], [centred(each) for each in lagged]
    pasts = [_leading(each, max(1, room * 3 // 4)) for each in lagged]
    while True:
        best, best_surplus, before = None, 0.0, _squares(left)
        for terms, lag in _blocks(pasts, clock, left):
            if basis.shape[1] - kept.shape[1] + terms.shape[1] > room:
                continue
            if lag is None:
                terms = centred_within(terms, series[known])
            new = orthonormal(terms - basis @ (basis.T @ terms))
            explained = new.T @ left
            total = np.maximum(surplus(before, before - _squares(explained), new.shape[1]), 0).sum()
            if lag is not None and new.shape[1]:
                # A column that follows its own past alone should not pay for that of the others.
                held = new.T @ lagged[lag][:, :size]
                own = (held * explained).sum(axis=0) ** 2 / (_squares(held) + 1e-6)
                total = max(total, np.maximum(surplus(before, before - own, 1), 0).sum())
            if total > best_surplus:
                best, best_surplus = (terms, new), total
        if best is None:
            break
        chosen.append(best[0])
        basis, left = np.hstack([basis, best[1]]), left - best[1] @ (best[1].T @ left)

    # Where the columns are too many to share their pasts, each still has its own.
    own_terms = np.zeros_like(left)
    for each in lagged:
        past = each[:, :size] - basis @ (basis.T @ each[:, :size])
        fitted = past * (np.einsum("ij,ij->j", past, left) / (_squares(past) + 1e-6))
        fitted *= surplus(_squares(left), _squares(left - fitted), 1) > 0
        own_terms, left = own_terms + fitted, left - fitted
    if not chosen and not own_terms.any():
        return None
    terms = np.hstack([np.empty((len(left), 0)), *chosen])
    weights = np.linalg.lstsq(np.hstack([terms, kept]), within)[0][: terms.shape[1]]
    added = np.zeros_like(values)
    added[known] = (terms @ weights + own_terms) * filled.to_numpy().std(axis=0)
    return added, known


def _squares(columns: np.ndarray) -> np.ndarray:
    return np.einsum("ij,ij->j", columns, columns)


def _earlier(
    values: np.ndarray, moments: np.ndarray, series: np.ndarray
) -> tuple[list[np.ndarray], np.ndarray]:
    """The values one, two and more steps back, and which rows have any. Ties share their mean."""
    steps, step = np.unique(series * (moments.max() + 2) + moments + 1, return_inverse=True)
    means = pd.DataFrame(values).groupby(step).mean().to_numpy()
    owners, is_dated = steps // (moments.max() + 2), steps % (moments.max() + 2) > 0
    follows = np.r_[False, (owners[1:] == owners[:-1]) & is_dated[:-1]]
    back, lagged = np.arange(len(steps)) - follows, []
    for _ in range(_MOST_LAGS):
        means = means[back]
        lagged.append(means[step])
    return lagged, follows[step]


def _leading(terms: np.ndarray, most: int) -> np.ndarray:
    """All the terms if there is room, and otherwise their leading principal components."""
    if terms.shape[1] <= most:
        return terms
    return terms @ np.linalg.eigh(terms.T @ terms)[1][:, -most:]


def _blocks(
    pasts: list[np.ndarray], clock: np.ndarray, left: np.ndarray
) -> Iterator[tuple[np.ndarray, int | None]]:
    """Sets of terms that might predict what is `left`, each with its lag if it is one."""
    yield from ((past, lag) for lag, past in enumerate(pasts))
    span = clock.max() + 1
    places = (clock[:, None] + 0.5) / span
    yield places, None
    waves = 2
    while waves <= min(_MOST_WAVES, span):
        yield np.hstack([places, np.cos(np.pi * places * np.arange(1, waves + 1))]), None
        waves *= 2
    # The strongest cycle, such as the week or the year, with its overtones.
    totals = np.array([np.bincount(clock, each, span) for each in standardised(left).T])
    length = int(span * (8 if totals.size < 1e6 else 1))
    power = _squares(np.abs(np.fft.rfft(totals, length)) ** 2)
    for count in (1, _HARMONICS):
        angles = 2 * np.pi * power.argmax() / length * clock[:, None] * np.arange(1, count + 1)
        yield np.hstack([np.cos(angles), np.sin(angles)]), None
