"""Whether noisy-OR fits the data at all: three of its consequences, put to the test."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import chdtrc, xlogy

from hiddencause.noisy_or.conditioning import first_steps
from hiddencause.noisy_or.experiments import Experiments
from hiddencause.noisy_or.likelihood import count_states
from hiddencause.noisy_or.model import Graph, NoisyOr

_ALPHA = 0.01
#: Chi-squared is a fair approximation from this many expected rows in a cell.
_SMALLEST_CELL = 5

#: A p-value, and what it would mean if it were small.
Check = tuple[float, str]


@dataclass(frozen=True)
class Adequacy:
    #: Corrected for the number of checks. None if the rows allow no check.
    p_value: float | None
    #: What failed, clearest first.
    findings: tuple[str, ...]

    @property
    def fits(self) -> bool | None:
        return None if self.p_value is None else not self.findings


def check_adequacy(
    experiments: Experiments, graph: Graph, effects: np.ndarray, free_fit: NoisyOr | None
) -> Adequacy:
    """`effects` are the total effects' |z|; `free_fit` is a model with unrestricted P(E)."""
    checks = [*_interactions(experiments, graph), *_drifts(experiments, graph, effects)]
    if free_fit is not None and (p_value := frequencies_p_value(experiments, free_fit)) is not None:
        checks.append((p_value, "The best model does not reproduce how often each row occurs."))
    corrected = sorted((min(1.0, p_value * len(checks)), text) for p_value, text in checks)
    findings = tuple(text for p_value, text in corrected if p_value < _ALPHA)
    return Adequacy(corrected[0][0] if corrected else None, findings)


def _interactions(experiments: Experiments, graph: Graph) -> Iterator[Check]:
    """A link's causal power is the same at both values of its target's other parents."""
    names, ancestors = experiments.variables, graph.ancestors()
    for source, target in np.argwhere(graph.links).tolist():
        blockers = first_steps(graph.links[source], ancestors[target])
        link = f"The effect of {names[source]} on {names[target]}"
        splits = {-1: f"{link} differs between experiments."} | {
            other: f"{link} depends on {names[other]}."
            for other in np.flatnonzero(graph.links[:, target]).tolist()
            if other != source
        }
        for split, text in splits.items():
            strata = experiments.tally(source, target, blockers, split)
            usable = (strata[:, :, 0].min(axis=1) >= _SMALLEST_CELL) & (
                strata[:, :, 1].sum(axis=1) >= _SMALLEST_CELL
            )
            if usable.sum() > 1:
                yield _common_ratio_p_value(strata[usable]), text


def _common_ratio_p_value(strata: np.ndarray) -> float:
    """Likelihood-ratio test that P(target = 0) changes by one factor in every stratum."""
    rows, zeros = strata[:, :, 0], strata[:, :, 1]

    def log_likelihood(shares: np.ndarray) -> float:
        return float((xlogy(zeros, shares) + xlogy(rows - zeros, 1 - shares)).sum())

    def misfit(log_ratio: float) -> float:
        # With the ratio given, a stratum's best share solves a quadratic equation.
        factors = np.exp([min(0, -log_ratio), min(0, log_ratio)])
        a = rows.sum(axis=1) * factors.prod()
        b = (rows + zeros[:, ::-1]) @ factors
        c = zeros.sum(axis=1)
        share = 2 * c / (b + np.sqrt(np.maximum(b**2 - 4 * a * c, 0)))
        return -log_likelihood(np.outer(share, factors).clip(max=1 - 1e-15))

    best = minimize_scalar(misfit, bounds=(-20, 20), method="bounded")
    return float(chdtrc(len(strata) - 1, max(0, 2 * (log_likelihood(zeros / rows) + best.fun))))


def _drifts(experiments: Experiments, graph: Graph, effects: np.ndarray) -> Iterator[Check]:
    """A variable is 1 equally often in all experiments that touch none of its causes."""
    ones = np.array([values @ weights for _, values, weights in experiments])
    rows = np.array([weights.sum() for _, _, weights in experiments])
    # A link too weak to be listed is no failure of the model, so any sign of an effect excuses.
    causes = graph.ancestors() | (effects.T > 2) | np.eye(len(effects), dtype=bool)
    for variable, name in enumerate(experiments.variables):
        untouched = ~experiments.randomised[:, causes[variable]].any(axis=1)
        share = ones[untouched, variable].sum() / max(1, rows[untouched].sum())
        usable = untouched & (rows * min(share, 1 - share) >= _SMALLEST_CELL)
        if usable.sum() > 1:
            expected = rows[usable] * share
            statistic = ((ones[usable, variable] - expected) ** 2 / (expected * (1 - share))).sum()
            text = f"The rate of {name} differs between experiments that should not affect it."
            yield float(chdtrc(usable.sum() - 1, statistic)), text


def frequencies_p_value(experiments: Experiments, model: NoisyOr) -> float | None:
    """Pearson's test of every experiment's table, with its rare states pooled.

    No degrees of freedom are deducted for the fit, which errs towards accepting the model.
    """
    size = len(model.graph.order)
    statistic, freedom = 0.0, 0
    for randomised, states, counts in count_states(experiments, np.arange(size)):
        chosen = np.flatnonzero(randomised)
        # The coins need not be fair: take each setting of them as often as it occurred.
        setting = np.arange(1 << size) & (1 << chosen).sum()
        observed = np.bincount(states, counts, minlength=1 << size)
        times = np.bincount(setting, observed)
        expected = model.distribution(chosen) * 2 ** len(chosen) * times[setting]
        common = expected >= _SMALLEST_CELL
        observed, expected = (
            np.append(table[common], table[~common].sum()) for table in (observed, expected)
        )
        statistic += ((observed - expected) ** 2 / np.maximum(expected, _SMALLEST_CELL)).sum()
        freedom += int(common.sum())
    return float(chdtrc(freedom, statistic)) if freedom else None
