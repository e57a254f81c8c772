"""CDHC from a table to a network in the table's own names and units."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from hiddencause.cdhc.arcs import Arc, arcs_among
from hiddencause.cdhc.design import Design, prepare
from hiddencause.cdhc.equal_noise import orient_by_equal_noise
from hiddencause.cdhc.fitter import Fitter
from hiddencause.cdhc.model import Model, confounders_of, hidden_columns
from hiddencause.cdhc.related import Cause, independent_causes, related_causes
from hiddencause.cdhc.screening import Candidate
from hiddencause.cdhc.search import Search
from hiddencause.cdhc.variant import Variant
from hiddencause.cdhc.verdict import Hearing, judge
from hiddencause.errors import InputError
from hiddencause.network import Confounder, Edge, Network

_MOST_UNDECIDED = 5
#: Values are coded to this many bits after the point, which makes code lengths positive.
_PRECISION_BITS = 32


def find_confounders(table: pd.DataFrame, seed: int, variant: Variant, threads: int = 1) -> Network:
    if threads < 1:
        raise InputError(f"threads must be at least 1, not {threads}.")
    design = prepare(table.to_numpy(float), variant.checks)
    m, rows = table.shape[1], design.moments.rows
    with ThreadPoolExecutor(threads) as pool:
        mapper: Callable = partial(_in_turns, pool, threads) if threads > 1 else map
        fitter = Fitter.of(design, variant, seed, mapper)
        search = Search(fitter)
        model, hearings, rejected = judge(fitter, design, search.run())
    gain = max(0.0, search.base_length - fitter.length(model)) if hearings else 0.0
    constant = rows * m * (np.log(2 * np.pi) / 2 + _PRECISION_BITS * np.log(2))
    if variant.equal_noise:
        orient_by_equal_noise(fitter, model)

    names = _Names(list(table.columns[design.columns[:m]]), fitter.units[:m])
    found = _reported(model, hearings, variant, names)
    return Network(
        tuple(table.columns),
        names.edges(arcs_among(model, fitter.everywhere), all_decided=variant.equal_noise),
        tuple(confounder for confounder, _ in found),
        tuple(
            replace(names.confounder(each.loadings), evidence=each.evidence, reason=each.reason)
            for each in _distinct([*rejected, *search.screen.near_misses.values()], model)
        ),
        float(gain / (search.base_length + constant)),
        dict.fromkeys(table.columns[design.ranked], "normal scores"),
        _hidden_values(design, model, [cause for _, cause in found]),
    )


def _in_turns(pool: ThreadPoolExecutor, threads: int, work: Callable, items: Sequence) -> list:
    """`map`, with one task a thread: handing over an item costs as much as most take."""
    shares = pool.map(lambda first: [*map(work, items[first::threads])], range(threads))
    results = list(items)
    for first, share in enumerate(shares):
        results[first::threads] = share
    return results


class _Names:
    """Translates from standardised nodes to the table's names and units."""

    def __init__(self, names: list[str], units: np.ndarray) -> None:
        self.names, self.units = names, units

    def edges(self, arcs: list[Arc], all_decided: bool = False) -> tuple[Edge, ...]:
        return tuple(
            Edge(
                self.names[cause],
                self.names[effect],
                "---" if reversible and not all_decided else "-->",
                float(weight * self.units[effect] / self.units[cause]) or None,
            )
            for cause, effect, weight, reversible in arcs
        )

    def confounder(self, loadings: np.ndarray, intervals: np.ndarray | None = None) -> Confounder:
        scale = _sign(loadings) * self.units
        nodes = {self.names[node]: node for node in np.flatnonzero(loadings)}
        ends = (
            {}
            if intervals is None
            else {
                name: np.sort(intervals[node] * scale[node]).tolist()
                for name, node in nodes.items()
            }
        )
        return Confounder(
            tuple(nodes),
            {name: float(loadings[node] * scale[node]) for name, node in nodes.items()},
            intervals={name: (low, high) for name, (low, high) in ends.items()},
        )


def _reported(
    model: Model, hearings: dict[int, Hearing], variant: Variant, names: _Names
) -> list[tuple[Confounder, Cause]]:
    """The accepted confounders, split into related causes, with the best evidence first."""
    intervals = variant.intervals(model) if variant.intervals and hearings else None
    # The intervals are those of each confounder as the model has it, so it then stays as it is.
    as_it_is = intervals is not None or not variant.revisit
    found = []
    for cause in independent_causes(model).values() if as_it_is else related_causes(model):
        evidence, alternative, _ = hearings[cause.hidden]
        inside = [arc for arc in alternative if cause.loadings[[arc.cause, arc.effect]].all()]
        ends = None if intervals is None else intervals[:, cause.hidden]
        confounder = replace(
            names.confounder(cause.loadings, ends),
            evidence=min(evidence, cause.distinctness),
            alternative=names.edges(inside),
        )
        found.append((confounder, cause))
    return sorted(found, key=lambda each: -(each[0].evidence or 0.0))


def _sign(loadings: np.ndarray) -> float:
    """Z and -Z are one model; report the one whose largest standardised loading is positive."""
    return np.sign(loadings[np.abs(loadings).argmax()])


def _distinct(candidates: list[Candidate], model: Model) -> list[Candidate]:
    """The best candidates that are not mostly an accepted confounder or a better candidate."""
    shown, taken = [], list(confounders_of(model).values())
    for candidate in sorted(candidates, key=lambda each: -round(each.evidence, 2)):
        children = candidate.loadings != 0
        if not any(2 * (children & other).sum() > (children | other).sum() for other in taken):
            shown.append(candidate)
            taken.append(children)
    return shown[:_MOST_UNDECIDED]


def _hidden_values(design: Design, model: Model, causes: list[Cause]) -> np.ndarray:
    """E[Z | X] in every row."""
    m, first = len(model.order), hidden_columns(model).start
    to_residuals = np.eye(m, first) - model.weights[:, :first]
    weights = np.empty((first, len(causes)))
    for i, cause in enumerate(causes):
        signed = _sign(cause.loadings) * cause.reading @ to_residuals
        weights[design.columns, i] = signed / design.moments.deviations
    values = design.values @ weights
    return values - values.mean(axis=0)
