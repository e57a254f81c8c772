"""CDHC with NOTEARS as its base learner."""

import pandas as pd

from hiddencause.cdhc.answer import find_confounders
from hiddencause.cdhc.variant import Variant
from hiddencause.learners.notears import notears
from hiddencause.network import Network


def discover(table: pd.DataFrame, seed: int) -> Network:
    return find_confounders(
        table, seed, Variant(lambda moments, start: notears(moments, start=start), finalists=1)
    )
