"""ADVI beside whatever else the caller's process does."""

from functools import cache

import numpy as np
import pymc as pm
import pytest
from scipy.stats import norm
from threadpoolctl import threadpool_info, threadpool_limits

from hiddencause.cdhc.paper import advi

#: One node without parents, whose prior pins its noise deviation to 1.
ROWS, NO_PLACES = 50.0, np.empty((0, 2), int)
LONE_NODE = advi.Problem(
    nodes=np.ones((1, 1)),
    regressors=np.empty((0, 1)),
    rows=ROWS,
    weight_places=NO_PLACES,
    loading_places=NO_PLACES,
    prior_means=np.zeros(1),
    prior_deviations=np.full(1, 1e-4),
    start=np.zeros(1),
    basis=np.full((1, 1), 1e-4),
)


@pytest.mark.slow
def test_a_fit_and_the_callers_own_model_do_not_meet(monkeypatch):
    monkeypatch.setattr(advi, "_compiled", cache(advi._Compiled))
    with pm.Model() as theirs:
        pm.Normal("theirs")
        elbo = advi.fit_posterior(LONE_NODE, 0).elbo
    assert list(theirs.named_vars) == ["theirs"]
    assert elbo == pytest.approx(ROWS * norm.logpdf(1), abs=0.1)


def test_a_fit_uses_one_thread_and_gives_the_others_back(monkeypatch):
    def threads(*_):
        return {pool["num_threads"] for pool in threadpool_info()}

    monkeypatch.setattr(advi._Compiled, "__init__", lambda *_: None)
    monkeypatch.setattr(advi._Compiled, "fit", threads)
    monkeypatch.setattr(advi, "_compiled", advi._Compiled)
    with threadpool_limits(2):
        before = threads()
        assert advi.fit_posterior(LONE_NODE, 0) == {1}
        assert threads() == before
