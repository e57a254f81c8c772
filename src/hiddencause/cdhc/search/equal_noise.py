"""Theorem 2: if all noise variances are equal, the data decide the direction of every edge."""

import numpy as np

from hiddencause.cdhc.model.posterior import Model, adopt_graph, expected_regressors
from hiddencause.cdhc.model.refit import FROZEN, STEPWISE
from hiddencause.cdhc.search.fitter import Fitter
from hiddencause.learners.reinsertion import search_orders

_KICKS = 4


def orient_by_equal_noise(fitter: Fitter, model: Model) -> None:
    """Relearn the graph, given the confounders, with one noise variance in the table's units."""
    m, families = len(model.order), fitter.families(model)
    squared_units = fitter.units[:m] ** 2
    # Equivalent graphs share the product of their noise variances, so any of them gives it.
    variance = np.exp(np.log(model.noise[:m] * squared_units).mean())
    expected = expected_regressors(model)
    equal = expected._replace(known_noise=variance / squared_units)
    chosen = search_orders(
        equal, families, model.order, model.weights, fitter.everywhere, _KICKS * m, fitter.seed
    )
    adopt_graph(model, expected, families, chosen)
    model.position[:] = FROZEN
    fitter.polish(model, fitter.everywhere, STEPWISE)
