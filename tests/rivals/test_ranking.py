import numpy as np
import pandas as pd
import pytest

import hiddencause
from hiddencause.errors import InputError
from hiddencause.rivals import ges


@pytest.fixture
def chain():
    values = np.random.default_rng(0).normal(size=(2000, 4)).cumsum(axis=1)
    return pd.DataFrame(values, columns=list("abcd"))


def pairs(answer):
    return {"".join(sorted(edge.source + edge.target)) for edge in answer.network.edges}


@pytest.mark.parametrize("method", ["ges", "boss-fci", "3off2"])
def test_normal_scores_recover_a_chain_from_its_exponentials(method, chain):
    ranked = hiddencause.discover(np.exp(chain), method=method)
    assert pairs(ranked) == {"ab", "bc", "cd"}
    assert ranked.transforms == dict.fromkeys("abcd", "normal scores")
    raw = hiddencause.discover(np.exp(chain), method=method, normal_scores=False)
    assert pairs(raw) != pairs(ranked)
    assert not raw.transforms


def test_normal_columns_are_left_as_they_are(chain):
    assert ges.discover(chain, 0) == ges.discover(chain, 0, normal_scores=False)


def test_ranks_hide_no_exact_sum(chain):
    table = np.exp(chain)
    with pytest.raises(InputError, match="'e' can be computed exactly"):
        ges.discover(table.assign(e=table.a + table.b), 0)
