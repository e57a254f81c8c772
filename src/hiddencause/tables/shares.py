"""Parts of a whole. They must fall when another rises, which looks like a cause of them all."""

from collections.abc import Iterator

import numpy as np

from hiddencause.errors import InputError
from hiddencause.tables.phrases import quoted
from hiddencause.tables.precision import rounding_error

_SAMPLE_ROWS = 2000
_FEWEST_PARTS = 3
#: The whole is at least so many units of the last digit; yes/no items and dummies are not shares.
_FINENESS = 20
#: The sum varies by at most this share of what independent parts would give.
_TIGHTNESS = 0.1


def refuse_shares(values: np.ndarray, names: list[str]) -> None:
    """Refuse columns whose sum is constant, but for the rounding of each."""
    sample = values[:: max(1, len(values) // _SAMPLE_ROWS)]
    columns = np.flatnonzero(np.fmin.reduce(sample) >= 0)
    sample = sample[:, columns]
    complete = ~np.isnan(sample).any(axis=1)
    if complete.sum() >= 20:
        sample = sample[complete]
    else:
        whole = ~np.isnan(sample).any(axis=0)
        columns, sample = columns[whole], sample[:, whole]
    if len(columns) < _FEWEST_PARTS:
        return
    for parts in _steady_sums(sample):
        cells = sample[:, parts]
        sums, errors = cells.sum(axis=1), np.array([rounding_error(each) for each in cells.T])
        allowed = np.linalg.norm(errors) * (1.1 + 2 / np.sqrt(len(sums))) + 1e-9 * sums.mean()
        is_fine = sums.mean() >= _FINENESS * np.sqrt(12) * errors.max()
        # Tables that round to a set total have no error; a few rows may be empty or incomplete.
        typical = np.abs(sums - np.median(sums)) <= 4 * allowed
        if is_fine and typical.mean() >= 0.95 and sums[typical].std() <= allowed:
            raise InputError(
                f"{quoted(names[at] for at in columns[parts])} add up to "
                f"{float(f'{np.median(sums):.2g}'):g} in every row, within rounding. Shares that "
                "sum to a constant are tied by that linear formula, which would pass for a cause. "
                "Use the amounts from which they were calculated, or leave out (--drop NAME) all "
                "but a few small ones."
            )


def _steady_sums(sample: np.ndarray) -> Iterator[np.ndarray]:
    """The few sets of columns whose sum varies least: neighbours, or else any."""
    covariance = np.cov(sample, rowvar=False)
    size = len(covariance)
    corner = np.pad(covariance.cumsum(axis=0).cumsum(axis=1), (1, 0))
    alone = np.pad(covariance.diagonal().cumsum(), (1, 0))
    starts, ends = np.triu_indices(size + 1, _FEWEST_PARTS)
    together = corner[ends, ends] - 2 * corner[starts, ends] + corner[starts, starts]
    ratios = together / np.maximum(alone[ends] - alone[starts], 1e-300)
    candidates = [np.arange(starts[at], ends[at]) for at in np.argsort(ratios)[:3]]
    varying = np.flatnonzero(covariance.diagonal() > 0)
    if _FEWEST_PARTS <= len(varying) <= min(len(sample) // 2, 300):
        # Regressed on the others, a part has the slope -1 on each of its fellows.
        deviations = np.sqrt(covariance.diagonal()[varying])
        scales = np.outer(deviations, deviations)
        correlation = covariance[np.ix_(varying, varying)] / scales
        precision = np.linalg.inv(correlation + 1e-10 * np.eye(len(varying)))
        for at in np.argsort(-precision.diagonal())[:3]:
            slopes = precision[at] / precision[at, at] * deviations[at] / deviations
            candidates.append(varying[np.abs(slopes - 1) < 0.5])
    for parts in candidates:
        block = covariance[np.ix_(parts, parts)]
        # A column in other units would hide in the rounding of wins and losses.
        sizeable = block.diagonal() > 1e-4 * block.diagonal().max(initial=0)
        if sizeable.sum() >= _FEWEST_PARTS and block.sum() < _TIGHTNESS * block.trace():
            yield parts
