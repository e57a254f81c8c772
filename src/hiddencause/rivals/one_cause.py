"""A reference line, not a method: one hidden cause drives every column, whatever the table."""

import numpy as np
import pandas as pd

from hiddencause.network import Confounder, Network
from hiddencause.tables.column_order import standard_scores


def discover(table: pd.DataFrame, seed: int) -> Network:
    """Its values are the first principal component."""
    scores = np.nan_to_num(standard_scores(table.to_numpy(float)))
    components, _, directions = np.linalg.svd(scores, full_matrices=False)
    sign = np.sign(directions[0, np.abs(directions[0]).argmax()])
    return Network(
        tuple(table),
        confounders=(Confounder(tuple(table)),),
        hidden_values=sign * np.sqrt(len(table)) * components[:, :1],
    )
