"""What each addition to the published CDHC is worth."""

from collections.abc import Sequence

import pandas as pd

from hiddencause.methods import registry
from hiddencause.metrics.aggregation import counted, null_runs, summarise, with_alarms
from hiddencause.suite.figures import dots, parts, tables
from hiddencause.suite.figures.contract import Rendered, Runs
from hiddencause.suite.figures.grouping import Setting, joined, split
from hiddencause.suite.figures.theme import in_order, themed

#: A null table stands beside the confounded ones that agree with it in these.
_ALIKE = ["generator", "variables", "rows"]


@themed
def figure(runs: Runs) -> Rendered:
    present = in_order(runs.scores["method"])
    steps = [method for method in registry.ABLATION if method in present]
    null = null_runs(runs.scores)
    settings, shown = _settings(runs.scores, runs), dots.fitting_page(_settings(runs.shown, runs))
    metrics = ["f1_conf", *(["false_alarm"] if len(null) else []), "f1_net", "seconds"]
    order = list(dict.fromkeys(steps + present))
    summaries = [_summary(null, steps, setting.scores, metrics) for setting in shown]
    drawn = dots.dot_rows(shown, summaries, metrics, order)
    numbers = [each.labelled(_summary(null, steps, each.scores, metrics)) for each in settings]
    caption = (
        "From CDHC as published (top) to the default, one addition at a time; each step keeps "
        "those above it. Points are means with one standard error. The numbers include each "
        "step's gain over the one before, paired by data set."
    )
    if len(null):
        counts = null.groupby([*_ALIKE, "method"]).size()
        caption += (
            " False alarms are the share of the same generator's tables without a confounder "
            f"({parts.span(counts)} for each point) on which one is reported."
        )
    alarms = ["false_alarm"] if len(null) else []
    table = tables.means_table(
        split(with_alarms(runs.scores), swept=runs.swept), ["f1_conf", *alarms, "f1_net", "seconds"]
    )
    in_picture = pd.concat(
        [joined(shown), null[null["generator"].isin(joined(shown)["generator"])]]
    )
    return parts.finish(drawn, numbers, caption, runs, dots.KEY, table, in_picture)


def _settings(scores: pd.DataFrame, runs: Runs) -> list[Setting]:
    confounded = scores[scores["confounders"] > 0]
    return split(confounded if len(confounded) else scores, swept=runs.swept)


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
