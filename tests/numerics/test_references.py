import sys
from typing import NamedTuple

import numba
import numpy as np
import pytest

from hiddencause.numerics.references import by_reference


@by_reference
class Inner(NamedTuple):
    values: np.ndarray
    factor: float


@by_reference
class Outer(NamedTuple):
    inner: Inner
    flag: bool
    counts: np.ndarray


@numba.njit
def scale(inner):
    inner.values[:] *= inner.factor


@numba.njit
def work(outer):
    if not outer.flag:
        raise ValueError("no flag")
    scale(outer.inner)
    return outer.counts


def test_a_kernel_sees_and_changes_the_callers_own_arrays():
    outer = Outer(Inner(np.arange(3.0), 2.0), True, np.eye(2, dtype=int))
    assert np.array_equal(work(outer), np.eye(2))
    assert outer.inner.values.tolist() == [0, 2, 4]


def test_no_array_is_kept_or_freed_early_even_after_an_error():
    values, counts = np.ones(3), np.eye(2, dtype=int)
    before = sys.getrefcount(values), sys.getrefcount(counts)
    for _ in range(50):
        work(Outer(Inner(values, 1.0), True, counts))
        with pytest.raises(ValueError, match="no flag"):
            work(Outer(Inner(values, 1.0), False, counts))
    assert (sys.getrefcount(values), sys.getrefcount(counts)) == before
