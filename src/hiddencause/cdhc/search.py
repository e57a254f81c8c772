"""Algorithm 1: add the confounder that shortens the code most, until none does."""

import numpy as np

from hiddencause.cdhc.fitter import Fitter, kicks_for, with_other_parents
from hiddencause.cdhc.model import Model, confounders_of, copy_of
from hiddencause.cdhc.refit import FORCING, SWAPPING, neighbourhood
from hiddencause.cdhc.screening import IMPROVEMENT, Screen, shrunk, sprout
from hiddencause.cdhc.seeds import Seed
from hiddencause.cdhc.waves import Wave, waves
from hiddencause.learners.order_search import least_predictable_first

#: No better order has been seen to make up for this many nats.
DECISIVE = 60.0
_REHEARSAL_ROWS = 1000.0
#: The base graph is searched again, up to this often, while that saves this many nats.
_MOST_ATTEMPTS, _STILL_FALLING = 10, 10.0


class Search:
    def __init__(self, fitter: Fitter) -> None:
        self.fitter, self.screen = fitter, Screen(fitter)
        self.model = self._base_model()
        #: The length of the shortest model without confounders.
        self.base_length = fitter.length(self.model)

    def run(self) -> Model:
        fitter = self.fitter
        if fitter.observed.rows > 4 * _REHEARSAL_ROWS and not fitter.variant.learner:
            self.model = self._if_better(self._rehearsed()) or self.model
        # Every step shortens the code, so this limit only bounds the time on tangled tables.
        for step in range(20 + len(self.model.order) // 2):
            tries = (self._grown(wave, step) for wave in waves(fitter, self.model))
            better = next(filter(None, tries), None) or self._settled(step)
            if better is None:
                break
            changed = with_other_parents(better.weights, self.model.weights)
            model = fitter.renewed(better)
            fitter.polish(model, neighbourhood(model, changed), FORCING, 4)
            self.model = fitter.pruned(model)
            self._note_base(self.model)
        return self.model

    def _base_model(self) -> Model:
        fitter, model = self.fitter, self.fitter.empty_model()
        if fitter.variant.learner:
            fitter.relearn(model, fitter.variant.learner)
        else:
            model.order[:] = least_predictable_first(fitter.observed)
            # Again and again, because the prices of edges follow from the graph.
            for attempt in range(_MOST_ATTEMPTS):
                model = fitter.renewed(model)
                before, kicks = fitter.length(model), len(model.order) if attempt else 0
                fitter.reorder(model, fitter.everywhere, kicks, salt=-1 - attempt)
                if attempt and fitter.length(model) > before - _STILL_FALLING:
                    break
        return fitter.renewed(model)

    def _rehearsed(self) -> Model:
        """The answer for a shorter table with the same moments, refitted.

        With very many rows, the slightest misfit earns an edge, and these edges trap the search.
        """
        fitter = self.fitter
        model = fitter.renewed(Search(fitter.with_rows(_REHEARSAL_ROWS)).run())
        fitter.polish(model, fitter.everywhere, SWAPPING, 30)
        fitter.reorder(model, fitter.everywhere, kicks_for(model, fitter.everywhere))
        return fitter.renewed(fitter.pruned(model))

    def _note_base(self, model: Model) -> None:
        if not confounders_of(model):
            self.base_length = min(self.base_length, self.fitter.length(model))

    def _grown(self, wave: Wave, step: int) -> Model | None:
        """A shorter model with one confounder added or regrown, or else its shorter rival."""
        fitter, current = self.fitter, self.fitter.objective(self.model)
        finalists = self.screen.finalists(self.model, wave.seeds, wave.worst)[: wave.finalists]
        # Two at a time, for two threads, stopping at the first pair that improves the model.
        for start in range(0, len(finalists), 2):
            pair, relearned = finalists[start : start + 2], []
            models = fitter.map(lambda seed: self._relearned(seed, step), pair)
            for seed, model in zip(pair, models, strict=True):
                relearned.append((fitter.objective(model) - current, seed, model))
            for loss, seed, model in sorted(relearned, key=lambda each: round(each[0], 2)):
                if loss < -IMPROVEMENT and (better := self._against_rival(model, loss)):
                    return better
                self.screen.reject(self.model, seed, model.weights[:, -1], loss)
        return None

    def _relearned(self, seed: Seed, step: int) -> Model:
        fitter = self.fitter
        if seed.rows is None and not fitter.variant.more_seeds:
            seed = shrunk(fitter, self.model, seed)
        model = sprout(fitter, self.model, seed)
        if fitter.variant.learner:
            relearned = copy_of(model)
            fitter.relearn(relearned, fitter.variant.learner)
            fitter.polish(model, fitter.everywhere, FORCING)
            return min(fitter.pruned(relearned), fitter.pruned(model), key=fitter.objective)
        focus = neighbourhood(model, (model.weights[:, -1] != 0) | seed.members)
        fitter.reorder(model, focus, kicks_for(model, focus) // 2, salt=step)
        return fitter.pruned(model)

    def _against_rival(self, model: Model, loss: float) -> Model | None:
        """`model` if its new confounder beats the fair rival; else that, if it is progress."""
        fitter, newest = self.fitter, len(model.position) - 1
        if loss < -DECISIVE or not fitter.variant.fair_rival or not np.any(model.weights[:, -1]):
            return model
        rival = fitter.pruned(fitter.without(model, newest))
        self._note_base(rival)
        return (
            model if fitter.objective(model) < fitter.objective(rival) else self._if_better(rival)
        )

    def _settled(self, step: int) -> Model | None:
        """A shorter model with the same confounders, found by searching all orders again."""
        fitter, model = self.fitter, copy_of(self.model)
        if fitter.variant.learner or not confounders_of(model):
            return None
        fitter.reorder(
            model, fitter.everywhere, kicks_for(model, fitter.everywhere) // 2, salt=step
        )
        return self._if_better(fitter.pruned(model))

    def _if_better(self, model: Model) -> Model | None:
        saved = self.fitter.objective(self.model) - self.fitter.objective(model)
        return model if saved > IMPROVEMENT else None
