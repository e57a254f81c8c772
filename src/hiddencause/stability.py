"""How often each finding returns when the rows are resampled (the bootstrap)."""

import logging
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from hiddencause.errors import InputError
from hiddencause.network import DIRECTED_KINDS, Confounder, Edge, Network
from hiddencause.tables.column_order import standard_scores

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Recurrence:
    """Shares of the resamples, for one confounder."""

    #: Those that report it.
    found: float
    #: Those that report it with this variable as a child; its own children and any others.
    members: dict[str, float]


@dataclass(frozen=True)
class Stability:
    """Shares of the resamples, in the order of the network's edges and confounders."""

    resamples: int
    #: Those that link the edge's two variables in any way.
    linked: tuple[float, ...]
    #: Those that also give the edge the same kind and direction.
    same_kind: tuple[float, ...]
    confounders: tuple[Recurrence, ...]
    undecided: tuple[Recurrence, ...]


def measure_stability(
    refit: Callable[[pd.DataFrame], Network],
    table: pd.DataFrame,
    network: Network,
    resamples: int,
    seed: int,
    jobs: int | None,
) -> Stability:
    from joblib import Parallel, cpu_count, delayed
    from tqdm import tqdm

    # Sorted by content, so that the order of the rows does not change the resamples.
    rows = np.argsort(np.nansum(standard_scores(table.to_numpy()) ** 2, axis=1))
    pool = Parallel(min(jobs or cpu_count(), resamples), return_as="generator")
    outcomes = pool(
        delayed(_refit_resample)(refit, table, rows, (seed, number)) for number in range(resamples)
    )
    finished = list(tqdm(outcomes, "bootstrap", resamples, leave=False, unit="fit", mininterval=1))
    answers = [each for each in finished if isinstance(each, Network)]
    if len(answers) < resamples:
        cause = next(each for each in finished if not isinstance(each, Network))
        message = f"{resamples - len(answers)} of {resamples} resamples were refused: {cause}"
        if not answers:
            raise InputError(message)
        logger.warning("%s", message)
    return tally(network, answers)


def _refit_resample(
    refit: Callable[[pd.DataFrame], Network],
    table: pd.DataFrame,
    rows: np.ndarray,
    seed: tuple[int, int],
) -> Network | InputError:
    resample = table.iloc[np.random.default_rng(seed).choice(rows, len(rows))]
    notices = logging.getLogger("hiddencause")
    level = notices.level
    notices.setLevel(logging.ERROR)  # The fit to the whole table has given them already.
    try:
        # A column with a rare value can be constant in a resample.
        return refit(resample.loc[:, resample.max() > resample.min()].reset_index(drop=True))
    except InputError as error:
        return error
    finally:
        notices.setLevel(level)


def tally(network: Network, answers: Sequence[Network]) -> Stability:
    def shares(key: Callable[[Edge], Any]) -> tuple[float, ...]:
        counts = Counter(each for answer in answers for each in set(map(key, answer.edges)))
        return tuple(counts[key(edge)] / len(answers) for edge in network.edges)

    return Stability(
        len(answers),
        shares(_pair),
        shares(lambda edge: (_pair(edge), edge.kind, edge.kind in DIRECTED_KINDS and edge.source)),
        tuple(_recurrence(each, answers) for each in network.confounders),
        tuple(_recurrence(each, answers, network.confounders) for each in network.undecided),
    )


def _pair(edge: Edge) -> frozenset[str]:
    return frozenset((edge.source, edge.target))


def _recurrence(
    confounder: Confounder, answers: Sequence[Network], accepted: Sequence[Confounder] = ()
) -> Recurrence:
    """It returns as an answer's most similar confounder, if their Dice overlap exceeds half.

    One that is at least as like any of the `accepted` is that cause returning, not this one.
    """

    def similarity(children: tuple[str, ...], cause: Confounder = confounder) -> float:
        shared = set(children).intersection(cause.children)
        return 2 * len(shared) / (len(children) + len(cause.children))

    def is_match(children: tuple[str, ...]) -> bool:
        return similarity(children) > max([0.5, *(similarity(children, each) for each in accepted)])

    candidates = (
        [e.children for e in answer.confounders if is_match(e.children)] for answer in answers
    )
    matches = [max(each, key=similarity) for each in candidates if each]
    counts = Counter(dict.fromkeys(confounder.children, 0))
    counts.update(child for children in matches for child in children)
    members = {name: count / len(answers) for name, count in counts.items()}
    return Recurrence(len(matches) / len(answers), members)
