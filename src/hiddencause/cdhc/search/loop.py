"""Algorithm 1: add the confounder that shortens the code most, until none does."""

import numpy as np

from hiddencause.cdhc.model.posterior import Model, confounders_of, copy_of
from hiddencause.cdhc.model.refit import FORCING, SWAPPING, neighbourhood
from hiddencause.cdhc.search.candidates import Candidate
from hiddencause.cdhc.search.fitter import (
    DECISIVE,
    IMPROVEMENT,
    Fitter,
    kicks_for,
    with_other_parents,
)
from hiddencause.cdhc.search.moves import route_through_cause
from hiddencause.cdhc.search.screening import Screen, shrunk, with_cause
from hiddencause.cdhc.search.waves import Wave, waves


class Search:
    def __init__(self, fitter: Fitter, start: Model) -> None:
        self.fitter, self.screen, self.model = fitter, Screen(fitter), start

    @property
    def misses(self) -> list[tuple[float, Model]]:
        """Models whose last cause lost narrowly, each after the nats by which it did."""
        return list(self.screen.misses.values())

    def run(self) -> Model:
        fitter = self.fitter
        # Every step shortens the code, so this limit only bounds the time on tangled tables.
        for step in range(20 + len(self.model.order) // 2):
            fitter.progress.stage = f"seeking causes, {len(confounders_of(self.model))} so far"
            tries = (self._grown(wave, step) for wave in waves(fitter, self.model))
            better = self._mediated() or next(filter(None, tries), None) or self._settled(step)
            if better is None:
                break
            changed = with_other_parents(better.weights, self.model.weights)
            model = fitter.renewed(better)
            fitter.polish(model, neighbourhood(model, changed), FORCING, 4)
            self.model = fitter.pruned(model)
        return self.model

    def _grown(self, wave: Wave, step: int) -> Model | None:
        """A shorter model with one confounder added or regrown, or else its shorter rival."""
        fitter, current = self.fitter, self.fitter.length(self.model)
        finalists = self.screen.finalists(self.model, wave.candidates, wave.worst)[: wave.finalists]
        for candidate in finalists:
            model = self._relearned(candidate, step)
            loss = fitter.length(model) - current
            if loss < -IMPROVEMENT and (better := self._against_rival(model, loss)):
                return better
            self.screen.reject(self.model, candidate, model, loss)
        return None

    def _relearned(self, candidate: Candidate, step: int) -> Model:
        fitter = self.fitter
        if (
            candidate.rows is None
            and candidate.splits is None
            and not fitter.variant.more_candidates
        ):
            candidate = shrunk(fitter, self.model, candidate)
        model = with_cause(fitter, self.model, candidate)
        if fitter.variant.learner:
            relearned = copy_of(model)
            fitter.relearn(relearned, fitter.variant.learner)
            fitter.polish(model, fitter.everywhere, FORCING)
            return min(fitter.pruned(relearned), fitter.pruned(model), key=fitter.length)
        focus = neighbourhood(model, (model.weights[:, -1] != 0) | candidate.members)
        model = fitter.repriced(model)
        fitter.reorder(model, focus, kicks_for(model, focus) // 2, salt=step)
        return fitter.repriced(fitter.pruned(model))

    def _against_rival(self, model: Model, loss: float) -> Model | None:
        """`model` if its new confounder beats the fair rival; else that, if it is progress."""
        fitter, newest = self.fitter, len(model.position) - 1
        if loss < -DECISIVE or not fitter.variant.fair_rival or not model.weights[:, -1].any():
            return model
        rival = fitter.pruned(fitter.without(model, newest))
        return model if fitter.length(model) < fitter.length(rival) else self._if_better(rival)

    def _mediated(self) -> Model | None:
        """A shorter model in which an exogenous node acts on a cause in place of its children."""
        fitter, first = self.fitter, self.model.data.visible
        owners = self.model.data.owner[:first]
        for hidden, children in confounders_of(self.model).items():
            for node in np.flatnonzero(fitter.constraints.exogenous):
                columns = np.flatnonzero(owners == node)
                if self.model.weights[np.ix_(children, columns)].any():
                    model = copy_of(self.model)
                    route_through_cause(model, columns, hidden)
                    fitter.polish(model, neighbourhood(model, children), SWAPPING)
                    if better := self._if_better(fitter.repriced(fitter.pruned(model))):
                        return better
        return None

    def _settled(self, step: int) -> Model | None:
        """A shorter model with the same confounders, found by searching all orders again."""
        fitter, model = self.fitter, copy_of(self.model)
        if fitter.variant.learner or not confounders_of(model):
            return None
        fitter.reorder(
            model, fitter.everywhere, kicks_for(model, fitter.everywhere) // 2, salt=step
        )
        return self._if_better(fitter.repriced(fitter.pruned(model)))

    def _if_better(self, model: Model) -> Model | None:
        saved = self.fitter.length(self.model) - self.fitter.length(model)
        return model if saved > IMPROVEMENT else None
