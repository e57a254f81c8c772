"""What each addition to the published CDHC is worth."""

import pandas as pd

from hiddencause.figures import dots, parts
from hiddencause.figures.contract import Rendered, Runs
from hiddencause.figures.grouping import split
from hiddencause.figures.theme import in_order, themed
from hiddencause.methods import registry
from hiddencause.metrics.summary import counted

_METRICS = ("f1_conf", "f1_net", "seconds")


@themed
def figure(runs: Runs) -> Rendered:
    present = in_order(runs.scores["method"])
    steps = [method for method in registry.ABLATION if method in present]
    settings = split(runs.scores, swept=runs.swept)
    drawn, numbers = dots.dot_rows(settings, _METRICS, list(dict.fromkeys(steps + present)))
    numbers = [
        summary.merge(_gains(setting.scores, steps), on=["method", "metric"], how="left")
        for setting, summary in zip(settings, numbers, strict=True)
    ]
    caption = (
        "From CDHC as published (top) to the default, one addition at a time; each step keeps "
        "those above it. Points are means with one standard error. Without a confounder, F1 "
        "confounded is the share of tables without a false alarm. The numbers include each "
        "step's gain over the one before, paired by data set."
    )
    return parts.finish(drawn, numbers, caption, runs, dots.KEY)


def _gains(scores: pd.DataFrame, steps: list[str]) -> pd.DataFrame:
    gains = []
    for metric in _METRICS:
        values = scores.assign(value=counted(scores, metric))
        by_step = values.pivot(index="dataset", columns="method", values="value")
        changes = by_step[[step for step in steps if step in by_step]].diff(axis=1)
        gains += [(step, metric, change.mean(), change.sem()) for step, change in changes.items()]
    return pd.DataFrame(gains, columns=["method", "metric", "gain", "gain_standard_error"])
