"""Algorithm 1: add the confounder that shortens the code most, until none does."""

from collections.abc import Callable, Hashable, Iterable
from typing import Any, NamedTuple

import numpy as np

from hiddencause.cdhc.fitter import FEWEST_CHILDREN, MARGIN, Fitter
from hiddencause.cdhc.model import Model, confounders_of, copy_of, hidden_columns
from hiddencause.cdhc.moves import plant, promote, uproot
from hiddencause.cdhc.refit import FORCING, neighbourhood
from hiddencause.cdhc.seeds import Seed, propose_seeds

#: A round relearns this many seeds at most, two at a time, and stops at the first that improve.
FINALISTS = 6
#: Nats by which a model must be shorter to replace the current one.
IMPROVEMENT = 1.0
#: A candidate that loses by less than this many nats is worth showing.
CLOSE = 5.0
BASE_KICKS = 1.0
FINAL_KICKS = 1.0
END_KICKS = 1.0

Mapper = Callable[[Callable[[Any], Any], Iterable[Any]], Iterable[Any]]


class Candidate(NamedTuple):
    """A confounder that was not accepted."""

    #: Its weight in each node.
    loadings: np.ndarray
    evidence: float
    reason: str


class _Screened(NamedTuple):
    loss: float
    children: bytes


class Search:
    """`mapper` is `map` or a thread pool's; the answer is the same."""

    def __init__(self, fitter: Fitter, mapper: Mapper = map) -> None:
        self.fitter, self.mapper = fitter, mapper
        self.model = self._base_model()
        #: The length of the shortest model without confounders.
        self.base_length = fitter.length(self.model)
        self.near_misses: list[Candidate] = []
        #: What came of each seed; None if nothing. It holds while the seed's families do.
        self._screened: dict[Hashable, _Screened | None] = {}

    def run(self) -> Model:
        # Every step shortens the code, so this limit only bounds the time on hopeless tables.
        for step in range(20 + len(self.model.order)):
            better = self._grown() or self._settled(step)
            if better is None:
                break
            self.model = self.fitter.renewed(better)
            self.fitter.polish(self.model, self.fitter.everywhere, FORCING, 4)
            self.model = self.fitter.pruned(self.model)
            self._note_base(self.model)
        return self.model

    def _base_model(self) -> Model:
        fitter, model = self.fitter, self.fitter.empty_model()
        if fitter.variant.learner:
            fitter.relearn(model, fitter.variant.learner)
        else:
            fitter.reorder(model, fitter.everywhere, BASE_KICKS, salt=1)
            model = fitter.renewed(model)
            fitter.reorder(model, fitter.everywhere, BASE_KICKS, salt=2)
        return fitter.renewed(model)

    def _note_base(self, model: Model) -> None:
        if not confounders_of(model):
            self.base_length = min(self.base_length, self.fitter.length(model))

    def _grown(self) -> Model | None:
        """A shorter model with one confounder added or regrown, or else its shorter rival."""
        fitter, finalists = self.fitter, self._finalists()
        current, spare = fitter.objective(self.model), len(self.model.position) - 1
        for start in range(0, len(finalists), 2):
            pair = finalists[start : start + 2]
            winners = []
            for seed, model in zip(pair, self.mapper(self._relearned, pair), strict=True):
                loss = fitter.objective(model) - current
                if loss < -IMPROVEMENT and (winner := self._against_rival(model, spare)):
                    winners.append(winner)
                    continue
                self._screened[self._key(seed)] = None
                if loss < CLOSE + MARGIN and not seed.replaces and model.weights[:, spare].any():
                    self._note_near_miss(model, MARGIN - loss)
            if winners:
                return min(winners, key=fitter.objective)
        return None

    def _note_near_miss(self, model: Model, evidence: float) -> None:
        reason = "a graph without it describes the data about as briefly"
        self.near_misses.append(Candidate(model.weights[:, -1].copy(), evidence, reason))

    def _finalists(self) -> list[Seed]:
        """The most promising seeds, of which no two have led to the same children."""
        seeds = {self._key(seed): seed for seed in propose_seeds(self.fitter, self.model)}
        if len(confounders_of(self.model)) >= max(1, len(self.model.order) // 4):
            seeds = {key: seed for key, seed in seeds.items() if seed.replaces}
        new = [key for key in seeds if key not in self._screened]
        current = self.fitter.objective(self.model)

        def screen(key: Hashable) -> _Screened | None:
            model = self._sprouted(seeds[key])
            children = model.weights[:, -1] != 0
            if children.sum() < FEWEST_CHILDREN:
                return None
            return _Screened(round(self.fitter.objective(model) - current, 2), children.tobytes())

        self._screened.update(zip(new, self.mapper(screen, new), strict=True))
        ranked = [(found, seed) for key, seed in seeds.items() if (found := self._screened[key])]
        distinct: dict[Hashable, Seed] = {}
        for found, seed in sorted(ranked, key=lambda pair: pair[0].loss):
            distinct.setdefault((found.children, seed.replaces), seed)
        return list(distinct.values())[: 1 if self.fitter.variant.learner else FINALISTS]

    def _key(self, seed: Seed) -> Hashable:
        """The seed and its members' parents, whatever numbers the confounders have now."""
        first, parents = hidden_columns(self.model).start, self.model.weights[seed.members] != 0
        observed, hidden = np.packbits(parents[:, :first]), parents[:, first:].sum(axis=1)
        what = seed.members.tobytes(), len(seed.replaces), seed.proxy
        return what, observed.tobytes(), hidden.tobytes()

    def _sprouted(self, seed: Seed) -> Model:
        """The model with a confounder on `seed`, grown and shrunk in the current order."""
        fitter, model = self.fitter, copy_of(self.model)
        spare = len(model.position) - 1
        for hidden in seed.replaces:
            uproot(model, hidden)
        if seed.proxy is None:
            plant(model, fitter.families(model), seed.members, spare)
            fitter.polish(model, seed.members, FORCING, 2, 0.5)
        else:
            promote(model, fitter.families(model), seed.proxy, spare)
            if np.count_nonzero(model.weights[:, spare]) > 1:
                fitter.polish(model, model.weights[:, spare] != 0, FORCING, 2, 0.5)
        children = model.weights[:, spare] != 0
        if children.sum() > 1:
            fitter.polish(model, neighbourhood(model, children | seed.members), FORCING, 2, 0.5)
        return model

    def _relearned(self, seed: Seed) -> Model:
        fitter, model = self.fitter, self._sprouted(seed)
        if fitter.variant.learner:
            relearned = copy_of(model)
            fitter.relearn(relearned, fitter.variant.learner)
            fitter.polish(model, fitter.everywhere, FORCING)
            return min(fitter.pruned(relearned), fitter.pruned(model), key=fitter.objective)
        focus = neighbourhood(model, (model.weights[:, -1] != 0) | seed.members)
        fitter.reorder(model, focus, FINAL_KICKS, salt=len(self._screened))
        return fitter.pruned(model)

    def _against_rival(self, model: Model, hidden: int) -> Model | None:
        """`model` if its confounder stands against the fair rival; else that, if it improves."""
        fitter = self.fitter
        if not fitter.variant.fair_rival or not model.weights[:, hidden].any():
            return model
        rival = fitter.pruned(fitter.without(model, hidden))
        self._note_base(rival)
        if fitter.objective(model) < fitter.objective(rival):
            return model
        improves = fitter.objective(rival) < fitter.objective(self.model) - IMPROVEMENT
        return rival if improves else None

    def _settled(self, step: int) -> Model | None:
        """A shorter model with the same confounders, found by searching all orders again."""
        fitter, model = self.fitter, copy_of(self.model)
        if fitter.variant.learner or not confounders_of(model):
            return None
        fitter.reorder(model, fitter.everywhere, END_KICKS, salt=3 + step)
        model = fitter.pruned(model)
        improves = fitter.objective(model) < fitter.objective(self.model) - IMPROVEMENT
        return model if improves else None
