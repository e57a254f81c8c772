"""causal-learn's FCI with Fisher's z test."""

import io
from contextlib import redirect_stdout
from typing import Any

import numpy as np
import pandas as pd
from causallearn.search.ConstraintBased.FCI import fci
from causallearn.utils.cit import FisherZ, register_ci_test

from hiddencause.errors import InputError
from hiddencause.network import Network
from hiddencause.rivals.inputs import check_between, standard_scores
from hiddencause.rivals.marks import network_of_marks

_TEST = "hiddencause-fisherz"


def discover(
    table: pd.DataFrame, seed: int, alpha: float = 0.05, depth: int = -1, max_tests: int = 1_000_000
) -> Network:
    check_between("alpha", alpha, 0, 1)
    values, names = standard_scores(table), [_Name(node) for node in range(table.shape[1])]
    with redirect_stdout(io.StringIO()):  # It prints some edges whatever its settings.
        graph, _ = fci(
            values, _TEST, alpha, depth, show_progress=False, node_names=names, max_tests=max_tests
        )
    return network_of_marks(list(table), graph.graph)


class _BoundedFisherZ(FisherZ):
    """FCI tries every subset of a neighbourhood, which on a dense graph would never end."""

    def __init__(self, data: np.ndarray, max_tests: int) -> None:
        super().__init__(data)
        self._max_tests, self._tests = max_tests, 0

    def __call__(self, *question: Any) -> float:
        self._tests += 1
        if self._tests > self._max_tests:
            raise InputError(
                f"FCI stopped after {self._max_tests:,} independence tests: the graph is too "
                "dense for it. Use gfci."
            )
        try:
            return super().__call__(*question)
        except ValueError as error:
            raise InputError(
                "FCI cannot test these columns: they are nearly collinear, or the rows are too "
                "few. Use gfci."
            ) from error


class _Name(str):
    """FCI walks sets of names, and the order of plain strings differs between processes."""

    def __hash__(self) -> int:
        return int(self)


register_ci_test(_TEST, _BoundedFisherZ)
