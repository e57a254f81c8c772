"""CDHC from a table to a network in the table's own names and units."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from hiddencause.cdhc.model.directions import with_clear_arrows
from hiddencause.cdhc.premises import Hypothesis, constraints_of, supposing
from hiddencause.cdhc.prepare.design import prepare
from hiddencause.cdhc.progress import Progress
from hiddencause.cdhc.report.network import network_of
from hiddencause.cdhc.search.equal_noise import orient_by_equal_noise
from hiddencause.cdhc.search.fitter import Fitter
from hiddencause.cdhc.search.starts import shortest_model
from hiddencause.cdhc.variant import Variant
from hiddencause.errors import InputError
from hiddencause.knowledge import Knowledge
from hiddencause.network import Comparison, Network


def find_confounders(
    table: pd.DataFrame,
    seed: int,
    variant: Variant,
    knowledge: Knowledge | None = None,
    causes: Hypothesis | None = None,
) -> Network:
    """A column of unordered categories is one variable, which has effects but no causes."""
    if not 0 <= variant.margin < np.inf:
        raise InputError(f"margin must be a number of nats from 0 on, not {variant.margin}.")
    progress = Progress()
    return progress.run(partial(_fit, table, seed, variant, knowledge, causes, progress))


def _fit(
    table: pd.DataFrame,
    seed: int,
    variant: Variant,
    knowledge: Knowledge | None,
    causes: Hypothesis | None,
    progress: Progress,
) -> Network:
    columns = list(table.columns)
    knowledge = knowledge.resolved(columns) if knowledge else Knowledge()
    values, categorical = _numbers(table)
    exogenous = [*categorical, *map(columns.index, knowledge.exogenous)]
    design = prepare(values, variant.checks, variant.errors, categorical, exogenous)
    nodes = design.columns[: len(columns)]
    names = [columns[column] for column in nodes]
    constraints = constraints_of(knowledge, names, np.isin(nodes, exogenous))
    fitter = Fitter(design, constraints, variant, seed, progress)
    outcome = free = shortest_model(fitter)
    if causes is not None:
        outcome = supposing(fitter, free, causes, names)
    if variant.equal_noise:
        orient_by_equal_noise(fitter, outcome.verdict.model)
    named = list(causes) if isinstance(causes, Mapping) else []
    network = network_of(fitter, outcome, columns, categorical, named)
    if variant.learner is None and not variant.equal_noise:
        model = outcome.verdict.model
        network = with_clear_arrows(network, model, fitter.families(model), names)
    if causes is None:
        return network
    lead = float(free.verdict.score - outcome.verdict.score)
    return replace(network, comparison=Comparison(lead, len(free.verdict.accepted)))


def _numbers(table: pd.DataFrame) -> tuple[np.ndarray, list[int]]:
    """The table with codes for categories, and the columns whose codes have no order."""
    kinds = {
        at: kind for at, kind in enumerate(table.dtypes) if isinstance(kind, pd.CategoricalDtype)
    }
    table = table.copy(deep=False)
    for at in kinds:
        codes = table.iloc[:, at].cat.codes
        table.isetitem(at, codes.where(codes >= 0))
    return table.to_numpy(float), [at for at, kind in kinds.items() if not kind.ordered]
