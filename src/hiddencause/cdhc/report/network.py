"""The outcome of the search as a network."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from hiddencause.cdhc.model.arcs import arcs_among
from hiddencause.cdhc.prepare.coarse import NEGLIGIBLE_ERROR
from hiddencause.cdhc.report.causes import Causes
from hiddencause.cdhc.report.undecided import undecided_causes
from hiddencause.cdhc.search.fitter import Fitter
from hiddencause.cdhc.search.starts import Outcome
from hiddencause.network import CauseLink, Network

#: Values are coded to this many bits after the point, which makes code lengths positive.
_PRECISION_BITS = 32


def network_of(
    fitter: Fitter,
    outcome: Outcome,
    columns: Sequence[str],
    categorical: Sequence[int],
    names: Sequence[str] = (),
) -> Network:
    """`names` are those of the causes in a user's hypothesis, whose order they then keep."""
    design, variant, (model, score, accepted, _) = fitter.design, fitter.variant, outcome.verdict
    causes, undecided = (
        Causes(fitter, model, columns, categorical),
        undecided_causes(fitter, outcome, columns, categorical),
    )
    strongest = sorted(
        accepted, key=lambda hidden: hidden if names else -round(accepted[hidden].lead, 2)
    )
    intervals = variant.intervals(model) if variant.intervals and accepted else None
    confounders = tuple(
        replace(
            causes.confounder(hidden, intervals, whole=bool(names)),
            name=names[hidden - model.data.visible] if names else None,
            evidence=float(accepted[hidden].lead + fitter.margin(model)),
            alternative=causes.edges(accepted[hidden].alternative),
        )
        for hidden in strongest
    )
    places = np.array(strongest, int) - model.data.visible
    links = (model.links * causes.scales / causes.scales[:, None])[np.ix_(places, places)]
    correlations = causes.correlations[np.ix_(places, places)].tolist() if links.any() else []

    def values(weights: list[np.ndarray]) -> np.ndarray:
        found = design.values @ np.reshape(weights, (len(weights), design.values.shape[1])).T
        return found - found.mean(axis=0)

    constant = np.log(2 * np.pi) / 2 + _PRECISION_BITS * np.log(2)
    whole = outcome.base_score + design.moments.rows * len(columns) * constant
    errors = zip(causes.names, model.error.tolist(), strict=True)
    return Network(
        tuple(columns),
        causes.edges(
            fitter.constraints.oriented(arcs_among(model, fitter.everywhere)),
            all_decided=variant.equal_noise,
        ),
        confounders,
        tuple(candidate for candidate, _ in undecided),
        float(max(outcome.base_score - score, 0.0) / whole) if accepted else 0.0,
        {columns[column]: "normal scores" for column in np.flatnonzero(design.ranked).tolist()},
        values([causes.weights_of_value(hidden) for hidden in strongest]),
        undecided_values=values([weights for _, weights in undecided]),
        # The data seldom tell which of two related causes acts on the other, if either does.
        cause_links=tuple(
            CauseLink(source, target, "---", float(links[target, source]))
            for target, source in np.argwhere(links).tolist()
        ),
        cause_correlations=tuple(map(tuple, correlations)),
        effective_rows=float(fitter.approximation(model).effective_rows),
        measurement_error={name: error for name, error in errors if error >= NEGLIGIBLE_ERROR},
    )
