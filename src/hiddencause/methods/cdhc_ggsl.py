"""CDHC with GGSL as its base learner."""

import pandas as pd

from hiddencause.cdhc.answer import find_confounders
from hiddencause.cdhc.variant import Variant
from hiddencause.learners.ggsl import ggsl
from hiddencause.network import Network


def discover(table: pd.DataFrame, seed: int) -> Network:
    return find_confounders(table, seed, Variant(lambda moments, start: ggsl(moments), finalists=1))
