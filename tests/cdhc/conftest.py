import numpy as np
import pandas as pd
import pytest
from scipy.stats import multivariate_normal

from hiddencause.cdhc.model.posterior import Parameters, build_model
from hiddencause.learners.moments import Moments
from hiddencause.learners.order_search import regressors_of


class Linear:
    """X = AᵀX + BᵀZ + ε written out directly. Row j of `weights` is node j's: observed, hidden."""

    @staticmethod
    def draw(weights, rows, random):
        """A table whose columns are named by number, and the hidden values behind it."""
        m, total = weights.shape
        hidden = random.normal(size=(rows, total - m))
        shocks = hidden @ weights[:, m:].T + random.normal(size=(rows, m))
        values = np.linalg.solve(np.eye(m) - weights[:, :m], shocks.T).T
        return pd.DataFrame(values, columns=[str(node) for node in range(m)]), hidden

    @staticmethod
    def standardised(table):
        values = np.asarray(table)
        return (values - values.mean(axis=0)) / values.std(axis=0)

    @staticmethod
    def joint_covariance(equations, noise):
        """Of the true values and the causes; `equations` has a row for each of both."""
        mixing = np.linalg.inv(np.eye(len(noise)) - equations)
        return mixing @ np.diag(noise) @ mixing.T

    @staticmethod
    def covariance(weights, noise):
        m = len(weights)
        mixing = np.linalg.inv(np.eye(m) - weights[:, :m])
        return mixing @ (weights[:, m:] @ weights[:, m:].T + np.diag(noise[:m])) @ mixing.T

    @staticmethod
    def misfit_of(values, covariance):
        """The negative log-likelihood less its constant."""
        density = multivariate_normal(cov=covariance)
        return -density.logpdf(values).sum() - values.size * np.log(2 * np.pi) / 2

    def misfit(self, values, weights, noise):
        return self.misfit_of(values, self.covariance(weights, noise))

    @staticmethod
    def model(values, weights, noise, links=0.0, error=0.0, least_error=None):
        """The package's model with these parameters, for nodes in causal order."""
        m, total = weights.shape
        equations, error = np.zeros((total, total)), np.zeros(m) + error
        equations[:m], equations[m:, m:] = weights, links
        limits = np.array([error if least_error is None else least_error, error])
        noises = np.r_[noise, np.ones(total - m)]
        parameters = Parameters(np.arange(m), equations, noises, error, limits, np.full(m, -1))
        return build_model(regressors_of(Moments.of(values), m), parameters)


@pytest.fixture(scope="session")
def linear():
    return Linear()
