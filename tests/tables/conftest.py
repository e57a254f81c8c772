from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def plants():
    """The example table; examples/simulate_plants.py holds its truth."""
    return Path(__file__).parents[2] / "examples" / "plants.csv"
