"""Our reconstruction of GGSL."""

import pandas as pd

from hiddencause.learners.ggsl import ggsl
from hiddencause.network import Network
from hiddencause.rivals.answers import class_with_confidence
from hiddencause.rivals.inputs import checked_moments
from hiddencause.rivals.ranking import with_normal_scores


@with_normal_scores(default=True)
def discover(table: pd.DataFrame, seed: int) -> Network:
    moments = checked_moments(table)
    return class_with_confidence(list(table), moments, ggsl(moments))
