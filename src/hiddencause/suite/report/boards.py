"""The report's leaderboards: one for each kind of data."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any

import pandas as pd

from hiddencause.datasets.recipes import SIZES
from hiddencause.metrics.aggregation import paired_leads
from hiddencause.suite.figures.grouping import short_names
from hiddencause.suite.figures.kinds import Kind, kinds
from hiddencause.suite.figures.theme import in_order
from hiddencause.suite.planning.method_spec import MethodSpec

#: In the order of the columns.
_METRICS = ["f1_conf", "recovery", "false_alarm", "false_alarm_3", "precision_conf", "recall_conf"]
_METRICS += ["f1_net", "shd", "sid", "seconds"]
SMALLER_IS_BETTER = ("false_alarm", "false_alarm_3", "shd", "sid", "seconds")
#: Their methods are steps and thresholds of one method, and no contenders.
_NO_CONTESTS = ("ablation", "tradeoff")


@dataclass(frozen=True, eq=False)
class Board:
    collection: str
    name: str
    description: str
    #: The metric by which it is sorted.
    measure: str
    metrics: list[str]
    #: One for each method, the best first. `lead` is over the method under test, in `measure`.
    rows: pd.DataFrame
    #: The methods that it lacks, by the reason.
    absent: dict[str, list[str]]

    @property
    def generator(self) -> str:
        return self.description.partition(":")[0]


def boards(scores: pd.DataFrame, tested: str, offers: dict[str, dict[str, Any]]) -> list[Board]:
    """`offers` holds for each collection the spec of each method, or None if it is spared."""
    runs = scores[scores["collection"] != ""] if "collection" in scores else scores[:0]
    if len(contests := runs[~runs["study"].isin(_NO_CONTESTS)]):
        runs = contests
    if runs.empty:
        return []
    by_collection = defaultdict(list)
    for kind in kinds(runs):
        by_collection[kind.collection].append(kind)
    methods = in_order(runs["method"])
    return [
        _board(kind, name, tested, methods, offers.get(collection, {}))
        for collection, own in by_collection.items()
        for kind, name in zip(own, short_names([each.setting for each in own]), strict=True)
    ]


def as_table(found: list[Board]) -> pd.DataFrame:
    front = ["collection", "data", "method"]
    rows = [each.rows.assign(collection=each.collection, data=each.name) for each in found]
    table = pd.concat(rows) if rows else pd.DataFrame(columns=front)
    return table[[*front, *table.columns.drop(front)]]


def _board(kind: Kind, name: str, tested: str, methods: list[str], offers: dict[str, Any]) -> Board:
    scores, summary = kind.setting.scores, kind.summary(_METRICS)
    rows = summary[summary["metric"] == "seconds"].set_index("method")[["datasets", "failed"]]
    metrics = list(summary["metric"].unique())
    for metric, own in summary.set_index("method").groupby("metric", sort=False):
        rows[metric], rows[f"{metric}_standard_error"] = own["mean"], own["standard_error"]
    leads = paired_leads(scores, kind.measure, tested).groupby(scores["method"])
    unknown = rows[kind.measure].isna()
    rows["lead"], rows["lead_standard_error"] = leads.mean().mask(unknown), leads.sem()
    rows = rows.sort_values(
        kind.measure, ascending=kind.measure in SMALLER_IS_BETTER, kind="stable"
    )
    absent = defaultdict(list)
    for method in methods:
        if method not in rows.index:
            absent[_why_absent(method, scores, offers)].append(method)
    description = kind.setting.description
    return Board(
        kind.collection, name, description, kind.measure, metrics, rows.reset_index(), absent
    )


def _why_absent(method: str, scores: pd.DataFrame, offers: dict[str, Any]) -> str:
    if method not in offers:
        return "not chosen for these data"
    if offers[method] is None:
        return "spared these data by the config's `fewer`"
    facts = scores.loc[scores["variables"].idxmin(), ["collection", "generator", *SIZES]].to_dict()
    spec = MethodSpec(**offers[method])
    # The real tables' kinds are named otherwise than the config names them.
    obstacle = spec.obstacle(facts) or spec.obstacle(facts | {"generator": facts["collection"]})
    return obstacle or "no answers for these tables"
