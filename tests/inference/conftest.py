import numpy as np
import pytest

from hiddencause.observations import Observations
from hiddencause.result import Result


@pytest.fixture(scope="session")
def given():
    """The result of a method that answered with this network."""

    def result(table, network, method="cdhc", others=None, **fields):
        rows, others = np.ones(len(table), bool), table[[]] if others is None else others
        return Result(network, method, rows, others, observations=Observations(table, **fields))

    return result
