"""GFCI and BOSS-FCI as the package tetrad-port runs them."""

from functools import partial

import numpy as np
import pandas as pd

from hiddencause.errors import InputError
from hiddencause.network import Network
from hiddencause.rivals.marks import CIRCLE, HEAD, TAIL, network_of_marks

_MARKS = {"-": TAIL, "o": CIRCLE, "<": HEAD, ">": HEAD}


def run_tetrad_port(table: pd.DataFrame, search: str, alpha: float, penalty: float) -> Network:
    try:
        from tetrad_port import TetradPort
    except ImportError as error:
        raise InputError(
            "tetrad-port is not installed. On Python 3.12 and later, add the extra: "
            "pip install 'hiddencause[tetrad]'."
        ) from error
    size = table.shape[1]
    # Edges come back as text, such as "X1 o-> X2", so names must hold no spaces.
    numbered = table.set_axis([f"X{node}" for node in range(size)], axis="columns")
    # Left to its default of -1, FGES stops adding edges at a node that has ⌈ln n⌉ of them.
    gfci = partial(TetradPort().run_gfci, max_degree=size, faithfulness_assumed=False)
    run = gfci if search == "ges" else TetradPort().run_boss_fci
    try:
        results, _ = run(numbered, alpha=alpha, penalty_discount=penalty)
    except (RuntimeError, ValueError) as error:
        raise InputError(
            f"tetrad-port cannot test these nearly collinear columns ({error}). "
            "Use the default implementation."
        ) from error
    marks = np.zeros((size, size), int)
    for left, kind, right in map(str.split, results["edges"]):
        a, b = int(left[1:]), int(right[1:])
        marks[a, b], marks[b, a] = _MARKS[kind[0]], _MARKS[kind[-1]]
    return network_of_marks(list(table), marks)
