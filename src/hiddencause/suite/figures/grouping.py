"""Splitting a study's runs into settings. No figure averages over unlike tables."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from hiddencause.datasets.recipes import GENERATORS, SIZES
from hiddencause.errors import InputError
from hiddencause.suite.figures.theme import literal
from hiddencause.suite.planning.collection import PARAMETER
from hiddencause.tables.phrases import counted


@dataclass(frozen=True, eq=False)
class Setting:
    #: By column.
    values: dict[str, Any]
    scores: pd.DataFrame
    remark: str = ""

    @property
    def title(self) -> str:
        return literal(self.description)

    @property
    def description(self) -> str:
        """Such as "sparse: 50 variables, 1,000 rows, 1 confounder of 10 children"."""
        values = dict(self.values)
        name = values.pop("generator")
        variables, rows, confounders, children = (values.pop(size, None) for size in SIZES)
        parts = [
            counted(variables, "variable") if variables else "",
            counted(rows, "row") if rows else "",
            _describe_confounders(name, confounders, children),
            *(f"{column.removeprefix(PARAMETER)} = {value}" for column, value in values.items()),
            self.remark,
        ]
        details = ", ".join(filter(None, parts))
        return f"{name}: {details}" if details else name

    def labelled(self, numbers: pd.DataFrame) -> pd.DataFrame:
        """`numbers` with the setting in its first columns."""
        remark = {"subset": self.remark} if self.remark else {}
        front = pd.DataFrame([self.values | remark] * len(numbers), index=numbers.index)
        return pd.concat([front, numbers], axis=1)


def joined(settings: Sequence[Setting]) -> pd.DataFrame:
    """Their runs, with each one's place among `settings` in the column `setting`."""
    return pd.concat([each.scores.assign(setting=at) for at, each in enumerate(settings)])


def split(
    scores: pd.DataFrame, pooled: Sequence[str] = (), swept: Sequence[str] = ()
) -> list[Setting]:
    """The runs by generator, size and `swept` columns, but not by the `pooled` ones."""
    if scores.empty:
        raise InputError("There are no runs to show.")
    columns = [name for name in point_columns(swept) if name not in pooled]
    keys = scores[columns].convert_dtypes().astype(object)
    # A real collection of tables is one setting, whatever the size of each.
    keys.loc[~keys["generator"].isin(GENERATORS), keys.columns.isin(SIZES)] = None
    settings = [
        Setting(group.iloc[0].dropna().to_dict(), scores.loc[group.index])
        for _, group in keys.groupby(columns, dropna=False, sort=False)
    ]
    return sorted(settings, key=_rank)


def short_names(settings: Sequence[Setting]) -> list[str]:
    """Each one's generator, and what tells it from the others of that generator."""
    names = []
    for setting in settings:
        name = setting.values["generator"]
        alike = [each.values for each in settings if each.values["generator"] == name]
        differing = {
            column: value
            for column, value in setting.values.items()
            if any(each.get(column) != value for each in alike)
        }
        names.append(replace(setting, values={"generator": name} | differing).description)
    return names


def point_columns(swept: Sequence[str] = ()) -> list[str]:
    """What tells the simulated settings apart."""
    return list(dict.fromkeys(("generator", *SIZES, *swept)))


def _rank(setting: Setting) -> tuple[int, ...]:
    """Generators in their usual order, and the largest tables first."""
    generator = setting.values.get("generator")
    place = list(GENERATORS).index(generator) if generator in GENERATORS else len(GENERATORS)
    return (place, *(-setting.values.get(size, 0) for size in SIZES))


def _describe_confounders(generator: str, confounders: int | None, children: int | None) -> str:
    if confounders == 0:
        return "no confounder"
    how_many = "confounders" if confounders is None else counted(confounders, "confounder")
    if children is None:
        return "" if confounders is None else how_many
    recipe = GENERATORS[generator]
    at_least = "≥ " if recipe.graph == "regulators" or recipe.random_traits else ""
    return f"{how_many} of {at_least}{children} children"
