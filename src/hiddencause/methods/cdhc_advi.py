"""CDHC with the paper's refined MDL score, from PyMC, as the judge of each confounder."""

from functools import partial

import pandas as pd

from hiddencause.cdhc.answer import find_confounders
from hiddencause.cdhc.refined_mdl import loading_intervals, nats_saved
from hiddencause.cdhc.variant import Variant
from hiddencause.network import Network


def discover(table: pd.DataFrame, seed: int) -> Network:
    judge, intervals = partial(nats_saved, seed=seed), partial(loading_intervals, seed=seed)
    return find_confounders(table, seed, Variant(judge=judge, intervals=intervals))
