"""Means over data sets, always with their standard errors, counts and failed runs."""

from collections.abc import Sequence

import pandas as pd

from hiddencause.metrics.decision_rate import decision_rate
from hiddencause.metrics.names import LOWER_IS_BETTER


def failed(scores: pd.DataFrame) -> pd.Series:
    return scores["status"] != "ok"


def counted(scores: pd.DataFrame, metric: str) -> pd.Series:
    """The values of a metric that enter a mean; the others are NaN.

    A failed run counts as the empty graph. On null data that would reward it, and the time
    that it took says little, so there only finished runs count.
    """
    excused = True if metric == "seconds" else scores["confounders"] == 0
    return scores[metric].astype(float).mask(failed(scores) & excused)


def null_runs(scores: pd.DataFrame) -> pd.DataFrame:
    """The runs on tables without a confounder, with their false alarms."""
    return with_alarms(scores[scores["confounders"] == 0])


def with_alarms(scores: pd.DataFrame) -> pd.DataFrame:
    """Adds `false_alarm`, and `false_alarm_3` for one that joins three variables or more.

    Both are NaN on tables that have a confounder.
    """
    largest = scores["largest_set"].where(scores["confounders"] == 0)
    return scores.assign(
        false_alarm=(largest > 0).astype(float).where(largest.notna()),
        false_alarm_3=(largest >= 3).astype(float).where(largest.notna()),
    )


def paired_leads(scores: pd.DataFrame, metric: str, tested: str) -> pd.Series:
    """For each run, its `metric` less that of `tested` on the same data set."""
    values = counted(scores, metric)
    theirs = values.where(scores["method"] == tested).groupby(scores["dataset"]).transform("max")
    return values - theirs


def summarise(scores: pd.DataFrame, metrics: Sequence[str], by: Sequence[str] = ()) -> pd.DataFrame:
    """A row for each metric, method and value of `by`. `datasets` includes the `failed` ones."""
    keys, summaries = [*by, "method"], []
    runs = scores[keys].assign(failed=failed(scores))
    for metric in metrics:
        groups = runs.assign(metric=metric, value=counted(scores, metric)).groupby(
            [*keys, "metric"], dropna=False, sort=False
        )
        # `agg` with named columns says the same, in several times the time.
        values = groups["value"]
        columns = {"mean": values.mean(), "standard_error": values.sem(), "datasets": values.size()}
        summaries.append(pd.DataFrame(columns | {"failed": groups["failed"].sum()}))
    return pd.concat(summaries).reset_index()


def method_curve(runs: pd.DataFrame, metric: str) -> pd.DataFrame:
    """One method's decision-rate curve. Without a confidence it is the `best_case` order."""
    values = counted(runs, metric).dropna()
    confidences = runs["confidence"].astype(float).mask(failed(runs)).loc[values.index]
    best_case = bool(confidences.isna().all())
    if best_case:
        confidences = -values if metric in LOWER_IS_BETTER else values
    return decision_rate(values, confidences).assign(
        metric=metric, best_case=best_case, failed=failed(runs).sum()
    )


def shared_runs(scores: pd.DataFrame) -> pd.DataFrame:
    """The runs on those data sets that every method was given."""
    methods = scores.groupby("dataset")["method"].transform("nunique")
    return scores[methods == scores["method"].nunique()]


def finished_by_all(scores: pd.DataFrame) -> pd.DataFrame:
    return scores[~scores["dataset"].isin(scores.loc[failed(scores), "dataset"])]
