"""What is settled before a fit: prior knowledge, a hypothesis, and which columns are labels."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from numbers import Integral
from typing import Any, Self

import pandas as pd

from hiddencause.errors import InputError
from hiddencause.knowledge import Knowledge, as_names, matching
from hiddencause.tables.phrases import quoted

#: How many hidden causes to fit, or each one's name with its children.
Causes = int | Mapping[str, Sequence[str]]
_FEWEST_CHILDREN = 2


@dataclass(frozen=True)
class Premises:
    knowledge: Knowledge = field(default_factory=Knowledge)
    causes: Causes | None = None
    #: The columns whose numbers are codes of levels without an order.
    categories: tuple[str, ...] = ()

    @classmethod
    def of(
        cls,
        variables: Sequence[str],
        knowledge: Knowledge,
        causes: Any,
        categories: Sequence[str],
        two_level: Collection[str],
    ) -> Self:
        """Checked against the variables. Labels have no cause, unless the user gives them one.

        That is possible for the `two_level` ones, which are 0 or 1, but not for `categories`.
        """
        knowledge = knowledge.resolved(variables)
        causes = _checked_causes(causes, variables)
        children = [name for each in _hypothesis(causes).values() for name in each]
        effects = {*knowledge.outcomes, *(effect for _, effect in knowledge.require), *children}
        for name in effects.intersection(categories):
            raise InputError(
                f"{name!r} is categorical, so it can be a cause but not an effect. If its levels "
                "have an order, give it with --ordinal (ordinal= in Python)."
            )
        for name in set(children).intersection(knowledge.exogenous):
            raise InputError(f"{name!r} is exogenous, so it cannot have a hidden cause.")
        effects.update(*knowledge.tiers[1:])
        labels = [*categories, *(name for name in two_level if name not in effects)]
        exogenous = tuple(dict.fromkeys([*knowledge.exogenous, *labels]))
        return cls(replace(knowledge, exogenous=exogenous), causes, tuple(categories))

    def keywords(self, variables: Collection[str]) -> dict[str, Any]:
        """What a method is told about a table of these variables; nothing if nothing is known."""
        knowledge = self.knowledge.among(variables)
        for name, children in _hypothesis(self.causes).items():
            if lost := [child for child in children if child not in variables]:
                raise InputError(f"The cause {name!r} needs {quoted(lost)}, which cannot be used.")
        given = {"knowledge": knowledge or None, "causes": self.causes}
        return {key: value for key, value in given.items() if value is not None}

    def typed(self, table: pd.DataFrame) -> pd.DataFrame:
        """With the dtype `category` where codes have more than two levels."""
        names = [name for name in self.categories if name in table and table[name].nunique() > 2]
        return table.astype(dict.fromkeys(names, "category")) if names else table


def _hypothesis(causes: Causes | None) -> Mapping[str, Sequence[str]]:
    return causes if isinstance(causes, Mapping) else {}


def _checked_causes(causes: Any, variables: Sequence[str]) -> Causes | None:
    if causes is None:
        return None
    if isinstance(causes, Integral) and not isinstance(causes, bool) and int(causes) >= 0:
        return int(causes)
    if not isinstance(causes, Mapping):
        raise InputError(
            "`causes` takes their number, or each one's name with its children, such as "
            f"{{'size': ['a', 'b', 'c']}}; not {causes!r}."
        )
    checked: dict[str, list[str]] = {}
    for name, given in ((str(name), given) for name, given in causes.items()):
        if not name.strip() or name in variables or name in checked:
            raise InputError(f"A hidden cause needs a name of its own, not {name!r}.")
        where = f"the cause {name!r}"
        matches = {each for child in as_names(given) for each in matching(child, variables, where)}
        children = [variable for variable in variables if variable in matches]
        if len(children) < _FEWEST_CHILDREN:
            raise InputError(f"The cause {name!r} needs at least {_FEWEST_CHILDREN} children.")
        for other in (other for other, theirs in checked.items() if theirs == children):
            raise InputError(f"{other!r} and {name!r} have the same children, so they are one.")
        checked[name] = children
    return checked or 0
