"""CDHC with the order search as its base learner."""

import pandas as pd

from hiddencause.cdhc.answer import find_confounders
from hiddencause.cdhc.premises import Hypothesis
from hiddencause.cdhc.variant import Variant
from hiddencause.knowledge import Knowledge
from hiddencause.network import Network


def discover(
    table: pd.DataFrame,
    seed: int,
    equal_noise: bool = False,
    threads: int = 1,
    margin: float = 2.0,
    knowledge: Knowledge | None = None,
    causes: Hypothesis | None = None,
) -> Network:
    return find_confounders(
        table, seed, Variant(equal_noise=equal_noise, margin=margin), threads, knowledge, causes
    )
