"""Of two equivalent models, prefer the one in which no effects cancel.

Let a cause Z and a node P both act on a child. Once P has the slightest loading of its own, the
edge can be turned round at no loss of fit. P then gets a large loading, which just cancels what
reaches it through the child, and would be listed as a child of Z.
"""

import numpy as np

from hiddencause.cdhc.model.posterior import Model, copy_of
from hiddencause.cdhc.model.refit import FROZEN, STEPWISE
from hiddencause.cdhc.search.fitter import IMPROVEMENT, Fitter


def without_cancellation(fitter: Fitter, model: Model) -> Model:
    m, first = len(model.order), model.data.visible
    confounded = model.weights[:, first:].any(axis=1, keepdims=True)
    for effect, cause in np.argwhere(model.weights[:, :m] * confounded).tolist():
        parents = model.weights[[cause, effect]] != 0
        if parents[:, :first].sum() > 1 or not parents[1, cause] or not parents[1, first:].any():
            continue
        loadings = model.weights[[cause, effect], first:]
        total = loadings[1] + model.weights[effect, cause] * loadings[0]
        if (parents[0, first:] == parents[1, first:]).all() and 2 * np.abs(total).sum() < np.abs(
            loadings[1]
        ).sum():
            turned = copy_of(model)
            fitter.turn(turned, cause, effect)
            turned.position[:] = FROZEN
            fitter.polish(turned, np.isin(np.arange(m), [cause, effect]), STEPWISE)
            if turned.misfit[0] < model.misfit[0] + IMPROVEMENT and fitter.constraints.allow(
                turned
            ):
                model = turned
    return model
