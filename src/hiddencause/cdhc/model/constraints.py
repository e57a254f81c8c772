"""What is known of the graph beforehand, as prices that no saving can outweigh."""

from dataclasses import dataclass
from functools import cached_property
from graphlib import TopologicalSorter
from typing import Self

import numpy as np

from hiddencause.cdhc.model.arcs import Arc
from hiddencause.cdhc.model.posterior import FORBIDDEN, Model, observed_dag

REQUIRED = -1e7


@dataclass(frozen=True)
class Constraints:
    #: Masks [effect, cause] over the nodes.
    forbidden: np.ndarray
    required: np.ndarray
    #: Nodes that nothing causes, and that may cause a hidden cause. Edges among them only hold
    #: their association, and are not reported.
    exogenous: np.ndarray
    #: A mask [node, cause] of the loadings, if the user has fixed them.
    loadings: np.ndarray | None = None

    @classmethod
    def of(cls, forbidden: np.ndarray, required: np.ndarray, exogenous: np.ndarray) -> Self:
        return cls(np.where(exogenous[:, None], ~exogenous, forbidden), required, exogenous)

    def __bool__(self) -> bool:
        return self._binds

    @cached_property
    def _binds(self) -> bool:
        return bool(self.forbidden.any() or self.required.any() or self.loadings is not None)

    def impose(self, model: Model, prices: np.ndarray) -> None:
        m, first = len(model.order), model.data.visible
        owners = model.data.owner[:first]
        prices[:m, :first][self.forbidden[:, owners]] = FORBIDDEN
        prices[:m, :m][self.required] = REQUIRED
        prices[:m, first:][self.exogenous] = FORBIDDEN
        prices[first:, :first][:, ~self.exogenous[owners]] = FORBIDDEN
        if self.loadings is not None:
            last = first + self.loadings.shape[1]
            prices[:m, first:] = FORBIDDEN
            prices[:m, first:last][self.loadings] = REQUIRED
            prices[first:last, first:last][np.tri(last - first, k=-1, dtype=bool)] = REQUIRED

    def allow(self, model: Model) -> bool:
        """Moves may pass through graphs that break the constraints, but must not end there."""
        dag = observed_dag(model).T
        confounded = model.weights[self.exogenous, model.data.visible :].any()
        return not (confounded or (dag & self.forbidden).any() or (self.required & ~dag).any())

    def ordered(self, order: np.ndarray) -> np.ndarray:
        """`order`, changed so that it has the required edges and most of the allowed ones."""
        if not self:
            return order
        lateness = self.forbidden.sum(axis=0) - self.forbidden.sum(axis=1)
        order = order[np.argsort(lateness[order], kind="stable")]
        ancestors, parents = (
            self.required.copy(),
            [np.flatnonzero(row).tolist() for row in self.required],
        )
        for node in TopologicalSorter(dict(enumerate(parents))).static_order():
            ancestors[node] |= ancestors[self.required[node]].any(axis=0)
        # A node waits for the last of its ancestors, and has more of these than any of them has.
        place = np.argsort(order)
        return np.lexsort(
            (place, ancestors.sum(axis=1), np.maximum(place, (ancestors * place).max(axis=1)))
        )

    def oriented(self, arcs: list[Arc]) -> list[Arc]:
        """`arcs` with the directions that the constraints decide, and those that follow."""
        if not self:
            return arcs
        arcs = [arc for arc in arcs if not self.exogenous[arc.effect]]
        edges, decided = np.zeros((2, *self.required.shape), bool)
        for cause, effect, _, reversible in arcs:
            edges[cause, effect], decided[cause, effect] = True, not reversible
        decided |= edges & (self.forbidden | self.required.T)
        apart = ~(edges | edges.T | np.eye(len(edges), dtype=bool))
        # Meek's first two rules: the other direction would make a new collider, or a cycle.
        while (more := edges & ~decided & (decided.T @ apart | decided @ decided)).any():
            decided |= more
        return [arc._replace(reversible=not decided[arc.cause, arc.effect]) for arc in arcs]
