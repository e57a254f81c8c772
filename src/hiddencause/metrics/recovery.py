"""How well an answer's hidden values recover a recorded column that was taken away."""

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype

from hiddencause.errors import InputError


def recovery(recorded: pd.Series, hidden_values: np.ndarray | None) -> float:
    """The correlation of `recorded` with the cause that follows it best, or 0 without a cause.

    `hidden_values` is indexed [row, cause]. For a column of labels, it is the correlation ratio.
    """
    if hidden_values is None:
        return 0.0
    if len(hidden_values) != len(recorded):
        raise InputError(f"{len(hidden_values):,} hidden values for {len(recorded):,} rows.")
    numbers = recorded.to_frame() if is_numeric_dtype(recorded) else pd.get_dummies(recorded)
    predictors, best = numbers.to_numpy(float), 0.0
    for values in np.asarray(hidden_values, float).T:
        known = np.isfinite(values) & recorded.notna().to_numpy()
        best = max(best, _multiple_correlation(predictors[known], values[known]))
    return best


def _multiple_correlation(predictors: np.ndarray, values: np.ndarray) -> float:
    if len(np.unique(values)) < 2:
        return 0.0
    predictors, values = predictors - predictors.mean(axis=0), values - values.mean()
    fitted = predictors @ np.linalg.lstsq(predictors, values)[0]
    return min(1.0, float(np.linalg.norm(fitted) / np.linalg.norm(values)))
