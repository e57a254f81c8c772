"""CDHC as published, and with the default's additions switched on one at a time."""

from dataclasses import replace

import pandas as pd

from hiddencause.cdhc.answer import find_confounders
from hiddencause.cdhc.variant import Variant
from hiddencause.errors import InputError
from hiddencause.learners.ges import ges
from hiddencause.methods.registry import CDHC_ADDITIONS
from hiddencause.network import Network

#: Fields of `Variant` in which the default departs from the paper, in the ablation's order.
_ADDITIONS = (*(field for field, _ in CDHC_ADDITIONS.values()), "errors")
_PUBLISHED = dict.fromkeys(_ADDITIONS, False) | {"learner": lambda moments, _: ges(moments)}


def discover(table: pd.DataFrame, seed: int, additions: int = 0) -> Network:
    if not 0 <= additions <= len(_ADDITIONS):
        raise InputError(f"additions must be from 0 to {len(_ADDITIONS)}, not {additions}.")
    as_published: dict = {name: _PUBLISHED[name] for name in _ADDITIONS[additions:]}
    return find_confounders(table, seed, replace(Variant(), **as_published))
