"""The total effect of one variable on another, adjusted for its causes, seen and hidden.

It is the slope on the source in a regression of the target on the source and its parents, in the
model's covariance of all nodes. Where edges at the source have no direction, each possible set of
parents gives a slope (IDA: Maathuis, Kalisch and Bühlmann 2009).
"""

from collections.abc import Iterator
from dataclasses import asdict, dataclass
from itertools import combinations, islice
from typing import Any

import numpy as np
from scipy.sparse.csgraph import breadth_first_order

from hiddencause.errors import InputError, unknown
from hiddencause.inference.digits import number
from hiddencause.inference.equivalence import equivalence_class
from hiddencause.inference.refit import Estimate, Refit
from hiddencause.tables.phrases import printable

#: Ways to turn the edges at a source, beyond which the effect is refused.
_MOST_TURNS = 4096
#: Standardised slopes this close are the same but for rounding.
_ROUNDING = 1e-7


@dataclass(frozen=True, repr=False)
class Effect:
    """The change in the target for one unit of the source, along all paths."""

    source: Any
    target: Any
    #: With each edge that has no direction taken from its source to its target.
    estimate: float
    standard_error: float
    #: The 95% interval, which spans those of all graphs that fit alike.
    low: float
    high: float
    #: The least and the greatest estimate among those graphs.
    range: tuple[float, float]
    #: Whether they disagree.
    ambiguous: bool
    #: The slope when only the observed causes of the source are held fixed.
    ignoring_hidden: float
    #: Whether a curved edge lies on the way, which makes the estimate a straight approximation.
    curved: bool

    def to_dict(self) -> dict[str, Any]:
        return asdict(self) | {"range": list(self.range)}

    def __repr__(self) -> str:
        text = printable(f"Total effect of {self.source} on {self.target}: ")
        interval = f"95% interval {number(self.low)} to {number(self.high)}"
        if np.isnan(self.low):
            interval = "the table does not identify it"
        if self.ambiguous:
            text += f"between {' and '.join(map(number, self.range))}, since graphs that fit alike "
            text += f"disagree ({interval})."
        elif self.low == self.high:
            text += "none, since the second is a direct cause of the first."
        elif self.estimate == 0:
            text += f"none was found, since no path leads there ({interval})."
        else:
            text += f"{number(self.estimate)} ({interval})."
        if number(self.ignoring_hidden) != number(self.estimate):
            text += f" Regression that ignores hidden causes gives {number(self.ignoring_hidden)}"
            text += f" in place of {number(self.estimate)}." if self.ambiguous else "."
        return text + (" The path is curved; this is its straight part." if self.curved else "")


def total_effect(refit: Refit, source: str, target: str) -> Effect:
    names = [*refit.network.variables, *refit.causes]
    for name in (source, target):
        if name not in names:
            raise InputError(unknown("variable", name, names))
        if not refit.is_amount(name):
            raise InputError(f"{name!r} has categories, so there is no single slope to report.")
    if source == target:
        raise InputError(f"An effect needs two different variables, not {source!r} twice.")
    (cause,), (effect,) = refit.nodes(source), refit.nodes(target)
    sets = list(_parent_sets(refit, cause))
    estimates = [_adjusted(refit, cause, effect, parents) for parents in sets]
    fitted = estimates[0]
    ambiguous = bool(np.ptp([each.standardised for each in estimates]) > _ROUNDING)
    values = [each.value for each in estimates] if ambiguous else [fitted.value]
    arcs = refit.model.paths.arcs
    between = _descendants(arcs, cause) & _descendants(arcs.T, effect)
    return Effect(
        source,
        target,
        fitted.value,
        fitted.standard_error,
        float(np.min([each.low for each in estimates])),
        float(np.max([each.high for each in estimates])),
        (min(values), max(values)),
        ambiguous,
        _ignoring_hidden(refit, cause, effect, sets[0], fitted.value),
        any(between[refit.nodes(a) + refit.nodes(b)].all() for a, b in refit.curved),
    )


