"""The noisy-OR model of Hyttinen, Eberhardt and Hoyer (UAI 2011).

X_j is 1 when its disturbance E_j is 1 or a link into it fires. A link is active when its source
is 1 (positive strength) or 0 (negative), and an active link fires with probability |b|. The
joint distribution of the disturbances is arbitrary and carries all the hidden confounding.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np

from hiddencause.noisy_or.transforms import forward, reorder, silence_table

#: Likelihood estimates stop here, so that no row is impossible.
MAX_STRENGTH = 1 - 1e-6

#: Variables that are set: each by a fair coin or, in a mapping, to the value that it gives.
Intervention = Iterable[int] | Mapping[int, int]


@dataclass(frozen=True, eq=False)
class Graph:
    """Links among numbered variables."""

    #: The variables, causes first.
    order: np.ndarray
    #: Signed strength b of each `[source, target]`; 0 where there is no link.
    links: np.ndarray

    def strengths(self) -> np.ndarray:
        """`[value, source, target]` by position: the strength that is active at that value."""
        links = self.links[np.ix_(self.order, self.order)]
        return np.stack([np.maximum(-links, 0), np.maximum(links, 0)])

    def by_variable(self, by_position: np.ndarray) -> np.ndarray:
        """Renumber a square matrix from positions in the order to variables."""
        position = np.argsort(self.order)
        return by_position[np.ix_(position, position)]

    def ancestors(self) -> np.ndarray:
        """`[j, i]`: whether a chain of links leads from i to j."""
        ancestors = self.links.T != 0
        for target in self.order:
            ancestors[target] |= ancestors[ancestors[target]].any(axis=0)
        return ancestors

    def among(self, kept: np.ndarray) -> "Graph":
        """The links among the variables listed in `kept`, renumbered in that sequence."""
        return Graph(np.argsort(np.argsort(self.order)[kept]), self.links[np.ix_(kept, kept)])

    def respond(
        self, disturbances: np.ndarray, randomised: Intervention, random: np.random.Generator
    ) -> np.ndarray:
        """Draw the variables from drawn disturbances; both are `[variable, row]`."""
        held = randomised if isinstance(randomised, Mapping) else {}
        values, rows, randomised = disturbances.copy(), disturbances.shape[1], set(randomised)
        for target in self.order:
            if target in randomised:
                values[target] = held[target] if target in held else coins(0.5, rows, random)
                continue
            for source in np.flatnonzero(self.links[:, target]):
                link = self.links[source, target]
                values[target] |= (values[source] == (link > 0)) & coins(abs(link), rows, random)
        return values


@dataclass(frozen=True, eq=False)
class NoisyOr:
    """A whole model. Bit v of an index into any of its tables is variable v."""

    graph: Graph
    #: P(E)
    disturbances: np.ndarray

    @classmethod
    def from_positions(cls, graph: Graph, disturbances: np.ndarray) -> Self:
        return cls(graph, reorder(disturbances, np.argsort(graph.order)))

    def silence(self) -> np.ndarray:
        return silence_table(self.graph.strengths())

    def distribution(self, randomised: Intervention = ()) -> np.ndarray:
        """The exact P(X) under an intervention."""
        order = self.graph.order
        is_randomised = np.isin(order, list(randomised))
        table = forward(reorder(self.disturbances, order), self.silence(), is_randomised)
        table = reorder(table, np.argsort(order))
        for variable, value in randomised.items() if isinstance(randomised, Mapping) else ():
            table *= 2 * (np.arange(len(table)) >> variable & 1 == value)
        return table

    def sample(
        self, rows: int, randomised: Intervention, random: np.random.Generator
    ) -> np.ndarray:
        """`[variable, row]`, drawn from the structural equations."""
        states = random.choice(len(self.disturbances), size=rows, p=self.disturbances)
        disturbances = (states >> np.arange(len(self.graph.order))[:, None]) & 1 == 1
        return self.graph.respond(disturbances, randomised, random)


def coins(chance: float, rows: int, random: np.random.Generator) -> np.ndarray:
    return random.random(rows, dtype=np.float32) < np.float32(chance)
