"""From the matrices that rival methods produce to a network."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from hiddencause.errors import InputError
from hiddencause.learners.equivalence import cpdag
from hiddencause.learners.least_squares import bic
from hiddencause.learners.moments import Moments
from hiddencause.network import Network


def class_with_confidence(variables: Sequence[str], moments: Moments, dag: np.ndarray) -> Network:
    """The equivalence class of `dag`, and the share of the empty graph's code that it saves."""
    empty = bic(moments, np.zeros_like(dag))
    # Counting 32 bits of precision for each value keeps both code lengths positive.
    precision = 2 * moments.rows * moments.size * 32 * np.log(2)
    gain = float((empty - bic(moments, dag)) / (empty + precision))
    return replace(Network.from_matrix(variables, cpdag(dag)), confidence=gain)


def in_table_units(weights: np.ndarray, original: Moments, fitted: Moments) -> np.ndarray:
    """Edge weights found on `fitted`, which is `original` in other units."""
    units = original.deviations / fitted.deviations
    return weights * units / units[:, None]


def refuse_if_units_hid_edges(method: str, moments: Moments) -> None:
    """For a method with thresholds in the data's units, after it has found no edge."""
    strongest = np.abs(np.triu(moments.standardised().covariance, 1)).max()
    # Chance gives about 1 / √n, and in standard units a correlation above ½ yields an edge.
    if strongest > max(0.5, 5 / np.sqrt(moments.rows)):
        raise InputError(
            f"{method} found no edge although two columns correlate at {strongest:.2f}: its "
            "penalty and threshold do not suit these units. Standardise the columns."
        )
