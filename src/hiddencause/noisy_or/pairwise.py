"""Maximum likelihood with log P(E) built from terms in single disturbances and in pairs.

A free P(E) has 2ⁿ parameters and memorises the rows, which weakens the links; pairs have
n(n + 1)/2. But pairs only approximate a hidden cause of three or more variables, and false links
would make up the difference, so the few higher terms that the data call for are added.
"""

import numpy as np
from scipy.optimize import minimize

from hiddencause.noisy_or.em import signed_model, starting_strengths
from hiddencause.noisy_or.information import information_matrix, terms_up_to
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
_MAX_RATE = -np.log1p(-MAX_STRENGTH)
#: From this size an evaluation is so slow that it pays to steer the search by the information,
#: which is renewed every few evaluations.
_STEERED, _STEERED_STEPS, _MAX_STEERINGS = 17, 8, 20
_SAMPLED_ROWS = 20_000

#: The log-likelihood and its derivatives: by every possible term, and by every λ.
Slopes = tuple[float, np.ndarray, np.ndarray]


class Pairwise:
    """Each call of `fit` starts from the terms and coefficients that the last one left."""

    weakening = 0.0

    def __init__(self, likelihood: Likelihood) -> None:
        self.likelihood, size = likelihood, len(likelihood.order)
        #: Each term is a set of positions, written as the index of the state where they are on.
        self.terms = likelihood.admitted(terms_up_to(2, size))
        self._candidates = likelihood.admitted(terms_up_to(_HIGHEST_DEGREE, size))
        self._coefficients = np.zeros(1 << size)
        self._coefficients[1 << np.arange(size)] = _SINGLE_TERM_START
        self._last: tuple[np.ndarray, Slopes] | None = None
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

    def _slopes(self, strengths: np.ndarray) -> Slopes:
        # Each search begins where the last one ended.
        point = np.append(self._coefficients[self._candidates], strengths)
        if self._last and np.allclose(point, self._last[0], rtol=1e-13, atol=0):
            return self._last[1]
        disturbances = self._disturbances()
        expected = self.likelihood.expect(strengths, disturbances)
        surplus = disturbances * (expected.gradient - self.likelihood.rows)
        by_term = mix_bits(surplus, self._transposed)
        self._last = point, (expected.log_likelihood, by_term, expected.hits - expected.trials)
        return self._last[1]

    def _maximise(self, strengths: np.ndarray, free: np.ndarray, smallest_gain: float) -> None:
        """Update the coefficients and `strengths` in place."""
        # With few rows the information is noisy, and dearer than the evaluations that it saves.
        pays = len(free[0]) >= _STEERED and self.likelihood.rows >= 2 * _SAMPLED_ROWS
        if not pays or free.all(axis=0).any():
            self._search(strengths, free, smallest_gain, np.eye(len(self.terms) + free.sum()), 200)
            return
        for _ in range(_MAX_STEERINGS):
            axes = _round_axes(self._rough_information(strengths, free), len(self.terms))
            if self._search(strengths, free, smallest_gain, axes, _STEERED_STEPS):
                break

    def _search(
        self,
        strengths: np.ndarray,
        free: np.ndarray,
        smallest_gain: float,
        axes: np.ndarray,
        most: int,
    ) -> bool:
        """Search along `axes`, in λ = -log(1 - b). Whether it ended before `most` evaluations."""
        terms, rows = self.terms, self.likelihood.rows
        origin = np.concatenate([self._coefficients[terms], -np.log1p(-strengths[free])])

        def move_to(step: np.ndarray) -> None:
            point = origin + axes @ step
            self._coefficients[terms] = point[: len(terms)]
            strengths[free] = -np.expm1(-point[len(terms) :].clip(0, _MAX_RATE))

        def loss(step: np.ndarray) -> tuple[float, np.ndarray]:
            move_to(step)
            value, by_term, by_rate = self._slopes(strengths)
            # A standard normal prior keeps the terms of a disturbance that never shows finite.
            coefficients = self._coefficients[terms]
            slope = np.concatenate([by_term[terms] - coefficients, by_rate[free]])
            return (coefficients @ coefficients / 2 - value) / rows, -slope @ axes / rows

        rates, units = origin[len(terms) :], axes.diagonal()[len(terms) :]
        limits = zip(-rates / units, (_MAX_RATE - rates) / units, strict=True)
        best = minimize(
            loss,
            np.zeros(len(origin)),
            jac=True,
            method="L-BFGS-B",
            bounds=[(None, None)] * len(terms) + list(limits),
            options={
                "ftol": smallest_gain / rows / len(strengths[0]),
                "gtol": 0,
                "maxcor": 30,
                "maxfun": most,
            },
        )
        move_to(best.x)
        return bool(best.status != 1)

    def _rough_information(self, strengths: np.ndarray, free: np.ndarray) -> np.ndarray:
        """In one row, by the coefficients and free rates. It only steers, so a sample will do."""
        likelihood, terms = self.likelihood, self.terms
        model = signed_model(
            Graph(likelihood.order, np.zeros(free.shape[1:])),
            np.where(free, strengths.clip(min=1e-6), strengths),
            self._disturbances(),
        )
        information, _ = information_matrix(
            likelihood, model, terms, _SAMPLED_ROWS / likelihood.rows, np.nonzero(free)[1:]
        )
        # φ(E) is a + c [E = 0], so a product of φs is a sum over the subsets of its term.
        a, c, degrees = _BASIS[1, 1], _BASIS[0, 1] - _BASIS[1, 1], np.bitwise_count(terms)
        change = np.eye(len(information))
        change[: len(terms), : len(terms)] = (terms & ~terms[:, None] == 0) * np.outer(
            a**degrees, (c / a) ** degrees
        )
        information = change @ information @ change.T
        return (information + np.eye(len(information))) / likelihood.rows

    def _add_terms(self, strengths: np.ndarray) -> bool:
        """Add the n terms with the steepest slopes, if steep enough, and all their subsets."""
        size = len(self.likelihood.order)
        candidates = np.setdiff1d(self._candidates, self.terms)
        # The variance that a slope would have if the disturbances were seen: an upper bound.
        variances = self.likelihood.rows * mix_bits(self._disturbances(), self._transposed**2)
        z = np.abs(self._slopes(strengths)[1][candidates]) / np.sqrt(variances[candidates])
        steepest = np.argsort(-z)[:size]
        wanted = candidates[steepest[z[steepest] > _WANTED_Z]]
        within = (candidates[:, None] & ~wanted == 0).any(axis=1)
        self.terms = np.union1d(self.terms, candidates[within])
        return bool(within.any())


def _round_axes(information: np.ndarray, terms: int) -> np.ndarray:
    """Columns are directions in which the likelihood is about equally curved, and unrelated.

    Each rate moves along one direction only, so that its bounds stay simple.
    """
    root = np.linalg.inv(np.linalg.cholesky(information[:terms, :terms])).T
    shared = root.T @ information[:terms, terms:]
    units = (information.diagonal()[terms:] - (shared**2).sum(axis=0)) ** -0.5
    below = np.zeros((len(units), terms))
    return np.block([[root, -root @ shared * units], [below, np.diag(units)]])
