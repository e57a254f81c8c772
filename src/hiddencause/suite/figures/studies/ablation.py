"""What each addition to the published CDHC is worth."""

from collections.abc import Sequence
from functools import partial

import pandas as pd

from hiddencause.methods import registry
from hiddencause.metrics.aggregation import counted, null_runs, summarise
from hiddencause.suite.figures import dots, parts
from hiddencause.suite.figures.contract import Rendered, Runs
from hiddencause.suite.figures.grouping import split
from hiddencause.suite.figures.theme import in_order, themed

#: A null table stands beside the confounded ones that agree with it in these.
_ALIKE = ["generator", "variables", "rows"]


@themed
def figure(runs: Runs) -> Rendered:
    present = in_order(runs.scores["method"])
    steps = [method for method in registry.ABLATION if method in present]
    null = null_runs(runs.scores)
    confounded = runs.scores.drop(null.index)
    settings = split(confounded if len(confounded) else null, swept=runs.swept)
    metrics = ["f1_conf", *(["false_alarm"] if len(null) else []), "f1_net", "seconds"]
    order = list(dict.fromkeys(steps + present))
    drawn, numbers = dots.dot_rows(settings, metrics, order, partial(_summary, null, steps))
    caption = (
        "From CDHC as published (top) to the default, one addition at a time; each step keeps "
        "those above it. Points are means with one standard error. The numbers include each "
        "step's gain over the one before, paired by data set."
    )
    if len(null):
        counts = null.groupby([*_ALIKE, "method"]).size()
        tables = " to ".join(f"{count:,}" for count in sorted({counts.min(), counts.max()}))
        caption += (
            " False alarms are the share of the same generator's tables without a confounder "
            f"({tables} for each point) on which one is reported."
        )
    return parts.finish(drawn, numbers, caption, runs, dots.KEY)


def _summary(
    null: pd.DataFrame, steps: list[str], scores: pd.DataFrame, metrics: Sequence[str]
) -> pd.DataFrame:
    alike = (null[_ALIKE] == scores[_ALIKE].iloc[0]).all(axis="columns")
    beside = null[alike & null["method"].isin(scores["method"])]
    summaries = []
    for metric in metrics:
        runs = beside if metric == "false_alarm" else scores
        if len(runs):
            summaries.append(summarise(runs, [metric]).join(_gains(runs, metric, steps), "method"))
    return pd.concat(summaries, ignore_index=True)


def _gains(scores: pd.DataFrame, metric: str, steps: list[str]) -> pd.DataFrame:
    values = scores.assign(value=counted(scores, metric))
    by_step = values.pivot(index="dataset", columns="method", values="value")
    changes = by_step[[step for step in steps if step in by_step]].diff(axis=1)
    return pd.DataFrame({"gain": changes.mean(), "gain_standard_error": changes.sem()})
