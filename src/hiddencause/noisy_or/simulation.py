"""Random models for the studies and the tests, and experiments on them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from hiddencause.noisy_or.experiments import Experiments
from hiddencause.noisy_or.model import Graph, Intervention, NoisyOr, coins
from hiddencause.noisy_or.transforms import require_table_fits, state_values, switch_on

Design = Sequence[Intervention]


def single_interventions(variables: int) -> Design:
    """Passive observation, then each variable randomised alone."""
    return [(), *((variable,) for variable in range(variables))]


def knock_outs(variables: int) -> Design:
    """Passive controls, then each variable held at 0 alone."""
    return [(), *({variable: 0} for variable in range(variables))]


def random_graph(variables: int, density: float, random: np.random.Generator) -> Graph:
    shape = (variables, variables)
    linked = np.triu(random.random(shape) < density, k=1)
    strengths = random.uniform(0.2, 0.8, shape) * np.where(random.random(shape) < 0.25, -1, 1)
    position = random.permutation(variables)
    return Graph(np.argsort(position), (linked * strengths)[np.ix_(position, position)])


@dataclass(frozen=True, eq=False)
class HiddenCauses:
    """A model whose disturbances are leaks ORed with hidden causes, so it needs no 2ⁿ table."""

    graph: Graph
    leaks: np.ndarray
    #: How often each hidden cause is on.
    rates: np.ndarray
    #: `[hidden cause, variable]`: the chance that the cause, when on, disturbs the variable.
    reach: np.ndarray

    @classmethod
    def draw(cls, variables: int, random: np.random.Generator) -> Self:
        graph = random_graph(variables, min(0.6, 3 / (variables - 1)), random)
        reach = np.zeros((max(1, variables // 3), variables))
        for strengths in reach:
            children = random.permutation(variables)[:3]
            strengths[children] = random.uniform(0.5, 0.9, len(children))
        leaks, rates = random.uniform(0.05, 0.2, variables), random.uniform(0.1, 0.3, len(reach))
        return cls(graph, leaks, rates, reach)

    def tabulated(self) -> NoisyOr:
        require_table_fits(len(self.leaks), "The exact distribution", "Sample it instead.")
        table = switch_on(np.eye(1, 1 << len(self.leaks))[0], self.leaks)
        for rate, strengths in zip(self.rates, self.reach, strict=True):
            table = (1 - rate) * table + rate * switch_on(table, strengths)
        return NoisyOr(self.graph, table)

    def sample(
        self, rows: int, randomised: Intervention, random: np.random.Generator
    ) -> np.ndarray:
        disturbances = np.array([coins(leak, rows, random) for leak in self.leaks])
        for rate, strengths in zip(self.rates, self.reach, strict=True):
            is_on = coins(rate, rows, random)
            for child in np.flatnonzero(strengths):
                disturbances[child] |= is_on & coins(strengths[child], rows, random)
        return self.graph.respond(disturbances, randomised, random)


@dataclass(frozen=True, eq=False)
class InteractiveOr(NoisyOr):
    """Noisy-interactive-OR: q_j is blended with an arbitrary function of j's parents."""

    blended_silence: np.ndarray

    @classmethod
    def draw(
        cls, variables: int, confounding: float, interaction: float, random: np.random.Generator
    ) -> Self:
        """One seed gives the same underlying model whatever the confounding and interaction."""
        graph = random_graph(variables, 0.6, random)
        disturbances = _shared_uniform(random.uniform(0.1, 0.4, variables), confounding)
        silence, strengths = NoisyOr(graph, disturbances).silence(), graph.strengths()
        for position in range(variables):
            parents = np.flatnonzero(strengths[:, :, position].any(axis=0))
            if len(parents) >= 2:
                configuration = np.arange(1 << position) & (1 << parents).sum()
                own = silence[1 << position : 2 << position]
                own += interaction * (random.random(1 << position)[configuration] - own)
        return cls(graph, disturbances, silence)

    def silence(self) -> np.ndarray:
        return self.blended_silence

    def sample(
        self, rows: int, randomised: Intervention, random: np.random.Generator
    ) -> np.ndarray:
        table = self.distribution(randomised)
        return state_values(len(self.graph.order))[:, random.choice(len(table), rows, p=table)]


def _shared_uniform(rates: np.ndarray, confounding: float) -> np.ndarray:
    """P(E) for E_j = [U_j < rate_j], where with chance `confounding` all U_j are one number."""
    table = (1 - confounding) * switch_on(np.eye(1, 1 << len(rates))[0], rates)
    cuts = np.concatenate([[0], np.sort(rates), [1]])
    for low, high in zip(cuts, cuts[1:], strict=False):
        table[(1 << np.flatnonzero(rates > low)).sum()] += confounding * (high - low)
    return table


def run_experiments(
    model: NoisyOr | HiddenCauses,
    rows: int,
    random: np.random.Generator,
    design: Design | None = None,
) -> Experiments:
    """`rows` rows of each experiment; by default, of `single_interventions`."""
    size = len(model.graph.order)
    design = single_interventions(size) if design is None else design
    runs = ((chosen, model.sample(rows, chosen, random)) for chosen in design)
    return Experiments.from_values([f"X{number + 1}" for number in range(size)], runs)


def as_table(experiments: Experiments) -> pd.DataFrame:
    """Sampled experiments in the form that `fit` reads from a file."""
    names = np.array(experiments.variables)
    blocks = [
        pd.DataFrame(values.T.astype(np.int8), columns=names).assign(
            intervened="+".join(names[randomised])
        )
        for randomised, values, _, _ in experiments
    ]
    return pd.concat(blocks, ignore_index=True)
