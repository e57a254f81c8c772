import numpy as np
import pandas as pd
import pytest
from scipy.stats import multivariate_normal

from hiddencause.cdhc.model import build_model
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
    def covariance(weights, noise):
        m = len(noise)
        mixing = np.linalg.inv(np.eye(m) - weights[:, :m])
        return mixing @ (weights[:, m:] @ weights[:, m:].T + np.diag(noise)) @ mixing.T

    def misfit(self, values, weights, noise):
        """The negative log-likelihood less its constant."""
        density = multivariate_normal(cov=self.covariance(weights, noise))
        return -density.logpdf(values).sum() - values.size * np.log(2 * np.pi) / 2

    @staticmethod
    def model(values, weights, noise):
        """The package's model with these parameters, for nodes in causal order."""
        m = len(noise)
        observed = regressors_of(Moments.of(values), m)
        return build_model(observed, np.arange(m), weights.copy(), noise)


@pytest.fixture(scope="session")
def linear():
    return Linear()
