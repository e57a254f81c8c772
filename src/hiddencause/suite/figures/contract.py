"""What a figure is given and what it returns. Each target has `figure(runs) -> Rendered`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import pandas as pd
from matplotlib.figure import Figure

from hiddencause.network import Network


@dataclass(frozen=True, eq=False)
class Runs:
    """One study's runs. The numbers and the table hold all of them, and the picture a choice."""

    #: The study's rows of scores.csv, with `generator`, `variables`, `rows`, `confounders`,
    #: `children` and `reason`. A failed run is a row that holds the empty graph's scores.
    scores: pd.DataFrame
    #: By data set.
    truths: Mapping[str, Network] = field(default_factory=dict)
    #: By data set and method; a failed run has none.
    answers: Mapping[tuple[str, str], Network] = field(default_factory=dict)
    #: Printed on the figure, such as "demonstration".
    label: str = ""
    method_under_test: str = "cdhc"
    #: The columns of `scores` that a user's own study sweeps.
    swept: tuple[str, ...] = ()
    #: The study's collections whose files could not be had.
    lacking: tuple[str, ...] = ()
    #: What the picture shows: methods or whole grids of them, and generators or data sets.
    shown_methods: Sequence[str] = ()
    shown_data: Sequence[str] = ()

    @property
    def shown(self) -> pd.DataFrame:
        """A choice that would leave nothing is no choice."""
        scores = self.scores
        for columns, chosen in (
            ((scores["generator"], scores["dataset"]), self.shown_data),
            ((scores["method"], scores["method"].map(family)), self.shown_methods),
        ):
            kept = scores[(columns[0].isin(chosen) | columns[1].isin(chosen))[scores.index]]
            scores = kept if len(kept) else scores
        return scores


@dataclass(frozen=True, eq=False)
class Rendered:
    #: Unknown to pyplot, so it needs no closing. Save it with `figure.savefig(path)`.
    figure: Figure
    #: For programs: the means with their standard errors and counts.
    numbers: pd.DataFrame
    caption: str
    #: For readers, with text in each cell; by default the numbers.
    table: pd.DataFrame | None = None


def family(method: str) -> str:
    """The name that the points of a grid share, such as `mine` of `mine[alpha=0.1]`."""
    return method.partition("[")[0]