def _parent_sets(refit: Refit, node: int) -> Iterator[np.ndarray]:
    """Masks of the parents that the node may have; the first is as fitted."""
    paths = refit.model.paths
    arcs, given = paths.arcs, np.pad(paths.given, (0, len(refit.hidden)))
    if given[node]:
        yield given & (np.arange(len(given)) != node)
        return
    loose = np.zeros_like(arcs)
    for edge in refit.arrows:
        if edge.kind == "---":
            loose[np.ix_(refit.nodes(edge.target), refit.nodes(edge.source))] = True
    loose |= loose.T
    free = np.flatnonzero(loose[node] & ~_descendants(arcs & ~loose, node))
    # Turning an edge that every equivalent graph may turn must not make a new collider. Any other
    # has lost its arrow because a different graph fits about as well.
    equivalent = equivalence_class(arcs.T, given | (np.arange(len(arcs)) >= refit.columns))
    reversible, adjacent = equivalent[node] & equivalent[:, node], arcs | arcs.T
    turns = (list(each) for size in range(len(free) + 1) for each in combinations(free, size))
    for turned in islice(turns, _MOST_TURNS):
        parents = arcs[node].copy()
        parents[turned] ^= True
        new = [each for each in turned if parents[each] and reversible[each]]
        if all((parents & ~adjacent[each] & ~given).sum() == 1 for each in new):
            yield parents
    if next(turns, None) is not None:
        raise InputError(
            f"The source has {len(free)} edges without a direction, too many to try each way. "
            "Decide some by prior knowledge, such as --exogenous or --tier."
        )


def _descendants(arcs: np.ndarray, node: int) -> np.ndarray:
    """A mask that includes the node itself."""
    reached = breadth_first_order(arcs.T, node, return_predecessors=False)
    return np.isin(np.arange(len(arcs)), reached)


def _adjusted(refit: Refit, cause: int, effect: int, parents: np.ndarray) -> Estimate:
    model, regressors = refit.model, np.r_[cause, np.flatnonzero(parents)]
    inverse = np.linalg.pinv(model.root[:, regressors])
    slopes = inverse @ model.root[:, effect]
    left, right = np.zeros((2, len(parents)))
    left[regressors], right[regressors] = inverse @ inverse[0], -slopes
    right[effect] += 1
    gradient = model.gradient(left, right)
    for node, sign in ((cause, 1), (effect, -1)):
        if node >= refit.columns:
            gradient += sign * slopes[0] * refit.scale_gradients[node - refit.columns]
    variance = refit.uncertainty.times(gradient) @ gradient
    if max(abs(slopes[0]), np.sqrt(abs(variance))) > _ROUNDING:
        return refit.estimate(slopes[0], variance, cause, effect)
    if parents[effect]:
        return refit.estimate(0.0, 0.0, cause, effect)
    # No path was found, but a weak one would have been missed: the table says how weak.
    unseen = refit.estimate(*model.unmodelled(left, right), cause, effect)
    low, high = np.minimum(unseen.low, 0), np.maximum(unseen.high, 0)
    return Estimate(0.0, 0.0, unseen.standard_error, float(low), float(high))


def _ignoring_hidden(
    refit: Refit, cause: int, effect: int, parents: np.ndarray, adjusted: float
) -> float:
    """Least squares on the table, as someone would run it who knew only the observed graph."""
    if max(cause, effect) >= refit.columns or not refit.causes:
        return adjusted
    seen = [at for at, each in enumerate(refit.sample.columns) if each.variable not in refit.causes]
    root, regressors = refit.model.paths.moments.root, [cause, *(at for at in seen if parents[at])]
    if effect in regressors:
        return 0.0
    slope = np.linalg.lstsq(root[:, regressors], root[:, effect])[0][0]
    return float(slope * refit.units[effect] / refit.units[cause])
