"""Our reconstruction of GGSL."""

import pandas as pd

from hiddencause.learners.ggsl import ggsl
from hiddencause.methods.answers import class_with_confidence
from hiddencause.methods.inputs import checked_moments
from hiddencause.network import Network


def discover(table: pd.DataFrame, seed: int) -> Network:
    moments = checked_moments(table)
    return class_with_confidence(list(table), moments, ggsl(moments))
