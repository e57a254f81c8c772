"""What a user can say about single columns, where the reader would otherwise guess."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, Self

import pandas as pd

from hiddencause.errors import InputError, suggestion
from hiddencause.knowledge import as_names
from hiddencause.tables.options import as_list
from hiddencause.tables.phrases import quoted

#: As `time`, the order of the rows.
ROW_ORDER = "row"


@dataclass(frozen=True)
class Roles:
    drop: tuple[str, ...] = ()
    #: Their values only name levels.
    categorical: tuple[str, ...] = ()
    #: Their levels, lowest first; none for a column of numbers, which are in order already.
    ordinal: Mapping[str, list[Any]] = field(default_factory=dict)
    #: None leaves the choice to the reader, and False says that there is no such column.
    time: str | Literal[False] | None = None
    subject: str | Literal[False] | None = None

    @classmethod
    def of(cls, drop: Any, categorical: Any, ordinal: Any, time: Any, subject: Any) -> Self:
        """From a user's arguments."""
        orders: dict[str, list[Any]] = {}
        for entry in [] if ordinal is None else as_list(ordinal):
            pairs: Any = entry.items() if isinstance(entry, Mapping) else [(entry, [])]
            orders |= {str(name): as_list(levels) for name, levels in pairs}
        roles = cls(
            tuple(map(str, as_list(drop))),
            as_names(categorical),
            orders,
            _one_name("time", time),
            _one_name("subject", subject),
        )
        given: dict[str, str] = {}
        for option, name in roles._named():
            if given.setdefault(name, option) != option:
                raise InputError(
                    f"{name!r} cannot be given as both `{given[name]}` and `{option}`."
                )
        return roles

    @property
    def not_measured(self) -> list[str]:
        """The columns that cannot be variables."""
        return [*self.drop, *(name for name in (self.time, self.subject) if name)]

    def check_names(self, table: pd.DataFrame) -> None:
        known = [*table, *filter(None, table.index.names)]
        if unknown := [name for name in self.drop if name not in known]:
            raise InputError(f"Cannot drop {quoted(unknown)}; the columns are {quoted(table)}.")
        for option, name in self._named():
            if name not in known and (option, name) != ("time", ROW_ORDER):
                raise InputError(
                    f"Unknown column {name!r} in `{option}`.{suggestion(name, list(table))} "
                    f"The columns are {quoted(table)}."
                )

    def _named(self) -> list[tuple[str, str]]:
        options = ("drop", "categorical", "ordinal", "time", "subject")
        return [(each, name) for each in options for name in as_names(getattr(self, each) or None)]


def _one_name(option: str, given: Any) -> str | Literal[False] | None:
    if given is None or given is False:
        return given
    if given is True or len(names := as_names(given)) != 1:
        raise InputError(f"`{option}` takes the name of one column, or False for none.")
    return names[0]


def column_or_label(table: pd.DataFrame, name: str) -> pd.Series:
    """The reader may have taken the column as labels of the rows."""
    if name in table:
        return table[name]
    if name in table.index.names:
        return pd.Series(table.index.get_level_values(name), table.index, name=name)
    return pd.Series(range(len(table)), table.index, name=name)
