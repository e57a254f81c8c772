"""PyMC's ADVI (Kucukelbir et al. 2017) for a linear Gaussian model with Z integrated out.

The graph and the table enter as data, so one compiled PyMC model serves them all. ADVI works in
coordinates in which the posterior is nearly a standard normal. There its independent normals lose
almost nothing, it needs few steps, and single draws of the ELBO hardly differ.
"""

import threading
from functools import cache
from typing import Any, NamedTuple

import numpy as np
import pymc as pm
import pytensor
import pytensor.tensor as pt
from pytensor.compile.mode import Mode
from threadpoolctl import threadpool_limits

#: A fit takes a few hundred cheap steps, far less time than compiling them to C or numba would.
_INTERPRETED = Mode(linker="py", optimizer="fast_compile")
_LEARNING_RATE = 0.04
_WARM_UP = 100
#: The ELBO is averaged until its standard error is this many nats, or the draws run out.
_ELBO_ERROR = 0.05
_FEWEST_DRAWS, _MOST_DRAWS = 100, 3000
#: One look at the curvature stretches a direction by at most this factor.
_MOST_STRETCH = 4.0
_ONE_AT_A_TIME = threading.Lock()


class Problem(NamedTuple):
    """The parameters are the weights, then the loadings, then each node's log noise deviation."""

    #: Vectors whose inner products are the covariances of the nodes and of their regressors.
    nodes: np.ndarray
    regressors: np.ndarray
    rows: float
    #: The (node, regressor) of each weight, and the (node, confounder) of each loading.
    weight_places: np.ndarray
    loading_places: np.ndarray
    #: Each parameter has an independent normal prior.
    prior_means: np.ndarray
    prior_deviations: np.ndarray
    #: A guess at the posterior mean, and at a square root of the posterior covariance.
    start: np.ndarray
    basis: np.ndarray


class Posterior(NamedTuple):
    means: np.ndarray
    deviations: np.ndarray
    #: A lower bound on the log evidence.
    elbo: float


def fit_posterior(problem: Problem, seed: int) -> Posterior:
    # ADVI fixes the number of parameters when it compiles, so they are padded to a round number.
    room = 64
    while room < len(problem.start):
        room *= 4
    # The matrices are tiny, and on a busy machine BLAS threads would spend their time waiting.
    with _ONE_AT_A_TIME, threadpool_limits(1):
        return _compiled(room, tuple(np.ndim(field) for field in problem)).fit(problem, seed)


def _log_joint(data: Problem, parameters: pt.TensorVariable) -> pt.TensorVariable:
    """The paper's equation 6: the residuals X - AᵀX are normal with covariance BᵀB + noise."""
    m, weights, loadings = (pt.shape(a)[0] for a in (data.nodes, *data[3:5]))
    a = pt.zeros((m, data.regressors.shape[0]))
    a = a[data.weight_places[:, 0], data.weight_places[:, 1]].set(parameters[:weights])
    b = pt.zeros((m, pt.concatenate([data.loading_places[:, 1], [0]]).max() + 1))
    b = b[data.loading_places[:, 0], data.loading_places[:, 1]].set(parameters[weights:-m])
    covariance = pt.dot(b, b.T) + pt.eye(m) * pt.exp(2 * parameters[weights + loadings :])
    root = pt.linalg.cholesky(covariance)
    shocks = pt.linalg.solve_triangular(root, data.nodes - pt.dot(a, data.regressors), lower=True)
    log_det = 2 * pt.log(pt.diagonal(root)).sum()
    misfit = data.rows / 2 * (m * np.log(2 * np.pi) + log_det + (shocks * shocks).sum())
    return (
        pm.logp(pm.Normal.dist(data.prior_means, data.prior_deviations), parameters).sum() - misfit
    )


