"""GFCI and BOSS-FCI: a score-based search, then independence tests and FCI's rules."""

import pandas as pd

from hiddencause.learners.boss import boss
from hiddencause.learners.ges import ges
from hiddencause.network import Network
from hiddencause.rivals.gfci.pag import pag_from_dag
from hiddencause.rivals.gfci.tetrad_port import run_tetrad_port
from hiddencause.rivals.inputs import check_between, check_choice, checked_moments
from hiddencause.rivals.marks import network_of_marks
from hiddencause.rivals.ranking import with_normal_scores

_SEARCHES = {"ges": ges, "boss": boss}


@with_normal_scores(default=True)
def discover(
    table: pd.DataFrame,
    seed: int,
    search: str = "ges",
    alpha: float = 0.05,
    penalty: float = 1.0,
    implementation: str = "hiddencause",
) -> Network:
    check_choice("search", search, _SEARCHES)
    check_choice("implementation", implementation, ("hiddencause", "tetrad-port"))
    check_between("alpha", alpha, 0, 1)
    check_between("penalty", penalty, 0)
    moments = checked_moments(table)
    if implementation == "tetrad-port":
        return run_tetrad_port(table, search, alpha, penalty)
    dag = _SEARCHES[search](moments, penalty)
    return network_of_marks(list(table), pag_from_dag(moments, dag, alpha))
