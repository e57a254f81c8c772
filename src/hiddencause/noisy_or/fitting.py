"""`fit`: from a table of experiments to a checked model."""

import logging
from typing import Any, Unpack

from hiddencause.noisy_or.adequacy import check_adequacy
from hiddencause.noisy_or.contrasts import causal_order, refuse_cycles, total_effects
from hiddencause.noisy_or.experiments import Experiments
from hiddencause.noisy_or.learning import check_method, learn
from hiddencause.noisy_or.planning import require_coverage
from hiddencause.noisy_or.reading import read_experiments
from hiddencause.noisy_or.result import FittedModel
from hiddencause.tables.options import ReadingOptions

logger = logging.getLogger(__name__)


def fit(table: Any, method: str | None = None, **reading: Unpack[ReadingOptions]) -> FittedModel:
    """Learn a noisy-OR model with hidden confounding from experiments.

    `table` is a DataFrame or a path. It has one binary column for each variable, and a column
    `intervened` that names the variables randomised in each row, joined by "+".
    `method` is "id", "ec", "em" or "pairwise"; by default, the best one that the rows support.
    """
    experiments = table if isinstance(table, Experiments) else read_experiments(table, **reading)
    if method is not None:
        method = str(method).lower()
        check_method(method, len(experiments.variables))
    require_coverage(experiments)
    effects = total_effects(experiments)
    refuse_cycles(effects, experiments.variables)
    learned = learn(experiments, causal_order(effects), method)
    adequacy = check_adequacy(experiments, learned.estimate.graph, effects, learned.free_fit)
    if adequacy.findings:
        logger.warning("Noisy-OR does not fit these data. %s", adequacy.findings[0])
    return FittedModel(experiments, learned, adequacy)
