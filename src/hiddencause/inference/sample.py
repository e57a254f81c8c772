"""A table as the numbers of an answer see it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd

from hiddencause.learners.moments import Moments


class Column(NamedTuple):
    """A regressor: a variable's value, one of its levels as 0 or 1, or a curve of it."""

    variable: str
    part: Literal["value", "level", "curve"] = "value"
    level: object = None

    @property
    def name(self) -> str:
        return self.variable if self.level is None else f"{self.variable}_{self.level}"


@dataclass(frozen=True)
class Sample:
    #: Curves come last.
    columns: tuple[Column, ...]
    #: In the table's units.
    moments: Moments
    #: Variables that nothing causes, and whose associations with each other stay unexplained.
    exogenous: frozenset[str] = frozenset()
    #: From rows to their centred regressors, with NaN for gaps; and, if so told, with no wild
    #: cell. None if the sample is only for fitting.
    encode: Callable[[pd.DataFrame, bool], np.ndarray] | None = None
    #: The share of the rows at each level of each categorical variable.
    shares: dict[str, pd.Series] = field(default_factory=dict)

    def places(self, variable: str, curves: bool = False) -> list[int]:
        """Of a variable's value or levels, or else of its curves."""
        return self._places.get((variable, curves), [])

    def straight(self) -> "Sample":
        """Without the curves, and only for fitting."""
        columns = tuple(each for each in self.columns if each.part != "curve")
        root = self.moments.root[:, : len(columns)]
        return Sample(columns, Moments(root, self.moments.rows), self.exogenous)

    @cached_property
    def _places(self) -> dict[tuple[str, bool], list[int]]:
        places: dict[tuple[str, bool], list[int]] = {}
        for at, each in enumerate(self.columns):
            places.setdefault((each.variable, each.part == "curve"), []).append(at)
        return places
