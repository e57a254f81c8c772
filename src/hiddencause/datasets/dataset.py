"""A table together with the network that produced it."""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from hiddencause.errors import InputError
from hiddencause.network import Confounder, Network


@dataclass(frozen=True, eq=False)
class Dataset:
    name: str
    table: pd.DataFrame
    truth: Network
    #: The value in each row of a hidden cause, where it is known. Labels are not numeric.
    recorded: pd.Series | None = None
    #: If not, `truth` only lists the variables.
    has_truth: bool = True

    def hiding(self, causes: Iterable[str], keep: Sequence[str] | None = None) -> Self:
        """Turn the variables `causes` into confounders, and observe `keep` (default: the rest).

        Edges into a hidden variable are lost, as are paths through one that is left out.
        """
        hidden = list(causes)
        for cause in hidden:
            if cause not in self.truth.variables:
                raise InputError(f"{self.name} has no variable {cause!r} to hide.")
        if keep is None:
            keep = [name for name in self.truth.variables if name not in hidden]
        observed = set(keep)
        incoming = [edge for edge in self.truth.edges if edge.target in observed]
        families = [
            tuple(edge.target for edge in incoming if edge.source == cause) for cause in hidden
        ] + [
            tuple(child for child in confounder.children if child in observed)
            for confounder in self.truth.confounders
        ]
        truth = Network(
            tuple(keep),
            tuple(edge for edge in incoming if edge.source in observed),
            tuple(Confounder(children) for children in families if len(children) > 1),
        )
        return replace(self, table=self.table[list(keep)], truth=truth)


def random_source(name: str) -> np.random.Generator:
    """Random numbers that depend on a data set's name alone, so no data set shifts another."""
    return np.random.default_rng(int.from_bytes(hashlib.sha256(name.encode()).digest()))
