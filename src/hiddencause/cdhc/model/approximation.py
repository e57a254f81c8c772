"""How closely a model can hold, and the code length of the data given that.

No sparse model fits a real table exactly, and with enough rows every small misfit would buy an
edge. So the table's true covariance is taken as a draw from an inverse-Wishart distribution whose
mean is the model's (Wu and Browne 2015, "Quantifying adventitious error in a covariance structure
as a random effect"). If that draw is as precise as ν rows would be, the n rows of the table say as
much about the model as n′ = 1/(1/n + 1/ν) exact ones: the *effective rows*.
"""

import math
from typing import NamedTuple

import numpy as np

from hiddencause.cdhc.model.posterior import Model, reduced_causes
from hiddencause.numerics.compiled import kernel

#: Effective rows are sought on a grid with this ratio, so that rounding never moves them.
STEP = 2**0.25
#: 1/ν has an exponential prior with this mean ν, which is an RMSEA of 0.06. Without it, a few
#: strong correlations in a narrow table would pass for misfit.
_USUAL_PRECISION = 300.0
#: Beyond an RMSEA of about 0.15, misfit is structure that was missed. At this ν, the prior takes a
#: further nat for each pair of columns, and it falls with ν².
_NO_MODEL = 15.0


class Approximation(NamedTuple):
    #: Nats for the table and for the values of the parameters, less a constant.
    length: float
    effective_rows: float


def approximation_of(
    model: Model, rows: float, parameters: int, curve_rows: float
) -> Approximation:
    """The shortest code for a table of so many rows, over all degrees of closeness.

    The draw concerns straight relations. Curves hold no more closely, so what they take out of the
    columns counts for `curve_rows` rows only.
    """
    m, visible = len(model.order), model.data.visible
    # Residuals stay well conditioned where the columns themselves are nearly dependent.
    loadings, (through_causes, covariance) = model.weights[:, visible:], reduced_causes(model)
    to_residuals = np.eye(m, visible) - model.weights[:, :visible] - loadings @ through_causes
    implied = loadings @ covariance @ loadings.T + np.diag(model.noise[:m])
    if model.error.any():
        implied += (to_residuals[:, :m] * model.error) @ to_residuals[:, :m].T
    root = np.linalg.cholesky(implied)
    shocks = np.linalg.solve(root, to_residuals @ model.columns)
    eigenvalues = np.linalg.eigvalsh(shocks @ shocks.T)
    length, effective_rows = shortest_draw(eigenvalues, rows, parameters, True)
    log_det = 2 * np.log(root.diagonal()).sum()
    if visible > m and curve_rows < rows and eigenvalues[0] > 1e-9:
        # The columns come from a triangular root, whose diagonal gives their determinant.
        straight = 2 * np.log(np.abs(np.diag(model.columns)[:m])).sum()
        length += (rows - curve_rows) / 2 * (straight - log_det - np.log(eigenvalues).sum())
    return Approximation(length + rows / 2 * log_det, effective_rows)


@kernel
def shortest_draw(
    eigenvalues: np.ndarray, rows: float, parameters: int, prior: bool
) -> tuple[float, float]:
    """The length without n/2 · log det Σ, and the effective rows, for the best ν.

    `eigenvalues` are those of Σ⁻¹S, for the model's covariance Σ and the table's S. Without the
    `prior`, ν may be as small as it likes.
    """
    best, least = rows, rows / 2 * eigenvalues.sum() + parameters * np.log(rows) / 2
    while best > 2 * STEP:
        effective = best / STEP
        precision = 1 / (1 / effective - 1 / rows)
        freedom = precision + len(eigenvalues) + 1
        length = parameters * np.log(effective) / 2
        pairs = len(eigenvalues) * (len(eigenvalues) - 1) / 2
        length += prior * (_USUAL_PRECISION / precision + pairs * (_NO_MODEL / precision) ** 2)
        for i, eigenvalue in enumerate(eigenvalues):
            length += math.lgamma((freedom - i) / 2) - math.lgamma((freedom + rows - i) / 2)
            length += rows / 2 * np.log(precision / 2)
            length += (freedom + rows) / 2 * np.log1p(rows * max(eigenvalue, 0.0) / precision)
        if length >= least:
            break
        best, least = effective, length
    return least, best
