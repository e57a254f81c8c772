"""A network's graph, fitted to a sample: each number with its standard error."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from statistics import NormalDist
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.sparse.csgraph import connected_components

from hiddencause.errors import InputError
from hiddencause.inference.likelihood import PathModel, Paths, Uncertainty, maximise
from hiddencause.inference.sample import Sample
from hiddencause.network import Confounder, Edge, Network

_NORMAL_QUANTILE = NormalDist().inv_cdf(0.975)
#: In standard deviations of the target per those of the source. Beyond it, nothing is known.
_LARGEST_ERROR = 30.0


class Estimate(NamedTuple):
    """A slope in the table's units, with the ends of its 95% interval."""

    value: float = np.nan
    standardised: float = np.nan
    standard_error: float = np.nan
    low: float = np.nan
    high: float = np.nan


class Refit:
    """Nodes are the sample's columns and then the normal causes; a grouping is among the former.

    An edge without a direction is fitted from its source to its target.
    """

    def __init__(self, network: Network, causes: Sequence[str], sample: Sample) -> None:
        """`causes` are the names of the network's confounders."""
        self.network, self.sample = network, sample
        self.causes = dict(zip(causes, network.confounders, strict=True))
        self.hidden = [name for name, each in self.causes.items() if each.kind == "normal"]
        self.columns = len(sample.columns)
        self._moments = sample.moments.standardised().triangular()
        self.units = np.r_[sample.moments.deviations, np.ones(len(self.hidden))]
        #: The edges that bend. Their weights are those of the nearest straight line.
        self.curved = self._curved_edges()
        self.model = self._fitted()

    def nodes(self, name: str) -> list[int]:
        if name in self.hidden:
            return [self.columns + self.hidden.index(name)]
        return self.sample.places(name)

    def is_amount(self, name: str) -> bool:
        """Whether it has a single slope, which categories and groupings have not."""
        return name in self.hidden or self.sample.columns[self.nodes(name)[0]].part == "value"

    @cached_property
    def arrows(self) -> list[Edge]:
        """Every edge of the model, those of hidden causes included."""
        names, arrows = list(self.causes), list(self.network.edges)
        for name, cause in self.causes.items():
            loadings = dict.fromkeys(cause.children) | cause.loadings | cause.minor_loadings
            arrows += [Edge(name, child, weight=each) for child, each in loadings.items()]
            arrows += [Edge(parent, name, weight=each) for parent, each in cause.parents.items()]
        arrows += [
            Edge(names[link.source], names[link.target], link.kind, link.weight)
            for link in self.network.cause_links
        ]
        return arrows

    @cached_property
    def uncertainty(self) -> Uncertainty:
        return Uncertainty(self.model)

    @cached_property
    def widening(self) -> float:
        """How much wider an interval is because the model holds only roughly."""
        rows = self.sample.moments.rows
        return float(np.sqrt(max(1.0, rows / (self.network.effective_rows or rows))))

    def slope(self, source: str, target: str) -> Estimate:
        """Of one of the `arrows`."""
        if not (self.is_amount(source) and self.is_amount(target)):
            return Estimate()
        (cause,), (effect,) = self.nodes(source), self.nodes(target)
        if not self.model.paths.arcs[effect, cause]:
            return Estimate()
        at, weight = self._parameters[effect, cause], self.model.weights[effect, cause]
        # The unit of a hidden cause is its standard deviation, which is itself estimated.
        scales = np.zeros(len(self.hidden))
        for node, sign in ((cause, 1), (effect, -1)):
            if node >= self.columns:
                scales[node - self.columns] = sign * weight
        with_parameters, among_scales = self._scale_covariances
        variance = self.uncertainty.variances[at] + 2 * scales @ with_parameters[:, at]
        return self.estimate(weight, variance + scales @ among_scales @ scales, cause, effect)

    def estimate(self, slope: float, variance: float, cause: int, effect: int) -> Estimate:
        """From a slope between two nodes of the model, and its sampling variance."""
        unit, deviations = self.units[effect] / self.units[cause], self._deviations
        value, error = float(slope * unit), float(np.sqrt(max(variance, 0.0)))
        error = float(error * unit) if error < _LARGEST_ERROR else np.nan
        reach = _NORMAL_QUANTILE * self.widening * error
        standardised = float(slope * deviations[cause] / deviations[effect])
        return Estimate(value, standardised, error, value - reach, value + reach)

    @cached_property
    def scale_gradients(self) -> np.ndarray:
        """[normal cause, parameter]: of the logarithm of the cause's standard deviation."""
        axes = np.eye(len(self.units))[self.columns :]
        gradients = [self.model.gradient(axis, axis) / 2 for axis in axes]
        return np.reshape(gradients, (len(axes), len(self.model.paths.equations)))

    @cached_property
    def explained_variance(self) -> pd.Series:
        """The share of each column's variance that its causes, seen and hidden, account for."""
        model, names = self.model, self.network.variables
        shares = 1 - model.noise / self._deviations**2
        shares[: self.columns] -= model.paths.error / self._deviations[: self.columns] ** 2
        shares[~model.paths.arcs.any(axis=1)] = 0
        return pd.Series([shares[self.nodes(name)[0]] for name in names], names, float)

    @cached_property
    def deviations(self) -> dict[str, float]:
        """Of each variable as recorded, according to the model."""
        sizes, names = self._deviations * self.units, self.network.variables
        return {name: float(sizes[self.nodes(name)[0]]) for name in names if self.is_amount(name)}

    @cached_property
    def with_numbers(self) -> Network:
        """The network with the weights, loadings and correlations of this fit."""
        names = list(self.causes)

        def weight(source: str, target: str) -> float | None:
            value = self.slope(source, target).value
            return None if np.isnan(value) else value

        def refitted(name: str, cause: Confounder) -> Confounder:
            if cause.kind != "normal":
                return cause
            return replace(
                cause,
                loadings={each: self.slope(name, each).value for each in cause.children},
                minor_loadings={
                    each: self.slope(name, each).value for each in cause.minor_loadings
                },
                parents={parent: weight(parent, name) for parent in cause.parents},
            )

        correlations = np.array(self.network.cause_correlations)
        if correlations.size:
            normal = [names.index(name) for name in self.hidden]
            among = self.model.covariance[self.columns :, self.columns :].round(12)
            correlations[np.ix_(normal, normal)] = among
        return replace(
            self.network,
            edges=tuple(replace(e, weight=weight(e.source, e.target)) for e in self.network.edges),
            confounders=tuple(map(refitted, names, self.network.confounders)),
            cause_links=tuple(
                replace(link, weight=weight(names[link.source], names[link.target]))
                for link in self.network.cause_links
            ),
            cause_correlations=tuple(map(tuple, correlations.tolist())),
        )

    def _fitted(self) -> PathModel:
        size = len(self.units)
        arcs, guess = np.zeros((size, size), bool), np.full((size, size), np.nan)
        for edge in self.arrows:
            causes, effects = self.nodes(edge.source), self.nodes(edge.target)
            if (edge.source, edge.target) in self.curved:
                arcs[np.ix_(effects, self.sample.places(edge.source, curves=True))] = True
            arcs[np.ix_(effects, causes)] = True
            if edge.weight is not None and self.is_amount(edge.source):
                guess[effects, causes] = edge.weight * self.units[causes] / self.units[effects]
        if self.network.cause_correlations and not self.network.cause_links:
            # Freely correlated causes are the same model as causes that are all linked.
            arcs[self.columns :, self.columns :] = np.tri(len(self.hidden), k=-1, dtype=bool)

        given = np.array(
            [e.part != "value" or e.variable in self.sample.exogenous for e in self.sample.columns]
        )
        arcs[: self.columns][given] = False
        if connected_components(arcs, connection="strong")[0] < size:
            raise InputError("the edges form a cycle")

        # Where a column acts on nothing, its error cannot be told from its noise.
        error = np.zeros(self.columns)
        acting = {edge.source for edge in self.arrows}
        acting |= {edge.target for edge in self.arrows if edge.kind == "---"}
        for name in acting.intersection(self.network.measurement_error):
            error[self.nodes(name)] = self.network.measurement_error[name]
        return maximise(Paths(self._moments, arcs, given, np.where(given, 0, error)), guess)

    def _curved_edges(self) -> set[tuple[str, str]]:
        """Those whose source has curves that earn their place in the target's regression."""
        root, rows, parents = self._moments.root, self._moments.rows, {}  # type: ignore[var-annotated]
        for edge in self.network.edges:
            parents.setdefault(edge.target, []).append(edge.source)

        def unexplained(target: str, straight: str | None) -> float:
            places = [at for name in parents[target] for at in self.nodes(name)]
            for name in set(parents[target]) - {straight}:
                places += self.sample.places(name, curves=True)
            column = root[:, self.nodes(target)[0]]
            slopes = np.linalg.lstsq(root[:, places], column)[0]
            return float(((column - root[:, places] @ slopes) ** 2).sum())

        return {
            (source, target)
            for target, sources in parents.items()
            for source in sources
            if (curves := self.sample.places(source, curves=True))
            # A curve was chosen for fitting well, so it pays twice the price of the BIC.
            and rows * np.log(unexplained(target, source) / unexplained(target, None))
            > 2 * len(curves) * np.log(rows)
        }

    @cached_property
    def _parameters(self) -> dict[tuple[int, int], int]:
        return {pair: at for at, pair in enumerate(zip(*self.model.paths.ends, strict=True))}

    @cached_property
    def _deviations(self) -> np.ndarray:
        return np.sqrt(self.model.recorded_covariance.diagonal())

    @cached_property
    def _scale_covariances(self) -> tuple[np.ndarray, np.ndarray]:
        with_parameters = self.uncertainty.times(self.scale_gradients)
        return with_parameters, with_parameters @ self.scale_gradients.T
