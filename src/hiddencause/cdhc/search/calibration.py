"""What a model assumes of the table as a whole: its effective rows and its columns' errors."""

import numpy as np

from hiddencause.cdhc.model.approximation import STEP
from hiddencause.cdhc.model.posterior import Model, confounders_of
from hiddencause.cdhc.model.refit import SWAPPING
from hiddencause.cdhc.search.fitter import CLOSE, IMPROVEMENT, Fitter, standardised

#: What is left of a coarse column's error if it is taken as it stands; 0 could not be refitted.
_LEAST_ERROR = 1e-3


def refitted(fitter: Fitter, model: Model) -> Model:
    fitter.polish(model, fitter.everywhere, SWAPPING)
    if not fitter.variant.learner:
        model = fitter.repriced(model)
        fitter.reorder(model, fitter.everywhere, kicks=0)
    return fitter.renewed(fitter.pruned(model))


def at_effective_rows(fitter: Fitter, model: Model) -> Model:
    """Refit the model at its effective rows, until these stay within a step of their grid."""
    tried = {model.data.rows}
    while True:
        rows = fitter.approximation(model).effective_rows
        if any(abs(np.log(rows / other)) < 1.5 * np.log(STEP) for other in tried):
            return model
        tried.add(rows)
        model = refitted(fitter, fitter.renewed(model, rows))


def with_error(fitter: Fitter, model: Model, measurement: np.ndarray | float = 0.0) -> Model:
    """`model` refitted with that error in each column, or its rounding error if that is more."""
    most = np.maximum(measurement, fitter.design.rounding_error)
    least = np.maximum(measurement, np.minimum(most, _LEAST_ERROR))
    if np.array_equal(model.error_limits, [least, most]):
        return model
    parameters = standardised(model, list(confounders_of(model)))
    noise = parameters.noise[: len(most)]
    noise[:] = np.maximum(noise + model.error - most, noise / 2)
    parameters = parameters._replace(error=most, error_limits=np.array([least, most]))
    return refitted(fitter, fitter.built(parameters, model.data.rows))


def with_error_of(fitter: Fitter, model: Model, other: Model) -> Model:
    """`model` refitted with the error of measurement that `other` has, if any."""
    return with_error(fitter, model, other.error_limits[0] * fitter.is_noisy(other))


def with_best_error(fitter: Fitter, model: Model) -> Model:
    """`model` with whichever of the possible errors of measurement, or none, is shortest."""
    if not fitter.design.possible_errors:
        return model
    best, least = model, fitter.score(model)
    for levels in [*fitter.design.possible_errors, [np.zeros(len(model.order))]]:
        for measurement in levels:
            trial = with_error(fitter, best, measurement)
            score = fitter.score(trial)
            if score < least - IMPROVEMENT:
                best, least = trial, score
            elif score > least + CLOSE and not fitter.is_noisy(best):
                break
    return best
