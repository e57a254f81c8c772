"""The causes of models that lost narrowly, and why each lost."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from hiddencause.cdhc.model.posterior import Model, confounders_of, observed_dag
from hiddencause.cdhc.report.causes import Causes
from hiddencause.cdhc.search.fitter import CLOSE, Fitter
from hiddencause.cdhc.search.screening import MOST_UNDECIDED
from hiddencause.cdhc.search.starts import Outcome
from hiddencause.cdhc.search.verdict import Alternative
from hiddencause.network import Confounder


def undecided_causes(
    fitter: Fitter, outcome: Outcome, columns: Sequence[str], categorical: Sequence[int]
) -> list[tuple[Confounder, np.ndarray]]:
    """The whole runner-up model, then other close causes; each with the weights of its value."""
    answer = outcome.verdict.model
    taken, close = list(confounders_of(answer).values()), []
    for each in outcome.alternatives:
        new = [hidden for hidden in each.causes if _is_new(each.model, hidden, taken)]
        if new and each.shortfall < CLOSE + fitter.margin(each.model) * (len(new) - 1):
            close.append(each._replace(causes=new))

    shown: list[tuple[Confounder, np.ndarray]] = []
    for each in sorted(close, key=lambda each: (-len(each.causes), round(each.shortfall, 2))):
        new = [hidden for hidden in each.causes if _is_new(each.model, hidden, taken)]
        # A model is shown whole or not at all, since its causes make sense only together.
        if new == each.causes and (not shown or len(shown) + len(new) <= MOST_UNDECIDED):
            causes = Causes(fitter, each.model, columns, categorical)
            evidence = float(fitter.margin(each.model) - each.shortfall / len(new))
            for hidden in new:
                taken.append(each.model.weights[:, hidden] != 0)
                reason = _reason(each, answer, taken[-1], causes.names)
                candidate = replace(causes.confounder(hidden), evidence=evidence, **reason)
                shown.append((candidate, causes.weights_of_value(hidden)))
    return shown


def _is_new(model: Model, hidden: int, taken: list[np.ndarray]) -> bool:
    children = model.weights[:, hidden] != 0
    known = any(2 * (children & other).sum() > (children | other).sum() for other in taken)
    return bool(children.any()) and not known


def _reason(loser: Alternative, answer: Model, children: np.ndarray, names: list[str]) -> dict:
    """How the answer explains these children instead."""
    if loser.dense:
        return {"reason": "its children could as well be a tight group that act on each other"}
    if any(
        2 * (children & other).sum() > children.sum() for other in confounders_of(answer).values()
    ):
        return {"reason": "it is not clearly distinct from a cause that was found"}
    siblings = observed_dag(answer)[:, children].sum(axis=1) * children
    hub = int(siblings.argmax())
    if answer.error[hub] and siblings[hub] == children.sum() - 1:
        reason = "it could be the true value of one of its children, which has an error"
        return {"reason": reason, "collapsed_onto": names[hub]}
    return {"reason": "a graph without it describes the data about as briefly"}
