"""`fit`: from a table of experiments to a checked model."""

import logging
from dataclasses import replace
from typing import Any, Unpack

from hiddencause.errors import InputError
from hiddencause.noisy_or.adequacy import check_adequacy
from hiddencause.noisy_or.conditioning import reopened
from hiddencause.noisy_or.experiments import Experiments
from hiddencause.noisy_or.learning import check_method, learn
from hiddencause.noisy_or.ordering import (
    causal_order,
    refuse_contradictions,
    total_effects,
)
from hiddencause.noisy_or.reading import TO_DISCOVER, TableOptions, read_experiments
from hiddencause.noisy_or.result import FittedModel

logger = logging.getLogger(__name__)


def fit(table: Any, method: str | None = None, **options: Unpack[TableOptions]) -> FittedModel:
    """Learn a noisy-OR model with hidden confounding from experiments.

    `table` is a DataFrame or a path. It has one binary column for each variable, and a column
    `intervened` that names the variables that were set in each row, joined by "+".
    `method` is "id", "ec", "em" or "pairwise"; by default, the best one that the rows support.

    `counts` names a column that says how often each row occurred. Prior knowledge is given as
    `exogenous`, `outcomes`, `tiers`, `forbid`, `require` or `knowledge`. The other options say how
    to read the file, as for `discover`.
    """
    experiments = read_experiments(table, **options)
    if method is not None:
        method = str(method).lower()
        check_method(method, len(experiments.variables))
    _require_a_comparison(experiments)
    effects = total_effects(experiments)
    refuse_contradictions(experiments, effects)
    learned = learn(experiments, causal_order(experiments, effects), method)
    adequacy = check_adequacy(experiments, learned.estimate, effects, learned.free_fit)
    if adequacy.findings:
        logger.warning("Noisy-OR does not fit these data. %s", adequacy.findings[0])
    estimate = reopened(experiments, learned.estimate, effects)
    return FittedModel(experiments, replace(learned, estimate=estimate), adequacy)


def _require_a_comparison(experiments: Experiments) -> None:
    if experiments.comparisons.covered.any():
        return
    if not experiments.randomised.any():
        raise InputError(f"Nothing was set in any row. {TO_DISCOVER}")
    raise InputError(
        "These experiments determine no link: no rows differ in how just one variable was set. A "
        "variable that is held at one value, as in a knock-out, needs controls in which it is "
        "left alone and all else is the same; leave `intervened` empty in passive controls. A "
        "randomised variable must take both values, independently of any randomised with it."
    )
