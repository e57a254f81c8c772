"""How well a model fits, in the indices of structural equation modelling (lavaan's definitions)."""

from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np
from scipy.special import chdtrc

from hiddencause.inference.likelihood import PathModel, Paths, Uncertainty, maximise
from hiddencause.inference.refit import Refit
from hiddencause.learners.moments import Moments

#: A graph that imitates broad causes is dense, and beyond so many variables it takes minutes.
MOST_COMPARED = 150


@dataclass(frozen=True)
class Fit:
    """An index is NaN where it has no meaning, as with more columns than rows."""

    chi_square: float
    degrees_of_freedom: int
    p_value: float
    rmsea: float
    cfi: float
    srmr: float
    parameters: int
    #: The complete rows that the table is worth, which χ² and standard errors count.
    rows: int
    #: The rows from an exact model that would prove as much, which intervals count.
    effective_rows: float
    #: The same for the best graph without hidden causes; None if the answer has none, or is too
    #: large.
    without_hidden_causes: "Fit | None" = None

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


def fit_of(refit: Refit) -> Fit:
    """`refit` has no curves, which are functions of the columns and no columns themselves."""
    effective_rows = refit.sample.moments.rows / refit.widening**2
    answer = _indices(refit.model, refit.uncertainty, effective_rows)
    if not refit.causes or len(refit.network.variables) > MOST_COMPARED:
        return answer
    recorded = [each.variable not in refit.causes for each in refit.sample.columns]
    paths = refit.model.paths
    moments = Moments(paths.moments.root[:, recorded], paths.moments.rows).triangular()
    rival = _best_without_causes(moments, paths.given[recorded], effective_rows)
    return replace(
        answer, without_hidden_causes=_indices(rival, Uncertainty(rival), effective_rows)
    )


def _best_without_causes(moments: Moments, given: np.ndarray, effective_rows: float) -> PathModel:
    """The graph of least BIC, with edges priced for as many rows as the answer's were."""
    from hiddencause.learners.order_search import order_search

    known, root = moments.root[:, given], moments.root[:, ~given]
    residuals = root - known @ np.linalg.lstsq(known, root)[0]
    arcs = np.zeros((moments.size,) * 2, bool)
    restarts = MOST_COMPARED // (2 * moments.size)
    arcs[np.ix_(~given, ~given)] = order_search(
        Moments(residuals, round(effective_rows)), 0, restarts
    ).T
    arcs[np.ix_(~given, given)] = True

    def fitted() -> PathModel:
        paths = Paths(moments, arcs.copy(), given, np.zeros(moments.size))
        return maximise(paths, np.full(arcs.shape, np.nan))

    if given.any():
        # The search took every given column as a parent of every other.
        model = fitted()
        effects, causes = model.paths.ends
        squares = model.weights[effects, causes] ** 2 / Uncertainty(model).variances[: len(causes)]
        needed = squares * effective_rows / moments.rows > np.log(effective_rows)
        arcs[effects, causes] = needed | ~given[causes]
    return fitted()


def _indices(model: PathModel, uncertainty: Uncertainty, effective_rows: float) -> Fit:
    moments, given = model.paths.moments, model.paths.given
    rows, columns, known = moments.rows, moments.size, int(given.sum())
    parameters = len(model.paths.equations) - uncertainty.unidentified
    free_moments = (columns * (columns + 1) - known * (known + 1)) // 2
    freedom = free_moments - parameters
    residuals = model.recorded_covariance[:columns, :columns] - moments.covariance
    srmr = float(np.sqrt(np.mean(residuals[np.tril_indices(columns)] ** 2)))
    if rows <= columns:
        return Fit(np.nan, freedom, np.nan, np.nan, np.nan, srmr, parameters, rows, effective_rows)

    saturated = _log_determinant(moments.root)
    chi_square = max(0.0, rows * (model.discrepancy - saturated - columns))
    excess = max(0.0, chi_square - freedom) if freedom > 0 else 0.0
    # The baseline has no associations but those among the given columns.
    baseline = rows * (_log_determinant(moments.root[:, given]) - saturated)
    worst = max(baseline - (free_moments - (columns - known)), excess)
    p_value = float(chdtrc(freedom, chi_square)) if freedom > 0 else np.nan
    rmsea = float(np.sqrt(excess / (rows * max(freedom, 1))))
    cfi = 1 - excess / worst if worst else 1.0
    return Fit(chi_square, freedom, p_value, rmsea, cfi, srmr, parameters, rows, effective_rows)


def _log_determinant(root: np.ndarray) -> float:
    return float(2 * np.log(np.abs(np.diagonal(np.linalg.qr(root, mode="r")))).sum())
