"""A model's causes as a scientist would list them: children, loadings and values."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from hiddencause.cdhc.model.arcs import Arc
from hiddencause.cdhc.model.posterior import Model, build_model, cause_covariance
from hiddencause.cdhc.search.fitter import Fitter
from hiddencause.learners.factors import FEWEST_CHILDREN, SALIENT
from hiddencause.learners.regression import NOISE_FLOOR
from hiddencause.network import Confounder, Edge


class Causes:
    """Translates one model from standardised nodes to the table's names and units."""

    def __init__(
        self, fitter: Fitter, model: Model, columns: Sequence[str], categorical: Sequence[int] = ()
    ) -> None:
        m, self.first = len(model.order), model.data.visible
        self.fitter, self.model, self.units = fitter, model, fitter.units[:m]
        self.names = [columns[column] for column in fitter.design.columns[:m]]
        #: A categorical variable has no unit, and so its effects have no weights.
        self.unitless = np.isin(fitter.design.columns[:m], categorical)
        covariance, weights = cause_covariance(model), model.weights[:, self.first :]
        # Z and -Z are one model; report the one whose largest standardised loading is positive.
        largest = np.take_along_axis(weights, np.abs(weights).round(6).argmax(axis=0)[None], 0)[0]
        #: Each cause's standard deviation, with that sign.
        self.scales = np.where(largest < 0, -1, 1) * np.sqrt(covariance.diagonal())
        self.correlations = covariance / np.outer(self.scales, self.scales)
        self.loadings = weights * self.scales
        #: For each node, the variance that its observed parents leave.
        self.unexplained = ((weights @ covariance) * weights).sum(axis=1) + model.noise[:m]

    def children(self, hidden: int, whole: bool) -> np.ndarray:
        """A mask of the nodes that it drives, less those whose loadings are too small to matter.

        A loading that is not salient must hold its own beside the node's largest, and beside the
        cause's others. A cause that is faint everywhere thus keeps its children.
        """
        sizes = np.abs(self.loadings) / np.sqrt(self.unexplained)[:, None]
        own = sizes[:, hidden - self.first]
        least = np.maximum(sizes.max(axis=1) / 2, np.median(own[own > 0]) / 4)
        children = own >= np.minimum(SALIENT, least)
        return children if children.sum() >= FEWEST_CHILDREN and not whole else own > 0

    def confounder(
        self, hidden: int, intervals: np.ndarray | None = None, whole: bool = False
    ) -> Confounder:
        """`intervals` are those of the model's weights, [node, regressor, end].

        If `whole`, every loading makes a child.
        """
        index, children = hidden - self.first, self.children(hidden, whole)
        in_units = self.loadings[:, index] * self.units

        def by_name(nodes: np.ndarray) -> dict[str, float]:
            return {self.names[node]: float(in_units[node]) for node in np.flatnonzero(nodes)}

        ends = {}
        for node in np.flatnonzero(children) if intervals is not None else ():
            low, high = np.sort(intervals[node, hidden] * self.scales[index] * self.units[node])  # type: ignore[index]
            ends[self.names[node]] = float(low), float(high)
        shares = self.loadings[:, index] ** 2 / (self.unexplained + self.model.error)
        best = int(shares.round(6).argmax())
        return Confounder(
            tuple(by_name(children)),
            by_name(children),
            intervals=ends,
            minor_loadings=by_name((in_units != 0) & ~children),
            collapsed_onto=self.names[best] if shares[best] > 1 - 2 * NOISE_FLOOR else None,
            parents=self._parents(hidden),
        )

    def _parents(self, hidden: int) -> dict[str, float | None]:
        row = self.model.equations[hidden, : self.first] / self.scales[hidden - self.first]
        return {
            self.names[node]: None
            if self.unitless[node]
            else float(row[node] / self.units[node]) or None
            for node in np.unique(self.model.data.owner[np.flatnonzero(row)]).tolist()
        }

    def edges(self, arcs: list[Arc], all_decided: bool = False) -> tuple[Edge, ...]:
        return tuple(
            Edge(
                self.names[cause],
                self.names[effect],
                "---" if reversible and not all_decided else "-->",
                None
                if self.unitless[cause]
                else float(weight * self.units[effect] / self.units[cause]) or None,
            )
            for cause, effect, weight, reversible in arcs
        )

    def weights_of_value(self, hidden: int) -> np.ndarray:
        """E[Z | X] as weights on the columns of the design's values."""
        design, weights = self.fitter.design, np.empty(self.first)
        standardised = self._readings[hidden] / self.scales[hidden - self.first]
        weights[design.columns] = standardised / design.moments.deviations
        return weights

    @cached_property
    def _readings(self) -> np.ndarray:
        """Posterior means are linear in the columns, so unit vectors give their weights."""
        unit = np.eye(self.first)
        observed = self.fitter.observed._replace(vectors=unit, gram=unit)
        return build_model(observed, self.model.parameters).data.vectors
