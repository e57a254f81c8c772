"""Maximum likelihood with log P(E) built from terms in single disturbances and in pairs.

A free P(E) has 2ⁿ parameters and memorises the rows, which weakens the links; pairs have
n(n + 1)/2. But pairs only approximate a hidden cause of three or more variables, and false links
would make up the difference, so the few higher terms that the data call for are added.
"""

import numpy as np
from scipy.optimize import minimize

from hiddencause.noisy_or.em import signed_model, starting_strengths
from hiddencause.noisy_or.information import terms_up_to
from hiddencause.noisy_or.likelihood import Likelihood
from hiddencause.noisy_or.model import MAX_STRENGTH, Graph, NoisyOr
from hiddencause.noisy_or.transforms import mix_bits

#: Rows are E = 0 and 1; columns are the constant and φ(E), which has mean 0 and variance 1 for
#: a disturbance that is on a quarter of the time. Nearly uncorrelated terms converge quickly.
_BASIS = np.array([[1, -(3**-0.5)], [1, 3**0.5]])
_SINGLE_TERM_START = -0.48
#: The log-likelihood that a step must gain for the search to go on.
_SMALLEST_GAIN = 0.03
#: The same while terms are still being added.
_ROUGH_GAIN = 1.0
_MAX_ROUNDS = 4
_HIGHEST_DEGREE = 4
#: Low, because a needless term costs almost nothing and a missing one biases the links.
_WANTED_Z = 0.7


class Pairwise:
    """Each call of `fit` starts from the terms and coefficients that the last one left."""

    weakening = 0.0

    def __init__(self, likelihood: Likelihood) -> None:
        self.likelihood, size = likelihood, len(likelihood.order)
        #: Each term is a set of positions, written as the index of the state where they are on.
        self.terms = likelihood.admitted(terms_up_to(2, size))
        self._coefficients = np.zeros(1 << size)
        self._coefficients[1 << np.arange(size)] = _SINGLE_TERM_START
        self._basis = np.tile(_BASIS, (size, 1, 1))
        self._transposed = np.tile(_BASIS.T, (size, 1, 1))

    def fit(self, start: Graph, free: np.ndarray) -> NoisyOr:
        """Fit P(E) and the strengths flagged in `free[value, source, target]`, by position."""
        strengths = starting_strengths(start, free)
        for _ in range(_MAX_ROUNDS):
            self._maximise(strengths, free, _ROUGH_GAIN)
            if not self._add_terms(strengths):
                break
        self._maximise(strengths, free, _SMALLEST_GAIN)
        return signed_model(start, strengths, self._disturbances())

    def _disturbances(self) -> np.ndarray:
        logs = mix_bits(self._coefficients, self._basis)
        table = np.exp(logs - logs.max())
        return table / table.sum()

    def _slopes(self, strengths: np.ndarray) -> tuple[float, np.ndarray, np.ndarray]:
        """The log-likelihood and its derivatives: by every possible term, and by every λ."""
        disturbances = self._disturbances()
        expected = self.likelihood.expect(strengths, disturbances)
        surplus = disturbances * (expected.gradient - self.likelihood.rows)
        by_term = mix_bits(surplus, self._transposed)
        return expected.log_likelihood, by_term, expected.hits - expected.trials

    def _maximise(self, strengths: np.ndarray, free: np.ndarray, smallest_gain: float) -> None:
        """Update the coefficients and `strengths` in place, searching in λ = -log(1 - b)."""
        terms, rows = self.terms, self.likelihood.rows

        def move_to(point: np.ndarray) -> None:
            self._coefficients[terms] = point[: len(terms)]
            strengths[free] = -np.expm1(-point[len(terms) :])

        def loss(point: np.ndarray) -> tuple[float, np.ndarray]:
            move_to(point)
            value, by_term, by_rate = self._slopes(strengths)
            # A standard normal prior keeps the terms of a disturbance that never shows finite.
            coefficients = point[: len(terms)]
            slope = np.concatenate([by_term[terms] - coefficients, by_rate[free]])
            return (coefficients @ coefficients / 2 - value) / rows, -slope / rows

        best = minimize(
            loss,
            np.concatenate([self._coefficients[terms], -np.log1p(-strengths[free])]),
            jac=True,
            method="L-BFGS-B",
            bounds=[(None, None)] * len(terms) + [(0, -np.log1p(-MAX_STRENGTH))] * free.sum(),
            options={
                "ftol": smallest_gain / rows / len(strengths[0]),
                "gtol": 0,
                "maxcor": 30,
                "maxfun": 200,
            },
        )
        move_to(best.x)

    def _add_terms(self, strengths: np.ndarray) -> bool:
        """Add the n terms with the steepest slopes, if steep enough, and all their subsets."""
        size = len(self.likelihood.order)
        candidates = self.likelihood.admitted(terms_up_to(_HIGHEST_DEGREE, size))
        candidates = np.setdiff1d(candidates, self.terms)
        # The variance that a slope would have if the disturbances were seen: an upper bound.
        variances = self.likelihood.rows * mix_bits(self._disturbances(), self._transposed**2)
        z = np.abs(self._slopes(strengths)[1][candidates]) / np.sqrt(variances[candidates])
        steepest = np.argsort(-z)[:size]
        wanted = candidates[steepest[z[steepest] > _WANTED_Z]]
        within = (candidates[:, None] & ~wanted == 0).any(axis=1)
        self.terms = np.union1d(self.terms, candidates[within])
        return bool(within.any())
