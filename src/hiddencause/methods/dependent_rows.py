"""One answer about the user's rows, from the independent rows that stand in for them."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from hiddencause.methods.carrying import carried_over
from hiddencause.methods.fitting import in_order
from hiddencause.network import Network
from hiddencause.stability import Stability
from hiddencause.tables.dependence import IndependentRows
from hiddencause.tables.filling import completed


def answer_from_parts(
    solve: Callable[[pd.DataFrame], Network],
    variables: pd.DataFrame,
    parts: Sequence[IndependentRows],
    categories: Collection[str],
) -> Network:
    """A second part holds the subjects' means, which decide what involves their stable columns."""

    def answer(part: IndependentRows) -> Network:
        network = solve(part.table)
        if part.adjusted is None or not (network.confounders or network.undecided):
            return network
        amounts = [name for name in part.table if name not in categories]
        fitted, rows = (completed(each[amounts].to_numpy()) for each in (part.table, variables))
        adjusted = part.adjusted[amounts].to_numpy()
        adjusted = np.where(np.isnan(adjusted), fitted.mean(axis=0), adjusted)
        return carried_over(network, fitted, rows, adjusted)

    if len(parts) == 1:
        return answer(parts[0])
    from hiddencause.methods.gappy_columns import merged

    within, between = map(answer, parts)
    # A column can have the same mean in every subject, as a crossed treatment has.
    names = [name for name in variables if name in within.variables + between.variables]
    return in_order(merged(within, replace(between, variables=tuple(names))), names)


def joint_stability(
    network: Network, each: Sequence[Stability], first: Collection[str]
) -> Stability:
    """An edge among the `first` part's columns has that part's shares, and others the last's."""
    sources = [each[0 if {e.source, e.target} <= set(first) else -1] for e in network.edges]
    return replace(
        each[0],
        linked=tuple(source.linked[at] for at, source in enumerate(sources)),
        same_kind=tuple(source.same_kind[at] for at, source in enumerate(sources)),
    )
