"""FCI with Fisher's z test: causal-learn's search for the skeleton, and our orientation rules."""

from typing import Any

import numpy as np
import pandas as pd
from causallearn.graph.GraphNode import GraphNode
from causallearn.search.ConstraintBased.FCI import removeByPossibleDsep, rule0
from causallearn.utils.cit import FisherZ
from causallearn.utils.FAS import fas

from hiddencause.errors import InputError
from hiddencause.network import Network
from hiddencause.rivals.fci_rules import pag_of
from hiddencause.rivals.inputs import check_between, standard_scores
from hiddencause.rivals.marks import network_of_marks
from hiddencause.rivals.ranking import with_normal_scores


@with_normal_scores(default=True)
def discover(
    table: pd.DataFrame, seed: int, alpha: float = 0.05, depth: int = -1, max_tests: int = 1_000_000
) -> Network:
    check_between("alpha", alpha, 0, 1)
    check_between("depth", depth, -2)
    values = standard_scores(table)
    test = _BoundedFisherZ(values, max_tests)
    nodes = [GraphNode(_Name(node)) for node in range(table.shape[1])]
    graph, sets, _ = fas(values, nodes, test, alpha, depth=int(depth), show_progress=False)
    rule0(graph, nodes, sets, None, False)
    removeByPossibleDsep(graph, test, alpha, sets)
    # The second search stores its sets under one order of the pair only.
    marks = pag_of(graph.graph != 0, lambda a, b: sets.get((a, b), sets.get((b, a))))
    return network_of_marks(list(table), marks)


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
