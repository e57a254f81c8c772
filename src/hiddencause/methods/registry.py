"""Every built-in method by name. Listing them imports none."""

import difflib
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from importlib import import_module
from typing import TYPE_CHECKING, Any

from hiddencause.errors import InputError

if TYPE_CHECKING:
    from hiddencause.network import Network


@dataclass(frozen=True)
class Method:
    name: str
    #: The module that holds `discover(table, seed, **params) -> Network`.
    module: str
    summary: str
    #: Where ours is a reconstruction or departs from the original.
    caveat: str = ""
    params: Mapping[str, Any] = field(default_factory=dict)
    #: Whether one seed always gives one answer.
    repeatable: bool = True
    max_variables: int = 2000
    #: Whether it takes NaN for a missing value; other methods get a completed table.
    accepts_gaps: bool = False
    #: Whether it takes a table with no more rows than columns.
    accepts_wide: bool = False

    def load(self) -> "Callable[..., Network]":
        return partial(import_module(self.module).discover, **self.params)


_CDHC = "hiddencause.methods.cdhc"

METHODS = {
    method.name: method
    for method in (
        Method(
            "cdhc",
            _CDHC,
            "Graph and hidden confounders, by order search and the marginal likelihood.",
            accepts_gaps=True,
            accepts_wide=True,
        ),
    )
}


def find_method(name: str) -> Method:
    if name.lower() not in METHODS:
        close = difflib.get_close_matches(name.lower(), METHODS, n=1)
        hint = f" Did you mean {close[0]!r}?" if close else ""
        raise InputError(f"Unknown method {name!r}.{hint} The methods are: {', '.join(METHODS)}.")
    return METHODS[name.lower()]
