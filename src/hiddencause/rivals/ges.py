"""GES with the Gaussian BIC."""

import pandas as pd

from hiddencause.learners.ges import ges
from hiddencause.network import Network
from hiddencause.rivals.answers import class_with_confidence
from hiddencause.rivals.inputs import check_between, checked_moments
from hiddencause.rivals.ranking import with_normal_scores


@with_normal_scores(default=True)
def discover(table: pd.DataFrame, seed: int, penalty: float = 1.0) -> Network:
    check_between("penalty", penalty, 0)
    moments = checked_moments(table)
    return class_with_confidence(list(table), moments, ges(moments, penalty))
