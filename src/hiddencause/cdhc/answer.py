"""CDHC from a table to a network in the table's own names and units."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import pandas as pd

from hiddencause.cdhc.prepare.design import prepare
from hiddencause.cdhc.report.network import network_of
from hiddencause.cdhc.search.equal_noise import orient_by_equal_noise
from hiddencause.cdhc.search.fitter import Fitter
from hiddencause.cdhc.search.starts import shortest_model
from hiddencause.cdhc.variant import Variant
from hiddencause.errors import InputError
from hiddencause.network import Network


def find_confounders(table: pd.DataFrame, seed: int, variant: Variant, threads: int = 1) -> Network:
    if threads < 1:
        raise InputError(f"threads must be at least 1, not {threads}.")
    if not 0 <= variant.margin < np.inf:
        raise InputError(f"margin must be a number of nats from 0 on, not {variant.margin}.")
    design = prepare(table.to_numpy(float), variant.checks, variant.errors)
    with ThreadPoolExecutor(threads) as pool:
        mapper: Callable = partial(_in_turns, pool, threads) if threads > 1 else map
        fitter = Fitter(design, variant, seed, mapper)
        outcome = shortest_model(fitter)
    if variant.equal_noise:
        orient_by_equal_noise(fitter, outcome.verdict.model)
    return network_of(fitter, outcome, list(table.columns))


def _in_turns(pool: ThreadPoolExecutor, threads: int, work: Callable, items: Sequence) -> list:
    """`map`, with one task a thread: handing over an item costs as much as most take."""
    shares = pool.map(lambda first: [*map(work, items[first::threads])], range(threads))
    results = list(items)
    for first, share in enumerate(shares):
        results[first::threads] = share
    return results
