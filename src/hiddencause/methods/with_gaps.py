"""A method on a table that may have gaps, the same in `discover` and in the suite."""

from collections.abc import Callable

import pandas as pd

from hiddencause.methods.carrying import carried_over
from hiddencause.network import Network

Solve = Callable[[pd.DataFrame], Network]


def answer_with_gaps(
    solve: Solve, table: pd.DataFrame, accepts_gaps: bool, in_one_fit: bool = False
) -> Network:
    """Filled cells must not count as evidence, nor a very gappy column weaken the others."""
    if not table.isna().to_numpy().any():
        return solve(table)
    # Few tables have gaps, and these imports bring numba and networkx.
    from hiddencause.tables.gaps import complete, condensed, very_gappy

    def answer(part: pd.DataFrame) -> Network:
        if accepts_gaps:
            return solve(part)
        filled = complete(part.to_numpy())[0]
        short = condensed(filled, part.isna().to_numpy())
        network = solve(pd.DataFrame(short, columns=part.columns))
        return network if len(short) == len(filled) else carried_over(network, short, filled)

    gappy = very_gappy(table.to_numpy())
    if in_one_fit or not gappy.any():
        return answer(table)
    from hiddencause.methods.gappy_columns import merged

    return merged(answer(table.loc[:, ~gappy]), answer(table))
