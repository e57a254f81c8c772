"""Published scores stay comparable only while every generator draws the tables that it drew."""

import hashlib
import json
from pathlib import Path

import numpy as np
import pytest

from hiddencause.datasets.synthetic import simulate

#: Drawn with commit 77abc34.
RELEASED = json.loads((Path(__file__).parent / "reference/released.json").read_text())


def checksum(dataset):
    # Single precision, since the last digits of exp and tanh vary between processors.
    values = np.ascontiguousarray(dataset.table, np.float32).tobytes()
    edges = [(edge.source, edge.target) for edge in dataset.truth.edges]
    families = [each.children for each in dataset.truth.confounders]
    structure = json.dumps([list(dataset.table), edges, families]).encode()
    return hashlib.sha256(values + structure).hexdigest()[:16]


@pytest.mark.parametrize("name", RELEASED)
def test_a_released_table_is_drawn_again(name):
    generator, settings, expected = RELEASED[name]
    dataset = simulate(generator, 3, **settings)
    assert (dataset.name, checksum(dataset)) == (name, expected)
