"""What a figure is given and what it returns. Each target has `figure(runs) -> Rendered`."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import pandas as pd
from matplotlib.figure import Figure

from hiddencause.network import Network


@dataclass(frozen=True, eq=False)
class Runs:
    """One study's runs."""

    #: The study's rows of scores.csv, with `generator`, `variables`, `rows`, `confounders`,
    #: `children` and `reason`. A failed run is a row that holds the empty graph's scores.
    scores: pd.DataFrame
    #: By data set. Only `example`, `sos` and `reged` read these.
    truths: Mapping[str, Network] = field(default_factory=dict)
    #: By data set and method; a failed run has none. Only `example` and `sos` read these.
    answers: Mapping[tuple[str, str], Network] = field(default_factory=dict)
    #: Printed on the figure, such as "demonstration".
    label: str = ""
    method_under_test: str = "cdhc"
    #: The columns of `scores` that a user's own study sweeps.
    swept: tuple[str, ...] = ()
    #: The study's collections whose files could not be had.
    lacking: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Rendered:
    #: Unknown to pyplot, so it needs no closing. Save it with `figure.savefig(path)`.
    figure: Figure
    #: What the figure shows, with standard errors and counts.
    numbers: pd.DataFrame
    caption: str
