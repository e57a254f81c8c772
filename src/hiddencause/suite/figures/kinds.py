"""Each method's means on each kind of data, with the false alarms on its null tables."""

from collections.abc import Iterator
from dataclasses import dataclass

import pandas as pd

from hiddencause.datasets.real_index import TASKS
from hiddencause.datasets.recipes import Recipe
from hiddencause.metrics.aggregation import summarise, with_alarms
from hiddencause.suite.figures.grouping import Setting, split
from hiddencause.suite.planning.collection import PARAMETER

#: The real tables are three kinds, by their truth.
_REAL = {
    "key": "tests with a key",
    "recorded": "column taken away",
    "none": "experiments",
}


@dataclass(frozen=True, eq=False)
class Kind:
    collection: str
    #: Its runs. They have a confounder, unless all tables of this kind lack one.
    setting: Setting
    #: The runs on like tables without a confounder.
    null: pd.DataFrame

    @property
    def measure(self) -> str:
        """The metric that says most about it."""
        scores = self.setting.scores
        if self.setting.values["generator"] == _REAL["recorded"]:
            return "recovery"
        if scores["f1_conf"].isna().all():
            return "seconds"
        return "f1_conf" if scores["confounders"].any() else "false_alarm"

    def summary(self, metrics: list[str]) -> pd.DataFrame:
        """As `summarise` gives it, without the metrics that do not apply."""
        scores = self.setting.scores
        # The real tables have no true edges, and only one kind has true children.
        idle = {"recovery"} - {self.measure}
        if self.measure != "f1_conf":
            idle |= {"f1_conf", "precision_conf", "recall_conf"}
        if self.collection == "real_tables" or self.measure == "seconds":
            idle |= {"f1_net", "shd", "sid"}
        runs = {name: self.null if name.startswith("false_alarm") else scores for name in metrics}
        summaries = [
            summarise(own, [name]) for name, own in runs.items() if len(own) and name not in idle
        ]
        summary = pd.concat(summaries, ignore_index=True)
        if self.measure == "recovery":
            # For a method that gives no values, only the zeros where it found no cause are known.
            mute = summary["method"].isin(scores.loc[scores["recovery"].isna(), "method"])
            summary.loc[mute & (summary["metric"] == "recovery"), ["mean", "standard_error"]] = None
        return summary


def kinds(scores: pd.DataFrame) -> list[Kind]:
    """In the order of their collections in `scores`. A run that studies share counts once."""
    runs = with_alarms(scores.drop_duplicates(["dataset", "method"]).reset_index(drop=True))
    real = runs["collection"] == "real_tables"
    runs.loc[real, "generator"] = [_REAL[TASKS[name].truth] for name in runs.loc[real, "dataset"]]
    swept = [name for name in runs if name in Recipe.model_fields or name.startswith(PARAMETER)]
    found = [
        kind
        for alike in split(runs, pooled=["confounders", "children"], swept=swept)
        for kind in _with_null_tables(alike, swept)
    ]
    order = list(dict.fromkeys(runs["collection"]))
    return sorted(found, key=lambda kind: order.index(kind.collection))


def _with_null_tables(alike: Setting, swept: list[str]) -> Iterator[Kind]:
    null = alike.scores[alike.scores["confounders"] == 0]
    others = alike.scores.drop(null.index)
    if others.empty:
        yield Kind(null["collection"].iloc[0], split(null, swept=swept)[0], null)
        return
    for setting in split(others, swept=swept):
        yield Kind(setting.scores["collection"].iloc[0], setting, null)
