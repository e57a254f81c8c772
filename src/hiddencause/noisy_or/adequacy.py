"""Whether noisy-OR fits the data at all: three of its consequences, put to the test."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import chdtrc, xlogy

from hiddencause.noisy_or.conditioning import first_steps
from hiddencause.noisy_or.contrasts import Estimate
from hiddencause.noisy_or.experiments import Experiments
from hiddencause.noisy_or.model import NoisyOr
from hiddencause.noisy_or.ordering import chains
from hiddencause.noisy_or.patterns import count_states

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
    experiments: Experiments, estimate: Estimate, effects: np.ndarray, free_fit: NoisyOr | None
) -> Adequacy:
    """`effects` are the total effects' |z|; `free_fit` is a model with unrestricted P(E)."""
    checks = [*_interactions(experiments, estimate), *_drifts(experiments, estimate, effects)]
    if free_fit is not None and (p_value := frequencies_p_value(experiments, free_fit)) is not None:
        checks.append((p_value, "The best model does not reproduce how often each row occurs."))
    corrected = sorted((min(1.0, p_value * len(checks)), text) for p_value, text in checks)
    findings = tuple(text for p_value, text in corrected if p_value < _ALPHA)
    if findings and experiments.runs.gaps.size:
        findings += ("The empty cells may be to blame, if they depend on other values in the row.",)
    return Adequacy(corrected[0][0] if corrected else None, findings)


def _interactions(experiments: Experiments, estimate: Estimate) -> Iterator[Check]:
    """A link's causal power is the same at both values of its target's other parents."""
    names, graph, may_link = experiments.variables, estimate.graph, estimate.may_link
    leads = chains(may_link)
    for source, target in np.argwhere(graph.links).tolist():
        blockers = first_steps(may_link[source], leads[:, target])
        blockers = blockers[blockers != target]
        if leads[target, blockers].any():
            continue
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

    best = minimize_scalar(misfit, bounds=(-20, 20), method="bounded", options={"xatol": 1e-9})
    return float(chdtrc(len(strata) - 1, max(0, 2 * (log_likelihood(zeros / rows) + best.fun))))


def _drifts(experiments: Experiments, estimate: Estimate, effects: np.ndarray) -> Iterator[Check]:
    """A variable is 1 equally often in all experiments that touch none of its causes."""
    found = experiments.comparisons
    touched = found.runs.randomised & ~experiments.constraints.exogenous
    # A link too weak to be listed is no failure of the model, so any sign of an effect excuses.
    causes = chains(estimate.may_link).T | (effects.T > 2)
    for variable, name in enumerate(experiments.variables):
        untouched = ~touched[:, causes[variable]].any(axis=1)
        group, ones, rows = (
            each[untouched]
            for each in (found.populations, found.ones[:, variable], found.shown[:, variable])
        )
        share = (np.bincount(group, ones) / np.maximum(1, np.bincount(group, rows)))[group]
        usable = rows * np.minimum(share, 1 - share) >= _SMALLEST_CELL
        if freedom := usable.sum() - len(np.unique(group[usable])):
            expected = (rows * share)[usable]
            statistic = ((ones[usable] - expected) ** 2 / (expected * (1 - share[usable]))).sum()
            text = f"The rate of {name} differs between experiments that should not affect it."
            yield float(chdtrc(freedom, statistic)), text


def frequencies_p_value(experiments: Experiments, model: NoisyOr) -> float | None:
    """Pearson's test of every experiment's table, with its rare states pooled.

    No degrees of freedom are deducted for the fit, which errs towards accepting the model.
    """
    size = len(model.graph.order)
    statistic, freedom = 0.0, 0
    for randomised, states, counts in count_states(experiments, np.arange(size)):
        chosen = np.flatnonzero(randomised | experiments.constraints.exogenous)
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
