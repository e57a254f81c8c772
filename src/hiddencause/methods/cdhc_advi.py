"""CDHC with the paper's refined MDL score, from PyMC, as the judge of each confounder."""

from dataclasses import replace
from functools import partial

import pandas as pd

from hiddencause.cdhc.answer import find_confounders
from hiddencause.cdhc.paper.refined_mdl import loading_intervals, nats_saved
from hiddencause.cdhc.variant import Variant
from hiddencause.network import Network


def discover(table: pd.DataFrame, seed: int) -> Network:
    judge, intervals = partial(nats_saved, seed=seed), partial(loading_intervals, seed=seed)
    # The paper's priors are for independent causes, and for a model that holds exactly.
    exact: dict = {"related": False, "factors": False, "approximate": False, "errors": False}
    return find_confounders(
        table, seed, replace(Variant(judge=judge, intervals=intervals), **exact)
    )
