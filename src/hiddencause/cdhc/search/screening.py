"""A quick trial of every candidate set, in the current order, to find the few worth relearning."""

from collections.abc import Hashable
from typing import NamedTuple

import numpy as np

from hiddencause.cdhc.model.posterior import Model, copy_of
from hiddencause.cdhc.model.refit import FORCING_NEWEST, SWAPPING, neighbourhood
from hiddencause.cdhc.search.candidates import Candidate
from hiddencause.cdhc.search.fitter import CLOSE, IMPROVEMENT, Fitter
from hiddencause.cdhc.search.moves import add_cause, add_cause_with_rows, remove_cause, split_cause
from hiddencause.learners.factors import FEWEST_CHILDREN

#: Relearning may recover about this many nats more for each edge into a candidate set.
_HOPE = 0.15
#: Shrinking a larger set one node at a time takes too long.
_MOST_SHRUNK = 15
MOST_UNDECIDED = 5


class _Trial(NamedTuple):
    loss: float
    children: np.ndarray


def with_cause(fitter: Fitter, model: Model, candidate: Candidate) -> Model:
    """A copy of `model` whose last hidden regressor starts on the set, then grows and shrinks."""
    model, newest = copy_of(model), len(model.position) - 1
    for hidden in candidate.replaces:
        remove_cause(model, hidden)
    if candidate.turned:
        fitter.turn(model, *candidate.turned)
    members = np.ascontiguousarray(candidate.members)
    if candidate.splits is not None:
        split_cause(model, fitter.families(model), members, candidate.splits, newest)
        fitter.polish(model, members | (model.weights[:, candidate.splits] != 0), SWAPPING)
        return fitter.repriced(model)
    if candidate.rows is None:
        add_cause(model, fitter.families(model), members, newest)
    else:
        add_cause_with_rows(model, np.flatnonzero(members), candidate.rows, newest)
        # The others go first, while the members' rows still give them a clear view of Z.
        fitter.polish(model, neighbourhood(model, members) & ~members, FORCING_NEWEST, 1)
        fitter.polish(model, members | (model.weights[:, newest] != 0), SWAPPING, 2)
    fitter.polish(model, members, FORCING_NEWEST, 2, 0.5)
    children = model.weights[:, newest] != 0
    if np.count_nonzero(children) > 1:
        fitter.polish(model, neighbourhood(model, children | members), FORCING_NEWEST, 2, 0.5)
    return model


def shrunk(fitter: Fitter, model: Model, candidate: Candidate) -> Candidate:
    """The best subset on the path of the paper's backward phase, each with a new cause.

    Markov boundaries also hold the children's parents, which spoil a confounder's start.
    """

    def length(each: Candidate) -> float:
        return round(fitter.length(with_cause(fitter, model, each)), 2)

    path, nodes = [(length(candidate), candidate)], np.arange(len(model.order))
    while FEWEST_CHILDREN < (members := candidate.members).sum() <= _MOST_SHRUNK:
        smaller = [candidate._replace(members=members & (nodes != i)) for i in nodes[members]]
        lengths = list(map(length, smaller))
        candidate = smaller[np.argmin(lengths)]
        path.append((min(lengths), candidate))
    return min(path, key=lambda step: step[0])[1]


class Screen:
    """Remembers what came of each candidate set for as long as its members keep their parents."""

    def __init__(self, fitter: Fitter) -> None:
        self.fitter = fitter
        #: The models whose last cause lost most narrowly, with their losses, by its children.
        self.misses: dict[bytes, tuple[float, Model]] = {}
        self._trials: dict[Hashable, _Trial | None] = {}

    def finalists(self, model: Model, proposed: list[Candidate], worst: float) -> list[Candidate]:
        """The promising sets, best first, of which no two have led to the same children.

        None of them lost more than `worst` nats in its trial.
        """
        exogenous = self.fitter.constraints.exogenous
        if exogenous.any():
            proposed = [each for each in (_without(each, exogenous) for each in proposed) if each]
        candidates = {_key(model, each): each for each in proposed}
        new = [key for key in candidates if key not in self._trials]
        current = self.fitter.length(model)
        self._trials.update({key: self._try(model, candidates[key], current) for key in new})

        tried = [(trial, each) for key, each in candidates.items() if (trial := self._trials[key])]
        distinct: dict[Hashable, Candidate] = {}
        for trial, candidate in sorted(tried, key=lambda pair: pair[0].loss):
            if trial.loss > worst:
                break
            if trial.children.sum() == FEWEST_CHILDREN and trial.loss > -IMPROVEMENT:
                # A cause of three is a triangle of edges in other words; no new order will help.
                self.reject(model, candidate, with_cause(self.fitter, model, candidate), trial.loss)
            else:
                distinct.setdefault((trial.children.tobytes(), candidate.replaces), candidate)
        return list(distinct.values())

    def reject(self, model: Model, candidate: Candidate, trial: Model, loss: float) -> None:
        self._trials[_key(model, candidate)] = None
        children = trial.weights[:, -1] != 0
        if loss < CLOSE and children.any() and not candidate.replaces:
            self.misses[children.tobytes()] = max(loss, 0.0), trial
            closest = sorted(self.misses.items(), key=lambda item: round(item[1][0], 2))
            self.misses = dict(closest[:MOST_UNDECIDED])

    def _try(self, model: Model, candidate: Candidate, current: float) -> _Trial | None:
        trial = with_cause(self.fitter, model, candidate)
        children = trial.weights[:, -1] != 0
        if np.count_nonzero(children) < FEWEST_CHILDREN:
            return None
        loss = round(self.fitter.length(trial) - current, 2)
        hopeless = loss > CLOSE + _HOPE * np.count_nonzero(model.weights[candidate.members])
        known = any(np.array_equal(model.weights[:, h] != 0, children) for h in candidate.replaces)
        if (hopeless and self.fitter.variant.more_candidates) or (known and loss > -IMPROVEMENT):
            return None
        return _Trial(loss, children)


def _without(candidate: Candidate, nodes: np.ndarray) -> Candidate | None:
    members = candidate.members & ~nodes
    rows = None if candidate.rows is None else candidate.rows[members[candidate.members]]
    return (
        candidate._replace(members=members, rows=rows) if members.sum() >= FEWEST_CHILDREN else None
    )


def _key(model: Model, candidate: Candidate) -> Hashable:
    """The set and its members' parents, whatever numbers the confounders have now."""
    members, replaces, rows, turned, splits = candidate
    first, parents = model.data.visible, model.weights[members] != 0
    observed, hidden = np.packbits(parents[:, :first]), parents[:, first:].sum(axis=1)
    start = None if rows is None else np.packbits(rows[:, :first] != 0).tobytes()
    what = members.tobytes(), len(replaces), start, turned, splits is None
    return what, observed.tobytes(), hidden.tobytes()
