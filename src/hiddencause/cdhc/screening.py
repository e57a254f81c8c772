"""A quick trial of every seed, in the current order, to find the few worth relearning."""

from collections.abc import Hashable
from typing import NamedTuple

import numpy as np

from hiddencause.cdhc.fitter import FEWEST_CHILDREN, MARGIN, Fitter
from hiddencause.cdhc.model import Model, copy_of, hidden_columns
from hiddencause.cdhc.moves import plant, transplant, uproot
from hiddencause.cdhc.refit import FORCING_NEWEST, SWAPPING, neighbourhood
from hiddencause.cdhc.seeds import Seed

#: Nats by which a model must be shorter to replace the current one.
IMPROVEMENT = 1.0
#: A candidate that falls this many nats short is still worth relearning, and showing.
CLOSE = 5.0 + MARGIN
#: Relearning may recover about this many nats more for each edge into a seed.
_HOPE = 0.15
#: Shrinking a larger seed one node at a time takes too long.
_MOST_SHRUNK = 15

TIED = "a graph without it describes the data about as briefly"


class Candidate(NamedTuple):
    """A confounder that was not accepted."""

    #: Its weight in each node.
    loadings: np.ndarray
    evidence: float
    reason: str


class _Trial(NamedTuple):
    loss: float
    loadings: np.ndarray


def sprout(fitter: Fitter, model: Model, seed: Seed) -> Model:
    """A copy of `model` whose last hidden regressor starts on `seed`, then grows and shrinks."""
    model, newest = copy_of(model), len(model.position) - 1
    for hidden in seed.replaces:
        uproot(model, hidden)
    if seed.turned:
        fitter.turn(model, *seed.turned)
    members = np.ascontiguousarray(seed.members)
    if seed.rows is None:
        plant(model, fitter.families(model), members, newest)
    else:
        transplant(model, np.flatnonzero(members), seed.rows, newest)
        # The others go first, while the members' rows still give them a clear view of Z.
        fitter.polish(model, neighbourhood(model, members) & ~members, FORCING_NEWEST, 1)
        fitter.polish(model, members | (model.weights[:, newest] != 0), SWAPPING, 2)
    fitter.polish(model, members, FORCING_NEWEST, 2, 0.5)
    children = model.weights[:, newest] != 0
    if children.sum() > 1:
        fitter.polish(model, neighbourhood(model, children | members), FORCING_NEWEST, 2, 0.5)
    return model


def shrunk(fitter: Fitter, model: Model, seed: Seed) -> Seed:
    """The best subset of `seed` on the path of the paper's backward phase, each planted anew.

    Markov boundaries also hold the children's parents, which spoil a confounder's start.
    """
    path = [(round(fitter.objective(sprout(fitter, model, seed)), 2), seed)]
    while FEWEST_CHILDREN < seed.members.sum() <= _MOST_SHRUNK:
        nodes = np.arange(len(seed.members))
        smaller = [seed._replace(members=seed.members & (nodes != i)) for i in nodes[seed.members]]
        lengths = [round(fitter.objective(sprout(fitter, model, each)), 2) for each in smaller]
        seed = smaller[np.argmin(lengths)]
        path.append((min(lengths), seed))
    return min(path, key=lambda step: step[0])[1]


class Screen:
    """Remembers what came of each seed for as long as its members keep their parents."""

    def __init__(self, fitter: Fitter) -> None:
        self.fitter = fitter
        self.near_misses: dict[bytes, Candidate] = {}
        self._trials: dict[Hashable, _Trial | None] = {}

    def finalists(self, model: Model, proposed: list[Seed], worst: float) -> list[Seed]:
        """The promising seeds, best first, of which no two have led to the same children.

        None of them lost more than `worst` nats in its trial.
        """
        seeds = {_key(model, seed): seed for seed in proposed}
        new = [key for key in seeds if key not in self._trials]
        current = self.fitter.objective(model)
        trials = self.fitter.map(lambda key: self._try(model, seeds[key], current), new)
        self._trials.update(zip(new, trials, strict=True))

        tried = [(trial, seed) for key, seed in seeds.items() if (trial := self._trials.get(key))]
        distinct: dict[Hashable, Seed] = {}
        for trial, seed in sorted(tried, key=lambda pair: pair[0].loss):
            if trial.loss > worst:
                break
            children = trial.loadings != 0
            if children.sum() == FEWEST_CHILDREN and abs(trial.loss) < IMPROVEMENT + MARGIN:
                self.reject(model, seed, trial.loadings, trial.loss)  # A triangle, redrawn.
            else:
                distinct.setdefault((children.tobytes(), seed.replaces), seed)
        return list(distinct.values())

    def reject(self, model: Model, seed: Seed, loadings: np.ndarray, loss: float) -> None:
        self._trials[_key(model, seed)] = None
        if loss < CLOSE and loadings.any() and not seed.replaces:
            candidate = Candidate(loadings.copy(), min(MARGIN - loss, MARGIN), TIED)
            self.near_misses[(loadings != 0).tobytes()] = candidate

    def _try(self, model: Model, seed: Seed, current: float) -> _Trial | None:
        sprouted = sprout(self.fitter, model, seed)
        children = sprouted.weights[:, -1] != 0
        if children.sum() < FEWEST_CHILDREN:
            return None
        loss = round(self.fitter.objective(sprouted) - current, 2)
        hopeless = loss > CLOSE + _HOPE * np.count_nonzero(model.weights[seed.members])
        known = ((model.weights[:, seed.replaces].T != 0) == children).all(axis=1).any()
        if (hopeless and self.fitter.variant.more_seeds) or (known and loss > -IMPROVEMENT):
            return None
        return _Trial(loss, sprouted.weights[:, -1].copy())


def _key(model: Model, seed: Seed) -> Hashable:
    """The seed and its members' parents, whatever numbers the confounders have now."""
    first, parents = hidden_columns(model).start, model.weights[seed.members] != 0
    observed, hidden = np.packbits(parents[:, :first]), parents[:, first:].sum(axis=1)
    start = None if seed.rows is None else np.packbits(seed.rows[:, :first] != 0).tobytes()
    what = seed.members.tobytes(), len(seed.replaces), start, seed.turned
    return what, observed.tobytes(), hidden.tobytes()
