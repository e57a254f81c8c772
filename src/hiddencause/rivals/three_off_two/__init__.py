"""3OFF2 with Gaussian information."""

import pandas as pd

from hiddencause.network import Network
from hiddencause.rivals.inputs import checked_moments
from hiddencause.rivals.marks import network_of_marks
from hiddencause.rivals.ranking import with_normal_scores
from hiddencause.rivals.three_off_two.search import three_off_two


@with_normal_scores(default=True)
def discover(table: pd.DataFrame, seed: int) -> Network:
    return network_of_marks(list(table), three_off_two(checked_moments(table)))
