"""The normal scores that CDHC gives itself, for the rivals."""

import inspect
from collections.abc import Callable
from dataclasses import replace
from functools import wraps
from typing import Any

import numpy as np
import pandas as pd

from hiddencause.network import Network
from hiddencause.rivals.inputs import checked_moments
from hiddencause.tables import scales
from hiddencause.tables.column_order import standard_scores

Discover = Callable[..., Network]


def with_normal_scores(default: bool) -> Callable[[Discover], Discover]:
    """Give a method the setting `normal_scores`, which replaces the columns that it straightens."""

    def decorate(discover: Discover) -> Discover:
        @wraps(discover)
        def ranking(
            table: pd.DataFrame, *args: Any, normal_scores: bool = default, **params: Any
        ) -> Network:
            ranked, names = _ranked(table) if normal_scores else (table, [])
            network = discover(ranked, *args, **params)
            return replace(network, transforms=dict.fromkeys(names, "normal scores"))

        # The settings of a method are read from its signature.
        signature = inspect.signature(discover)
        setting = inspect.signature(ranking, follow_wrapped=False).parameters["normal_scores"]
        parameters = [*signature.parameters.values(), setting]
        ranking.__signature__ = signature.replace(parameters=parameters)  # type: ignore[attr-defined]
        return ranking

    return decorate


def _ranked(table: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
    """The table with normal scores in some columns, and those columns."""
    values = table.to_numpy(float)
    with np.errstate(all="ignore"):
        scores = standard_scores(values)
    # Without standard scores, the method itself names the column at fault.
    if not (np.abs(scores).max(axis=0, initial=0) > 0).all():
        return table, []
    chosen = scales.columns_to_rank(scores)
    if not chosen.any():
        return table, []
    # Ranks would hide a fault, such as a column that is the sum of two others.
    checked_moments(table)
    values = values.copy()
    for at in np.flatnonzero(chosen):
        values[:, at] = scales.ranked_in_units(values[:, at])
    return pd.DataFrame(values, table.index, table.columns), list(table.columns[chosen])