class _Compiled:
    def __init__(self, room: int, dimensions: tuple[int, ...]) -> None:
        self.room = room
        self.rate = pytensor.shared(np.array(0.0))
        kinds = [int if name.endswith("places") else float for name in Problem._fields]
        blanks = (np.ones((2,) * each, kind) for each, kind in zip(dimensions, kinds, strict=True))
        self.data: Any = Problem(*map(pytensor.shared, blanks))
        count = self.data.start.shape[0]
        # By default a model joins any that the caller has open.
        with pytensor.config.change_flags(mode=_INTERPRETED), pm.Model(model=None) as model:
            offsets = pm.Flat("offsets", shape=room)
            parameters = self.data.start + pt.dot(self.data.basis, offsets[:count])
            pm.Potential("joint", _log_joint(self.data, parameters))
            pm.Potential("padding", pm.logp(pm.Normal.dist(), offsets[count:]).sum())
            self.slope = model.compile_dlogp(mode=_INTERPRETED)
            advi = pm.ADVI(random_seed=0)
            self.step = advi.objective.step_function(
                obj_optimizer=pm.adam(learning_rate=self.rate),
                score=True,
                compile_kwargs={"mode": _INTERPRETED},
            )
        self.mean, self.rho = (advi.approx.groups[0].shared_params[name] for name in ("mu", "rho"))
        self.fresh = {state: state.get_value() for state in self.step.get_shared()}

    def fit(self, problem: Problem, seed: int) -> Posterior:
        for state, value in self.fresh.items():
            random = isinstance(value, np.random.Generator)
            state.set_value(np.random.default_rng(seed) if random else value)
        for shared, value in zip(self.data, problem, strict=True):
            shared.set_value(value)
        count, basis = len(problem.start), problem.basis
        turns = 0.0
        for _ in range(2):
            turn = self._whitener(count)
            basis, turns = basis @ turn, turns + np.linalg.slogdet(turn)[1]
            self.data.basis.set_value(basis)

        self._set_approximation(np.zeros(count), np.ones(count))
        self.rate.set_value(_LEARNING_RATE)
        # The average of T noisy steps loses about count/T nats.
        path = np.zeros((2, count))
        averaged = 200 + 4 * count
        for step in range(_WARM_UP + averaged):
            self.step()
            if step >= _WARM_UP:
                path += self.mean.get_value()[:count], self.rho.get_value()[:count]
        mean, deviation = path[0] / averaged, np.logaddexp(0, path[1] / averaged)

        self._set_approximation(mean, deviation)
        jacobian = np.linalg.slogdet(problem.basis)[1] + turns
        return Posterior(
            problem.start + basis @ mean,
            np.linalg.norm(basis * deviation, axis=1),
            float(jacobian + self._elbo()),
        )

    def _elbo(self) -> float:
        self.rate.set_value(0.0)
        losses: list[float] = []
        while len(losses) < _MOST_DRAWS:
            losses += [self.step() for _ in range(_FEWEST_DRAWS)]
            if np.var(losses) < _ELBO_ERROR**2 * len(losses):
                break
        return -float(np.mean(losses))

    def _whitener(self, count: int) -> np.ndarray:
        """The inverse root of the curvature over whole steps, which feel a ridge's bend too."""
        slopes = [
            self.slope({"offsets": -step}) - self.slope({"offsets": step})
            for step in np.eye(count, self.room)
        ]
        curvature = np.array(slopes)[:, :count] / 2
        sizes, directions = np.linalg.eigh((curvature + curvature.T) / 2)
        return directions / np.sqrt(np.maximum(np.abs(sizes), _MOST_STRETCH**-2)) @ directions.T

    def _set_approximation(self, mean: np.ndarray, deviation: np.ndarray) -> None:
        """The padding gets its exact posterior, and so adds nothing to the ELBO."""
        padding = (0, self.room - len(mean))
        self.mean.set_value(np.pad(mean, padding))
        self.rho.set_value(np.log(np.expm1(np.pad(deviation, padding, constant_values=1))))


_compiled = cache(_Compiled)
