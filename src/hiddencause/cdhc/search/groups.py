"""Groups of nodes that shed edges once their noises may be correlated, grown by beam search."""

from typing import NamedTuple

import numpy as np

from hiddencause.cdhc.model.posterior import (
    Model,
    expected_regressors,
    observed_dag,
    posterior_deviations,
)
from hiddencause.cdhc.search.joint_fit import join

#: How many of the best groups of 2, 3, … members are offered one more, and how many each.
_BEAM, _OFFERS = (8, 4, 3, 2, 2, 1, 1), 12
#: How many groups of each size are worth a trial.
_KEPT = 2
#: Nats for each correlation beyond one a member. One confounder needs none, and they fit noise.
_CORRELATION = 1.5
#: Growth ends when a further member costs this many nats.
_SETBACK = 5.0
#: These bound the time on tangled tables: a joint fit is cubic in its edges.
_MOST_PAIRS, _MOST_MEMBERS, _MOST_EDGES = 400, 14, 150


class Grown(NamedTuple):
    #: The members' code length, less what it is in the model.
    loss: float
    members: np.ndarray
    weights: np.ndarray


class Growth:
    def __init__(self, model: Model) -> None:
        self.model, self.dag = model, observed_dag(model)
        # The confounders found so far serve as regressors, with their posterior variance.
        data = expected_regressors(model)
        self.data = data._replace(vectors=np.hstack([data.vectors, posterior_deviations(model)]))
        residuals = self.data.vectors[: len(self.dag)] - model.weights @ self.data.vectors
        self.lengths = 0.5 * data.rows * np.log(np.square(residuals).sum(axis=1))
        self.lengths += ((model.weights != 0) * data.prices[: len(self.dag)]).sum(axis=1)
        self.loading_prices = data.prices[:, -1]
        arcs = self.dag.astype(np.float32)
        self.shared_parents = (arcs.T @ arcs).astype(int) * (self.dag | self.dag.T)

    def groups(self) -> list[Grown]:
        """The best groups of each size, grown from edges whose ends share a parent."""
        pairs = np.argwhere(self.dag & (self.shared_parents > 0))
        pairs = pairs[np.argsort(-self.shared_parents[*pairs.T], kind="stable")[:_MOST_PAIRS]]
        offers = [(Grown(0.0, pair[:1], self.model.weights[pair[:1]]), pair[1]) for pair in pairs]
        # An edge that merely turns into a correlation saves nothing.
        level = [pair for pair in self._joined(offers) if pair.loss < -0.5]
        found: list[Grown] = []
        for width in _BEAM:
            distinct = {
                frozenset([*group.members, node]): (group, node)
                for group in reversed(level[:width])
                for node in self._most_tied(group.members, fewest=1)
            }
            larger = self._joined(list(distinct.values()))
            if not larger or larger[0].loss > level[0].loss + _SETBACK:
                break
            level = larger
            found += level[:_KEPT]
        return found

    def extended(self, hidden: int) -> list[Grown]:
        """A confounder's children as a group, with each of the best further members."""
        members = np.flatnonzero(self.model.weights[:, hidden])
        group = Grown(0.0, members, self.model.weights[members])
        group.weights[:, hidden] = 0
        return self._joined([(group, node) for node in self._most_tied(members, fewest=2)])[:_KEPT]

    def _most_tied(self, members: np.ndarray, fewest: int) -> list[int]:
        edges = (self.dag[members] | self.dag.T[members]).sum(axis=0)
        edges[members] = 0
        ties = 10 * edges + self.shared_parents[members].sum(axis=0)
        nodes = np.flatnonzero(edges >= fewest)
        return nodes[np.argsort(-ties[nodes], kind="stable")[:_OFFERS]].tolist()

    def _joined(self, offers: list[tuple[Grown, int]]) -> list[Grown]:
        groups = [self._join(*offer) for offer in offers]
        return sorted(filter(None, groups), key=lambda group: round(group.loss, 1))

    def _join(self, group: Grown, node: int) -> Grown | None:
        members = np.concatenate((group.members, [node]))
        weights = np.concatenate((group.weights, self.model.weights[node : node + 1]))
        if len(members) > _MOST_MEMBERS or np.count_nonzero(weights) > _MOST_EDGES:
            return None
        length = join(self.data, self.model.position, members, weights)
        correlations = len(members) * (len(members) - 1) // 2
        loadings = min(correlations, len(members))
        length += (
            loadings * self.loading_prices[members].sum() / len(members)
            + (correlations - loadings) * _CORRELATION
        )
        loss = float(length - self.lengths[members].sum())
        return Grown(loss, members, weights) if loss < np.inf else None
