"""A table as a method sees it, the same in `discover` and in the suite.

Names such as `lexA` would tell a method more than the numbers do, and the order of the columns
sways the ties of many.
"""

import pandas as pd

from hiddencause.tables.column_order import column_order


def in_canonical_order(table: pd.DataFrame) -> pd.DataFrame:
    return table.iloc[:, column_order(table.to_numpy())]


def neutral(table: pd.DataFrame) -> pd.DataFrame:
    """Without its row labels, and with the columns called X1, X2, …"""
    return pd.DataFrame(table.to_numpy(float), columns=neutral_names(table.shape[1]))


def neutral_names(count: int) -> list[str]:
    return [f"X{place + 1}" for place in range(count)]


def real_names(columns: list[str]) -> dict[str, str]:
    """By neutral name."""
    return dict(zip(neutral_names(len(columns)), columns, strict=True))
