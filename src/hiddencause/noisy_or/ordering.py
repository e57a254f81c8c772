"""The causal order, as far as the experiments and the prior knowledge fix it."""

from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter

import numpy as np

from hiddencause.errors import InputError
from hiddencause.noisy_or.contrasts import causal_power, critical_z, link_threshold
from hiddencause.noisy_or.experiments import Experiments

#: The chance, over all pairs, of refusing data that obey the model and the prior knowledge.
_REFUSAL_ALPHA = 1e-4


@dataclass(frozen=True, eq=False)
class Ordering:
    #: Causes first. Each knot holds variables that may cause one another in either direction;
    #: with enough experiments it is a single variable.
    knots: list[np.ndarray]
    #: `[i, j]`: nothing rules out this link, and no comparison can show it.
    unseen: np.ndarray
    #: `[i, j]`: i has an effect on j, or the link is unseen.
    may_affect: np.ndarray

    @property
    def order(self) -> np.ndarray:
        return np.concatenate(self.knots)


def total_effects(experiments: Experiments) -> np.ndarray:
    """|z| of each `[source, target]` with no path blocked."""
    covered = experiments.comparisons.covered
    effects = np.zeros(covered.shape)
    for source, target in np.argwhere(covered).tolist():
        effects[source, target] = abs(causal_power(experiments, source, target)[1])
    return effects


def chains(steps: np.ndarray) -> np.ndarray:
    """`[i, j]`: whether i is j, or the flagged steps lead from i to j."""
    reach = steps | np.eye(len(steps), dtype=bool)
    while ((further := reach.astype(np.float32) @ reach > 0) != reach).any():
        reach = further
    return reach


def causal_order(experiments: Experiments, effects: np.ndarray) -> Ordering:
    """Put causes before effects: by prior knowledge, then by the clearest total effects first."""
    exogenous, _, allowed, required = experiments.constraints
    size, possible = len(effects), chains(allowed)
    effects = effects * possible
    ranked = np.argsort(-effects, axis=None, kind="stable")
    significant = np.count_nonzero(effects > link_threshold(size))

    no_later = chains(required)
    _accept(no_later, ranked[:significant])
    # An effect of j on i rules out the link from i to j, since there are no cycles.
    unseen = allowed & ~experiments.comparisons.covered & ~no_later.T
    may_affect = no_later & (required | (effects > link_threshold(size))) | unseen
    no_later = chains(no_later | unseen | possible & ~possible.T | np.outer(exogenous, ~exogenous))
    _accept(no_later, ranked[significant:])
    # Members of a knot have the same predecessors.
    predecessors = no_later.sum(axis=0)
    knots = [np.flatnonzero(predecessors == count) for count in np.unique(predecessors)]
    return Ordering(knots, unseen, may_affect)


def _accept(no_later: np.ndarray, pairs: np.ndarray) -> None:
    """Put each pair in order unless its order follows already, keeping `no_later` transitive."""
    size = len(no_later)
    for pair in pairs.tolist():
        first, second = divmod(pair, size)
        if not (no_later[first, second] or no_later[second, first]):
            no_later[no_later[:, first] & ~no_later[:, second]] |= no_later[second]


def clear_effects(effects: np.ndarray) -> np.ndarray:
    return effects > critical_z(_REFUSAL_ALPHA / effects.size)


def refuse_contradictions(experiments: Experiments, effects: np.ndarray) -> None:
    """Clear effects must agree with the prior knowledge, and form no cycle."""
    names, constraints, clear = (
        experiments.variables,
        experiments.constraints,
        clear_effects(effects),
    )
    for source, target in np.argwhere(clear & ~chains(constraints.allowed)):
        raise InputError(
            f"The experiments contradict the prior knowledge: setting {names[source]} clearly "
            f"changes {names[target]}, which it rules out. Correct it, or check that `intervened` "
            "names what was really set."
        )
    steps = clear | constraints.required
    causes = {target: np.flatnonzero(column).tolist() for target, column in enumerate(steps.T)}
    try:
        TopologicalSorter(causes).prepare()
    except CycleError as error:
        cycle = " -> ".join(names[variable] for variable in error.args[1])
        or_required = ", or that link is required" if constraints.required.any() else ""
        raise InputError(
            f"The experiments imply a cycle: {cycle}. Setting each of these clearly changes the "
            f"next{or_required}, and a noisy-OR model has no feedback. Check that `intervened` "
            "names what was really set, or leave out a variable of the cycle."
        ) from None
