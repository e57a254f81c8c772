"""Other reasons why rows form clumps: curved effects, and rows that come in families.

An effect that levels off at both ends sorts the rows into two clumps, with a true valley between
them. Its cause is then a column, and given a curve of that column the groups explain nothing.
"""

from itertools import combinations
from math import comb

import numpy as np

from hiddencause.groups.view import View
from hiddencause.tables.regressors import orthonormal

#: Quantiles at which a curve may bend.
_KNOTS = np.array([0.1, 0.25, 0.4, 0.5, 0.6, 0.75, 0.9])
#: Columns that are looked at, in so many slices of their range, to choose the suspects.
_CONSIDERED, _SLICES = 40, 12
#: How many columns may act along curves, and how many of them at once.
_SUSPECTS, _MOST_CURVES = 7, 4
_MOST_HELP = 0.5
#: Lumpiness is measured in the leading dimensions; its cost is their cube.
_DIMENSIONS = 16
#: Families inflate a likelihood more than third moments, which grow as the cube of their likeness.
_LIKELIHOOD_PER_SKEW = 2.4
#: Real groups differ in shape, which gives about this much without any families.
_USUAL_SKEW = 1.3


def gain_beside_curves(view: View, memberships: np.ndarray) -> float:
    """Nats that the groups save, after their labels, beside the curves that leave them least.

    Some suspects come first, in any order, and every later column may follow them along curves.
    By Wilks' lambda, the groups tell as much about columns as those tell about the groups, so all
    regressions are of the memberships.
    """
    rows, counts = len(memberships), memberships.sum(axis=0)
    label_cost = (memberships * np.log(memberships * rows / counts + 1e-300)).sum()
    shares, size = memberships[:, 1:], len(counts) - 1
    suspects = view.columns[:, _suspects(view, shares)]
    bends = np.maximum(suspects - np.quantile(suspects, _KNOTS, axis=0)[:, None], 0)
    # For each suspect the column itself, then its bends.
    curves = np.concatenate([suspects[None], bends]).transpose(1, 2, 0).reshape(rows, -1)
    terms, width = np.hstack([shares, curves]), len(_KNOTS) + 1
    scatter = terms.T @ terms
    scatter[:size, :size] = np.diag(counts[1:])
    beside_none = scatter - _explained(view.covariates, terms) + 1e-5 * np.eye(len(scatter))
    beside_all = beside_none - _explained(view.scores, terms) / rows

    def lengths(scatter: np.ndarray, sets: list[tuple[int, ...]], last: int) -> np.ndarray:
        """Of the labels, given each set's curves; of its last member, only `last` terms."""
        places = size + width * np.array(sets, int)[..., None] + np.arange(width)
        places = places.reshape(len(sets), -1)[:, : width * (len(sets[0]) - 1) + last]
        places = np.hstack([places, np.tile(np.arange(size), (len(sets), 1))])
        roots = np.linalg.cholesky(scatter[places[:, :, None], places[:, None]])
        return rows * np.log(roots.diagonal(0, 1, 2)[:, -size:]).sum(axis=1)

    # By set of suspects: the least that the groups save on them, and the labels' length given them.
    saved: dict[tuple[int, ...], float] = {(): 0.0}
    given: dict[tuple[int, ...], float] = {(): lengths(beside_none, [()], width)[0]}
    gain = given[()] - lengths(beside_all, [()], width)[0] - label_cost
    # At the least, a curve costs the name of its column and two shapes of two numbers each.
    curve_price = np.log(view.columns.shape[1]) + 2 * np.log(rows)
    everyone = range(suspects.shape[1])
    for count in range(1, min(_MOST_CURVES, len(everyone)) + 1):
        if gain < -curve_price:
            break
        sets = list(combinations(everyone, count))
        steps = [(*rest, new) for rest in combinations(everyone, count - 1) for new in everyone]
        steps = [step for step in steps if step[-1] not in step[:-1]]
        for step, straight in zip(steps, lengths(beside_none, steps, 1), strict=True):
            rest, whole = step[:-1], tuple(sorted(step))
            saved[whole] = min(saved.get(whole, np.inf), saved[rest] + given[rest] - straight)
        given.update(zip(sets, lengths(beside_none, sets, width), strict=True))
        for each, least in zip(sets, lengths(beside_all, sets, width), strict=True):
            left = saved[each] + given[each] - least - label_cost
            # Their price may help groups that survive free curves, but not those that barely do.
            gain = min(gain, left + min(count * curve_price, _MOST_HELP * left))
    return gain


def _suspects(view: View, shares: np.ndarray) -> np.ndarray:
    """The columns that the groups follow most closely, and those where that takes a curve."""
    contrasts = orthonormal(shares - view.covariates @ (view.covariates.T @ shares))
    rows = len(contrasts)
    straight = ((view.columns.T @ contrasts) ** 2).sum(axis=1) / rows
    near = np.argsort(-straight)[:_CONSIDERED]
    slices = np.array_split(contrasts[np.argsort(view.columns[:, near], axis=0)], _SLICES)
    curved = sum((each.sum(axis=0) ** 2).sum(axis=1) / len(each) for each in slices)
    by_turns = np.column_stack([np.argsort(-curved), np.argsort(straight[near] - curved)])
    return near[list(dict.fromkeys(by_turns.ravel()))[:_SUSPECTS]]


def _explained(basis: np.ndarray, terms: np.ndarray) -> np.ndarray:
    overlap = basis.T @ terms
    return overlap.T @ overlap


def lumpiness(residuals: np.ndarray) -> float:
    """How many times more structure white rows show than independent normal ones, at least 1.

    Rows that come in families, as repeated measures do, form clumps by chance in every direction.
    Groups must stand out against that. This is Mardia's skewness of the rows' directions.
    """
    residuals = residuals[:, :_DIMENSIONS]
    rows, size = residuals.shape
    signs = residuals / (np.linalg.norm(residuals, axis=1, keepdims=True) + 1e-12)
    third_moments = signs.T @ (signs[:, :, None] * signs[:, None, :]).reshape(rows, -1)
    ratio = (third_moments**2).sum() / rows * (size + 2) / max(size - 1, 1)
    by_chance = 2 * np.sqrt(2 / comb(size + 2, 3))
    return 1 + _LIKELIHOOD_PER_SKEW * max(ratio - _USUAL_SKEW - by_chance, 0)
