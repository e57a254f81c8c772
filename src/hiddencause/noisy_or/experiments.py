"""Binary data from several experiments, with what was known beforehand."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from hiddencause.knowledge import Knowledge
from hiddencause.noisy_or.comparisons import Comparisons
from hiddencause.noisy_or.runs import PackedRuns, Run
from hiddencause.noisy_or.transforms import state_values

NOBODY = np.empty(0, dtype=np.intp)


class Constraints(NamedTuple):
    """Prior knowledge about numbered variables."""

    #: Flags of those with no link into them, and a disturbance independent of the others'.
    exogenous: np.ndarray
    #: Flags of those that no experiment should be asked to set.
    unsettable: np.ndarray
    #: `[source, target]`
    allowed: np.ndarray
    required: np.ndarray

    @classmethod
    def of(cls, knowledge: Knowledge, names: Sequence[str]) -> Self:
        knowledge = knowledge.resolved(names)
        return cls(
            np.array([name in knowledge.exogenous for name in names]),
            np.array([name in knowledge.exogenous + knowledge.outcomes for name in names]),
            ~knowledge.forbidden(names) & ~np.eye(len(names), dtype=bool),
            knowledge.required(names),
        )

    def among(self, kept: np.ndarray) -> Self:
        return type(self)(*(flags[np.ix_(*[kept] * flags.ndim)] for flags in self))


@dataclass(frozen=True, eq=False)
class Experiments:
    """Passive observation counts as the experiment that sets nothing."""

    variables: tuple[str, ...]
    runs: PackedRuns
    constraints: Constraints

    @classmethod
    def from_runs(cls, variables: Sequence[str], runs: Iterable[Run]) -> Self:
        return cls(tuple(variables), PackedRuns.of(runs), Constraints.of(Knowledge(), variables))

    @classmethod
    def from_values(
        cls, variables: Sequence[str], runs: Iterable[tuple[Iterable[int], np.ndarray]]
    ) -> Self:
        """From the set variables and the `[variable, row]` values of each experiment."""
        complete = (Run.complete(flagged(chosen, len(values)), values) for chosen, values in runs)
        return cls.from_runs(variables, complete)

    @classmethod
    def from_counts(
        cls, variables: Sequence[str], counts: Mapping[tuple[int, ...], np.ndarray]
    ) -> Self:
        """From a table of state counts for each set of variables. Counts may be fractional."""
        states = state_values(len(variables))
        runs = (
            Run.complete(flagged(chosen, len(states)), states)._replace(weights=weights)
            for chosen, weights in counts.items()
        )
        return cls.from_runs(variables, runs)

    def knowing(self, knowledge: Knowledge) -> Self:
        return replace(self, constraints=Constraints.of(knowledge, self.variables))

    def without_links_from(self, flags: np.ndarray) -> Self:
        """What the flagged variables cause is left to the disturbances."""
        _, _, allowed, required = self.constraints
        acting = ~flags[:, None]
        constraints = self.constraints._replace(
            allowed=allowed & acting, required=required & acting
        )
        return replace(self, constraints=constraints)

    def among(self, kept: np.ndarray) -> Self:
        """The same rows with only the listed variables."""
        names = tuple(self.variables[variable] for variable in kept)
        return type(self)(names, self.runs.among(kept), self.constraints.among(kept))

    @property
    def randomised(self) -> np.ndarray:
        """`[experiment, variable]`: whether it was set, by a coin or to one value."""
        return self.runs.randomised

    @property
    def rows(self) -> float:
        return float(self.runs.weights.sum() if self.runs.weights.size else self.runs.sizes.sum())

    @property
    def has_passive_rows(self) -> bool:
        return not self.randomised.any(axis=1).all()

    def __iter__(self) -> Iterator[Run]:
        return iter(self.runs)

    @cached_property
    def comparisons(self) -> Comparisons:
        return Comparisons(self.runs, self.constraints.exogenous)

    def tally(
        self, source: int, target: int, blockers: np.ndarray = NOBODY, split: int = -1
    ) -> np.ndarray:
        """`PackedRuns.count` where the source was set to both values."""
        found = self.comparisons
        return found.runs.count(found.arms[source], source, target, blockers, split)

    def tally_controls(self, source: int, target: int, blockers: np.ndarray) -> np.ndarray:
        """`PackedRuns.count` where the source was held (arms 0 and 1) or left alone (2 and 3)."""
        found, pairs = self.comparisons, self.comparisons.controls[source]
        if len(pairs) > 1 and len(blockers):
            # These strata are summed before any ratio is taken, so they must block the same paths.
            pairs = pairs[~found.runs.randomised[pairs[:, 0], target]]
            is_set = found.runs.randomised[np.ix_(pairs[:, 0], blockers)]
            pairs = pairs[(is_set == is_set[np.argsort(is_set.sum(axis=1))[:1]]).all(axis=1)]
        return found.runs.count(pairs, source, target, blockers, apart=True)


def flagged(chosen: Iterable[int], variables: int) -> np.ndarray:
    return np.isin(np.arange(variables), list(chosen))
