"""What the noisy-OR figures share."""

from collections.abc import Sequence

import pandas as pd

from hiddencause.metrics.aggregation import summarise
from hiddencause.suite.config.noisy_or_settings import BUILT_IN_LEARNERS

LABELS = {
    "link_rmse": "Link RMSE",
    "total_variation": "Total variation, double interventions",
    "missing_links": "Missing links",
    "extra_links": "Extra links",
    "wrong_signs": "Links of the wrong sign",
    "seconds": "CPU seconds",
}
DESIGN = "The data are passive observation and every single intervention."


def own_learners(scores: pd.DataFrame) -> list[str]:
    return sorted(set(scores["method"]) - set(BUILT_IN_LEARNERS))


def means(scores: pd.DataFrame, metrics: Sequence[str], by: Sequence[str]) -> pd.DataFrame:
    # No noisy-OR data set is null data, on which `summarise` would leave failed runs out.
    return summarise(scores.assign(confounders=1), metrics, by)


def model_count(summary: pd.DataFrame) -> str:
    return f"Means over {summary['datasets'].max():,} random models"
