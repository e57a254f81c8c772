"""Which experiments would identify a model, given prior knowledge and those done so far."""

import logging
from collections import Counter
from collections.abc import Sequence
from typing import Any, Unpack

import numpy as np

from hiddencause.errors import InputError
from hiddencause.knowledge import Knowledge, KnowledgeOptions, as_names
from hiddencause.noisy_or.conditioning import ec_links, reopened
from hiddencause.noisy_or.covering import further_experiments
from hiddencause.noisy_or.experiments import Constraints, Experiments
from hiddencause.noisy_or.ordering import causal_order, total_effects
from hiddencause.noisy_or.reading import (
    TableOptions,
    find_variable,
    read_experiments,
    require_variable_count,
)
from hiddencause.tables.phrases import quoted

logger = logging.getLogger(__name__)


class Plan(list[list[str]]):
    """The names to set in each experiment; none means passive observation."""

    #: Whether they are held at one value, rather than randomised.
    knock_out = False


def plan(
    variables: Sequence[str],
    at_once: int | None = None,
    *,
    knock_out: bool = False,
    cannot_set: Any = None,
    **knowledge: Unpack[KnowledgeOptions],
) -> Plan:
    """Experiments that determine every link that the prior knowledge allows.

    Each randomises at most `at_once` variables or, with `knock_out`, holds one at 0. Outcomes,
    exogenous variables and those in `cannot_set` are never proposed.
    """
    require_variable_count(len(variables))
    if repeated := [name for name, times in Counter(variables).items() if times > 1]:
        raise InputError(f"More than one variable is called {quoted(repeated)}.")
    names = list(map(str, variables))
    constraints = Constraints.of(Knowledge.of(**knowledge), names)
    needed = constraints.allowed & ~constraints.exogenous[:, None]
    needed = _settable(needed, constraints, names, cannot_set)
    return _design(needed, variables, at_once, knock_out, passive=True)


def plan_after(
    table: Any,
    at_once: int | None = None,
    *,
    knock_out: bool | None = None,
    cannot_set: Any = None,
    **options: Unpack[TableOptions],
) -> Plan:
    """As `plan`, but only what `table` leaves open. A table of knock-outs gets more of them."""
    experiments = read_experiments(table, **options)
    effects = total_effects(experiments)
    estimate = ec_links(experiments, causal_order(experiments, effects))
    is_open = reopened(experiments, estimate, effects).open & ~experiments.comparisons.covered
    is_open = _settable(is_open, experiments.constraints, experiments.variables, cannot_set)
    return next_experiments(experiments, is_open, at_once, knock_out)


def next_experiments(
    experiments: Experiments,
    is_open: np.ndarray,
    at_once: int | None,
    knock_out: bool | None = None,
) -> Plan:
    """A pair that is covered, and open only because of others, closes when they do."""
    found, passive = experiments.comparisons, not experiments.has_passive_rows
    needed = is_open & ~found.covered & ~experiments.constraints.unsettable[:, None]
    if passive:
        # Passive rows will be the controls of every variable that was held alone.
        alone = experiments.randomised.sum(axis=1) == 1
        needed[experiments.randomised[alone].any(axis=0) & ~found.tossed] = False
    if knock_out is None:
        knock_out = bool(experiments.randomised.any() and not found.tossed.any())
    return _design(needed, experiments.variables, at_once, knock_out, passive)


def _settable(
    needed: np.ndarray, constraints: Constraints, names: Sequence[str], cannot_set: Any
) -> np.ndarray:
    named = [find_variable(name, names, "under `cannot_set`") for name in as_names(cannot_set)]
    unsettable = constraints.unsettable | np.isin(names, named)
    if stuck := np.array(names)[unsettable & needed.any(axis=1)].tolist():
        logger.warning("Links out of %s may stay open, since that cannot be set.", quoted(stuck))
    return needed & ~unsettable[:, None]


def _design(
    needed: np.ndarray, names: Sequence[str], at_once: int | None, knock_out: bool, passive: bool
) -> Plan:
    if at_once is not None and at_once < 1:
        raise InputError("An experiment must be allowed to set at least one variable.")
    # A knock-out is compared with rows that differ in nothing else, so each needs its own.
    sets = further_experiments(needed, 1 if knock_out else at_once)
    if passive:
        sets.insert(0, [])
    design = Plan([names[variable] for variable in chosen] for chosen in sets)
    design.knock_out = knock_out
    return design
