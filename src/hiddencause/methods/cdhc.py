"""CDHC with the order search as its base learner, and hidden groups."""

import pandas as pd

from hiddencause.cdhc.answer import find_confounders
from hiddencause.cdhc.premises import Hypothesis
from hiddencause.cdhc.variant import Variant
from hiddencause.groups.confounder import with_hidden_groups
from hiddencause.knowledge import Knowledge
from hiddencause.network import Network


def discover(
    table: pd.DataFrame,
    seed: int,
    equal_noise: bool = False,
    margin: float = 2.0,
    groups: bool = True,
    knowledge: Knowledge | None = None,
    causes: Hypothesis | None = None,
) -> Network:
    variant = Variant(equal_noise=equal_noise, margin=margin)

    def search(columns: pd.DataFrame, known: Knowledge) -> Network:
        return find_confounders(columns, seed, variant, known or None, causes)

    if causes is not None or not groups:
        return search(table, knowledge or Knowledge())
    return with_hidden_groups(search, table, knowledge or Knowledge())
