"""The joint fit of a group, against a general optimiser and against known graphs."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import minimize

from hiddencause.cdhc.search.joint_fit import join
from hiddencause.learners.moments import Moments
from hiddencause.learners.order_search import regressors_of

FIRST, SECOND = 6, 7


def joined(seed, direct):
    """Two children of one strong cause, with parents 0-2 and 3-5, as least squares sees them."""
    random = np.random.default_rng(seed)
    values, cause = random.normal(size=(2000, 8)), 5 * random.normal(size=2000)
    values[:, FIRST] += values[:, :3] @ random.uniform(1, 2, 3) + cause
    values[:, SECOND] += values[:, 3:6] @ random.uniform(1, 2, 3) + cause
    values[:, SECOND] += direct * values[:, FIRST]
    data, weights = regressors_of(Moments.of(values), 8), np.zeros((2, 8))
    for row, node, parents in zip(weights, (FIRST, SECOND), (3, 7), strict=True):
        row[:parents] = np.linalg.lstsq(data.vectors[:parents].T, data.vectors[node])[0]
    data.prices[:] = 8
    return data, weights, join(data, np.arange(8), np.array([FIRST, SECOND]), weights)


@pytest.mark.parametrize(("direct", "parents"), [(0, [3, 4, 5]), (1.5, [3, 4, 5, FIRST])])
@settings(max_examples=10, deadline=None, derandomize=True)
@given(seed=st.integers(0, 1000))
def test_stand_ins_go_and_a_real_edge_stays(direct, parents, seed):
    _, weights, _ = joined(seed, direct)
    assert [np.flatnonzero(row).tolist() for row in weights] == [[0, 1, 2], parents]


@pytest.mark.parametrize("direct", [0, 1.5])
def test_the_length_is_the_least_that_its_edges_allow(direct):
    data, weights, length = joined(0, direct)
    active = weights != 0

    def code_length(values):
        trial = np.zeros(weights.shape)
        trial[active] = values
        residuals = data.vectors[[FIRST, SECOND]] - trial @ data.vectors
        return data.rows / 2 * np.linalg.slogdet(residuals @ residuals.T)[1] + 8 * active.sum()

    assert length == pytest.approx(code_length(weights[active]))
    assert length == pytest.approx(minimize(code_length, 0.9 * weights[active]).fun, abs=0.2)
