"""Curved functions of a variable, offered to its children as further regressors.

If several children depend on one curve of their parent, the part that a line misses is shared
among them, and looks exactly like a hidden common cause.
"""

from typing import NamedTuple

import numpy as np

from hiddencause.numerics.compiled import reordered_kernel

_OUTER_KNOTS = np.array([0.02, 0.12, 0.27, 0.42])
_MOST_CURVES = 2
_FEWEST_ROWS = 80
_BATCH = 16
#: Chi-squared, on the spline's 6 degrees of freedom, that chance exceeds about once in 10,000.
_BENT = 28.0


class Curve(NamedTuple):
    """A natural cubic spline of one standardised column, uncorrelated with that column."""

    column: int
    knots: np.ndarray
    #: Weights of the constant, the line and the spline's terms.
    weights: np.ndarray

    def of(self, scores: np.ndarray) -> np.ndarray:
        return self.weights @ _spline_terms(np.ascontiguousarray(scores), self.knots)


def find_curves(scores: np.ndarray, continuous: np.ndarray) -> list[Curve]:
    """The few curves of each standardised column that continuous ones demonstrably follow."""
    rows, m = scores.shape
    if rows < _FEWEST_ROWS:
        return []
    columns = np.ascontiguousarray(scores.T)
    ordered = np.sort(columns)
    # Counted from both ends, so that a column and its negative get the same curves.
    places = (_OUTER_KNOTS * rows).astype(int)
    knots = np.ascontiguousarray(ordered[:, np.r_[places, -1 - places[::-1]]])
    owners, targets = _targets(columns, continuous)
    # Each test has a chance to fire, so the bar rises with their number.
    bar, curves = _BENT + 4.8 * np.log(m), []
    # Several columns at a time, as one large product is quicker than many small ones.
    for batch in np.array_split(np.arange(m), 1 + m // _BATCH):
        splines = [_bends(columns[column], knots[column]) for column in batch]
        overlaps = np.vstack([bends for bends, _ in splines]) @ targets.T
        overlaps = overlaps.reshape(len(batch), -1, len(owners)) * (owners != batch[:, None, None])
        strengths = np.square(overlaps).sum(axis=1)
        for at in np.flatnonzero(strengths.max(axis=1) > bar):
            overlap, column = overlaps[at].T[strengths[at] > _BENT], int(batch[at])
            _, sizes, directions = np.linalg.svd(overlap, full_matrices=False)
            followed = directions[sizes**2 > _BENT][:_MOST_CURVES]
            curves += [Curve(column, knots[column], way @ splines[at][1]) for way in followed]
    return curves


def _targets(columns: np.ndarray, continuous: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """What may follow a curve, and whose it is: each column, and its residual given the others.

    Categories are taken out first. A yes-or-no cause makes each of its effects a curved predictor
    of it and of the other effects, and such curves would turn the graph round.
    """
    (m, rows), owners = columns.shape, np.flatnonzero(continuous)
    targets = columns[continuous]
    if not continuous.all():
        categories = columns[~continuous].T
        targets -= (categories @ np.linalg.lstsq(categories, targets.T)[0]).T
    if rows >= 2 * m:
        # The ridge keeps the rounding in a nearly exact relation from passing for a residual.
        precision = np.linalg.inv(columns @ columns.T / rows + 1e-13 * np.eye(m))
        owners, targets = np.tile(owners, 2), np.vstack([targets, precision[owners] @ columns])
    deviations = np.sqrt(np.einsum("ij,ij->i", targets, targets) / rows + 1e-20)
    return owners, (targets / deviations[:, None]).astype(np.float32)


@reordered_kernel
def _spline_terms(scores: np.ndarray, knots: np.ndarray) -> np.ndarray:
    """1, x and the natural cubic spline's terms (Hastie et al. 2009, equations 5.4 and 5.5)."""
    terms = np.empty((len(knots), len(scores)))
    for term in range(len(knots) - 1):
        knot, last = knots[term], knots[-1]
        scale = 1 / (last - knot) if last > knot else 0.0
        for i, x in enumerate(scores):
            cubic = max(x - knot, 0.0) ** 3 - max(x - last, 0.0) ** 3
            terms[(term + 2) % len(knots), i] = scale * cubic
    for term in range(2, len(knots)):
        for i in range(len(scores)):
            terms[term, i] -= terms[0, i]
    for i, x in enumerate(scores):
        terms[0, i], terms[1, i] = 1.0, x
    return terms


@reordered_kernel
def _bends(scores: np.ndarray, knots: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """An orthonormal basis of the splines less the lines, and its weights on their terms."""
    terms, weights = _spline_terms(scores, knots), np.eye(len(knots))
    for term in range(len(terms)):
        for earlier in range(term + 1):
            overlap = 0.0
            for i in range(len(scores)):
                overlap += terms[term, i] * terms[earlier, i]
            if earlier == term:
                # Normalise; a column with few distinct values leaves some terms empty.
                overlap = 1 - 1 / np.sqrt(overlap) if overlap > 1e-12 * len(scores) else 1.0
            for i in range(len(scores)):
                terms[term, i] -= overlap * terms[earlier, i]
            for i in range(len(knots)):
                weights[term, i] -= overlap * weights[earlier, i]
    return terms[2:].astype(np.float32), weights[2:]
