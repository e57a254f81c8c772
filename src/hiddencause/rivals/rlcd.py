"""RLCD (Dong and others 2024), which finds hidden variables by rank tests, from causal-learn."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

import pandas as pd
from causallearn.search.HiddenCausal.RLCD import RLCD

from hiddencause.errors import InputError
from hiddencause.network import Network
from hiddencause.rivals.inputs import check_between, standard_scores
from hiddencause.rivals.marks import network_of_marks
from hiddencause.rivals.ranking import with_normal_scores

_CORES = "LOKY_MAX_CPU_COUNT"


@with_normal_scores(default=True)
def discover(table: pd.DataFrame, seed: int, alpha: float = 0.01, max_rank: int = 3) -> Network:
    check_between("alpha", alpha, 0, 1)
    check_between("max_rank", max_rank, 0)
    values, names = standard_scores(table), list(table)
    levels = dict.fromkeys(range(max_rank + 1), alpha)
    try:
        with _one_core():
            found = RLCD(values, alpha_dict=levels, maxk=max_rank)
    except (ValueError, ZeroDivisionError) as error:
        raise InputError(
            f"RLCD's rank test failed on nearly collinear columns ({error}). Use cdhc."
        ) from error
    latent = range(len(names), len(found.G.graph))
    return network_of_marks([*names, *map(str, latent)], found.G.graph, latent)


@contextmanager
def _one_core() -> Iterator[None]:
    """RLCD asks joblib for every core; told of one, joblib starts no process."""
    usual = os.environ.get(_CORES)
    os.environ[_CORES] = "1"
    try:
        yield
    finally:
        del os.environ[_CORES]
        if usual is not None:
            os.environ[_CORES] = usual
