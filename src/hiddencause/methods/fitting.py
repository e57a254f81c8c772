"""Calling any registered method on a user's measurements."""

import inspect
import re
from collections.abc import Mapping
from dataclasses import replace
from numbers import Integral, Real
from typing import Any

import numpy as np
import pandas as pd

from hiddencause.errors import InputError
from hiddencause.methods.anonymous import in_canonical_order, neutral, real_names
from hiddencause.methods.premises import Premises
from hiddencause.methods.registry import Method
from hiddencause.methods.with_gaps import answer_with_gaps
from hiddencause.network import Confounder, Edge, Network
from hiddencause.tables.limits import fewest_rows
from hiddencause.tables.phrases import listed

#: What a setting must be, by the type of its default.
_EXPECTED = {
    bool: (bool, "true or false"),
    int: (Integral, "a whole number"),
    float: (Real, "a number"),
}


def honours(method: Method, premise: str) -> bool:
    """Whether it takes `knowledge` or `causes`. With knowledge go categorical columns."""
    return premise in inspect.signature(method.load()).parameters


def check_settings(method: Method, params: Mapping[str, Any]) -> None:
    parameters = list(inspect.signature(method.load()).parameters.values())[2:]
    parameters = [each for each in parameters if each.name not in ("knowledge", "causes")]
    defaults = {each.name: each.default for each in parameters if each.kind != each.VAR_KEYWORD}
    for name, value in params.items():
        if name not in defaults and len(defaults) == len(parameters):
            known = listed(f"{key}={default!r}" for key, default in defaults.items()) or "none"
            raise InputError(f"{method.name} has no setting {name!r}. Its settings: {known}.")
        kind, wording = _EXPECTED.get(type(defaults.get(name)), (object, ""))
        if not isinstance(value, kind):
            raise InputError(f"The setting {name} must be {wording}, not {value!r}.")


def check_variable_count(method: Method, count: int) -> None:
    if count > method.max_variables:
        raise InputError(
            f"{method.name} takes at most {method.max_variables:,} variables, and the table has "
            f"{count:,}. Keep fewer columns."
        )


def fit(
    method: Method,
    table: pd.DataFrame,
    seed: int,
    params: Mapping[str, Any],
    premises: Premises | None = None,
) -> Network:
    """The method's answer, listed in the order of the table's columns."""
    rows, columns = table.shape
    check_variable_count(method, columns)
    if rows < fewest_rows(columns) and not method.accepts_wide:
        raise InputError(
            f"{method.name} needs at least {fewest_rows(columns):,} rows for {columns:,} columns, "
            f"and the table has {rows:,}. Keep fewer columns, or use the method cdhc."
        )
    premises = premises or Premises()

    def solve(part: pd.DataFrame) -> Network:
        if method.accepts_gaps:
            return method.load()(
                premises.typed(part), seed, **params, **premises.keywords(part.columns)
            )
        return _fit_anonymously(method, part, seed, params)

    try:
        # A hypothesis is about all of its columns at once.
        network = answer_with_gaps(solve, table, method.accepts_gaps, premises.causes is not None)
    except np.linalg.LinAlgError as error:
        raise InputError(
            f"{method.name} cannot tell some columns apart, above all {_most_collinear(table)}. "
            "Leave one of them out, or use the method cdhc."
        ) from error
    return in_order(network, list(table.columns))


def _fit_anonymously(
    method: Method, table: pd.DataFrame, seed: int, params: Mapping[str, Any]
) -> Network:
    table = in_canonical_order(table)
    names = real_names(list(table.columns))
    try:
        return method.load()(neutral(table), seed, **params).renamed(names)
    except InputError as error:
        message = re.sub(r"\bX\d+\b", lambda name: names.get(name[0], name[0]), str(error))
        raise InputError(message) from error


def _most_collinear(table: pd.DataFrame) -> str:
    weights = np.abs(np.linalg.eigh(table.corr().fillna(0))[1][:, 0])
    return listed(map(repr, table.columns[weights > 0.2 * weights.max()]))


def in_order(network: Network, names: list[str]) -> Network:
    place = {name: at for at, name in enumerate(names)}

    def ordered(edges: tuple[Edge, ...]) -> tuple[Edge, ...]:
        return tuple(sorted(edges, key=lambda edge: (place[edge.source], place[edge.target])))

    def tidied(confounder: Confounder) -> Confounder:
        children = tuple(sorted(confounder.children, key=place.__getitem__))
        return replace(confounder, children=children, alternative=ordered(confounder.alternative))

    return replace(
        network,
        variables=tuple(names),
        edges=ordered(network.edges),
        confounders=tuple(map(tidied, network.confounders)),
        undecided=tuple(map(tidied, network.undecided)),
    )
