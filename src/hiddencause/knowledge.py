"""What the user knows about the graph beforehand, and Tetrad's file format for it.

Exogenous variables have no cause in the model: no variable, not even another exogenous one, and
no hidden cause. They may be associated with each other, and that is left unexplained.
"""

import csv
import os
import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import astuple, dataclass
from graphlib import CycleError, TopologicalSorter
from itertools import product
from pathlib import Path
from typing import Any, Self, TypedDict

import numpy as np

from hiddencause.errors import InputError, suggestion

Names = tuple[str, ...]
#: A cause and its effect.
Pair = tuple[str, str]

_SECTIONS = ("addtemporal", "forbiddirect", "requiredirect", "forbiddengroup", "requiredgroup")
_TIER_LABEL = re.compile(r"(\d+)([*-]*)")


class KnowledgeOptions(TypedDict, total=False):
    """The keywords of `Knowledge.of`, for functions that pass them on."""

    knowledge: Any
    exogenous: Any
    outcomes: Any
    tiers: Any
    forbid: Any
    require: Any


@dataclass(frozen=True)
class Knowledge:
    """Constraints on direct edges. It is false when it holds none."""

    #: Nothing causes them.
    exogenous: Names = ()
    #: They cause nothing, not even each other. A hidden cause may act on them.
    outcomes: Names = ()
    #: Earliest first. No edge leads to an earlier tier; a variable in no tier is free.
    tiers: tuple[Names, ...] = ()
    forbid: tuple[Pair, ...] = ()
    require: tuple[Pair, ...] = ()

    @classmethod
    def of(
        cls,
        knowledge: "Knowledge | str | os.PathLike[str] | None" = None,
        *,
        exogenous: Any = None,
        outcomes: Any = None,
        tiers: Any = None,
        forbid: Any = None,
        require: Any = None,
    ) -> Self:
        """From a user's arguments. Those given by keyword add to `knowledge`, a file's path."""
        if isinstance(knowledge, str | os.PathLike):
            knowledge = read_tetrad(Path(knowledge).expanduser())
        elif knowledge is None:
            knowledge = Knowledge()
        elif not isinstance(knowledge, Knowledge):
            raise InputError(f"`knowledge` takes the path of a file, not {knowledge!r}.")
        own_tiers = _tiers(tiers)
        if own_tiers and knowledge.tiers:
            raise InputError("Give tiers either in the knowledge file or as `tiers`, not in both.")
        return cls(
            knowledge.exogenous + as_names(exogenous),
            knowledge.outcomes + as_names(outcomes),
            knowledge.tiers + own_tiers,
            knowledge.forbid + _pairs(forbid, "forbid"),
            knowledge.require + _pairs(require, "require"),
        )

    def __bool__(self) -> bool:
        return any(astuple(self))

    @property
    def names(self) -> set[str]:
        """Every variable that is mentioned."""
        return set(self.exogenous + self.outcomes).union(*self.tiers, *self.forbid, *self.require)

    def resolved(self, names: Sequence[str]) -> Self:
        """Spelt as in `names`, wildcards expanded. Refuses unknown names and contradictions."""
        resolved = self._mapped(lambda name: matching(name, names))
        resolved._refuse_contradictions(names)
        return resolved

    def renamed(self, new_names: Mapping[str, str]) -> Self:
        """Resolved knowledge under other names. What it says of an unlisted variable is dropped."""
        return self._mapped(lambda name: [new_names[name]] if name in new_names else [])

    def among(self, names: Iterable[str]) -> Self:
        """What resolved knowledge says about these variables alone."""
        return self.renamed({name: name for name in names})

    def forbidden(self, names: Sequence[str]) -> np.ndarray:
        """`[cause, effect]`: whether that edge is ruled out. The diagonal is False."""
        return self.resolved(names)._forbidden(names)

    def required(self, names: Sequence[str]) -> np.ndarray:
        """`[cause, effect]`: whether that edge must be there."""
        return _flagged(self.resolved(names).require, names)

    def _mapped(self, replace: Callable[[str], Sequence[str]]) -> Self:
        def each(names: Names) -> Names:
            return tuple(dict.fromkeys(new for name in names for new in replace(name)))

        def both(pairs: tuple[Pair, ...]) -> tuple[Pair, ...]:
            # An edge from a variable to itself is kept only if it was written out as such.
            every = (
                (cause, effect)
                for causes, effects in ((replace(first), replace(last)) for first, last in pairs)
                for cause, effect in product(causes, effects)
                if cause != effect or len(causes) == len(effects) == 1
            )
            return tuple(dict.fromkeys(every))

        tiers = tuple(filter(None, map(each, self.tiers)))
        return type(self)(
            each(self.exogenous), each(self.outcomes), tiers, both(self.forbid), both(self.require)
        )

    def _forbidden(self, names: Sequence[str]) -> np.ndarray:
        number = {name: number for number, tier in enumerate(self.tiers) for name in tier}
        tier = np.array([number.get(name, np.nan) for name in names])
        forbidden = _flagged(self.forbid, names) | (tier[:, None] > tier)
        forbidden[:, [name in self.exogenous for name in names]] = True
        forbidden[[name in self.outcomes for name in names]] = True
        np.fill_diagonal(forbidden, False)
        return forbidden

    def _refuse_contradictions(self, names: Sequence[str]) -> None:
        for name, times in Counter(name for tier in self.tiers for name in tier).items():
            if times > 1:
                raise InputError(f"{name!r} is in more than one tier.")
        for name in self.exogenous:
            if name in self.outcomes:
                raise InputError(f"{name!r} cannot be both exogenous and an outcome.")
        clashes = self._forbidden(names) & _flagged(self.require, names)
        for cause, effect in ((names[i], names[j]) for i, j in np.argwhere(clashes)):
            reasons = {
                "it is also forbidden": (cause, effect) in self.forbid,
                f"{effect!r} is exogenous": effect in self.exogenous,
                f"{cause!r} is an outcome": cause in self.outcomes,
                f"{cause!r} is in a later tier": True,
            }
            reason = next(text for text, holds in reasons.items() if holds)
            raise InputError(f"The edge {cause!r} -> {effect!r} is required, but {reason}.")
        sorter: TopologicalSorter[str] = TopologicalSorter()
        for cause, effect in self.require:
            sorter.add(effect, cause)
        try:
            sorter.prepare()
        except CycleError as error:
            cycle = " -> ".join(map(repr, error.args[1]))
            raise InputError(f"The required edges form a cycle: {cycle}.") from None


def matching(name: str, names: Sequence[str], where: str = "the prior knowledge") -> list[str]:
    """The variables that a user means by `name`, in which `*` stands for any text.

    Letter case counts only where it tells two variables apart. Tetrad writes a space as a period.
    """
    if name in names:
        return [name]

    def plain(text: str) -> str:
        return text.strip().casefold().replace(" ", ".")

    if "*" in name:
        pattern = re.compile(".*".join(map(re.escape, name.replace(" ", ".").split("*"))))
        if found := [each for each in names if pattern.fullmatch(each.replace(" ", "."))]:
            return found
    elif len(found := [each for each in names if plain(each) == plain(name)]) == 1:
        return found
    shown = ", ".join(map(repr, names[:12])) + (" and more" if names[12:] else "")
    raise InputError(
        f"Unknown variable {name!r} in {where}.{suggestion(name, names)} The variables are {shown}."
    )


def _flagged(pairs: Iterable[Pair], names: Sequence[str]) -> np.ndarray:
    number = {name: number for number, name in enumerate(names)}
    flags = np.zeros((len(names), len(names)), dtype=bool)
    for cause, effect in pairs:
        flags[number[cause], number[effect]] = True
    return flags


def _is_list(value: Any) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str)


def as_names(value: Any) -> Names:
    """From None, one name or several."""
    return () if value is None else tuple(map(str, value if _is_list(value) else [value]))


def _tiers(value: Any) -> tuple[Names, ...]:
    if value is None:
        return ()
    ordered = _is_list(value) and not isinstance(value, set | frozenset | Mapping)
    tiers = list(value) if ordered else [None]
    if not all(map(_is_list, tiers)):
        raise InputError(
            f"`tiers` takes a list of lists, earliest first, such as [['a', 'b'], ['c']], "
            f"not {value!r}."
        )
    return tuple(map(as_names, tiers))


def _pairs(value: Any, option: str) -> tuple[Pair, ...]:
    if value is None:
        return ()
    pairs = [
        () if isinstance(pair, set | frozenset) else as_names(pair)
        for pair in (value if _is_list(value) else [value])
    ]
    if any(len(pair) != 2 for pair in pairs):
        raise InputError(
            f"`{option}` takes a list of (cause, effect) pairs, such as [('a', 'b')], "
            f"not {value!r}."
        )
    return tuple((pair[0], pair[1]) for pair in pairs)


def read_tetrad(path: Path) -> Knowledge:
    """Tiers, and edges that are forbidden or required singly or between two groups."""
    sections = _read_sections(path)
    edges: dict[str, list[Pair]] = {"forbid": [], "require": []}
    for kind, singly, grouped in (
        ("forbid", "forbiddirect", "forbiddengroup"),
        ("require", "requiredirect", "requiredgroup"),
    ):
        for where, words in sections[singly]:
            if len(words) != 2:
                raise InputError(f"{where} needs a cause and an effect, not {' '.join(words)!r}.")
            edges[kind].append((words[0], words[1]))
        groups = sections[grouped]
        if len(groups) % 2:
            raise InputError(f"{groups[-1][0]} lists causes, but no line of effects follows.")
        for (_, causes), (_, effects) in zip(groups[::2], groups[1::2], strict=True):
            edges[kind] += [pair for pair in product(causes, effects) if pair[0] != pair[1]]

    members: dict[int, list[str]] = {}
    marks: dict[int, str] = {}
    for where, (label, *names) in sections["addtemporal"]:
        if not (match := _TIER_LABEL.fullmatch(label)):
            raise InputError(f"{where} must begin with the number of a tier, not {label!r}.")
        number = int(match[1])
        members.setdefault(number, []).extend(names)
        marks[number] = marks.get(number, "") + match[2]
    for first, last in product(members, repeat=2):
        # A star rules out edges within the tier, and a dash those that skip the next tier.
        if (first == last and "*" in marks[first]) or (last > first + 1 and "-" in marks[first]):
            edges["forbid"] += product(members[first], members[last])
    tiers = tuple(tuple(members[number]) for number in sorted(members) if members[number])
    return Knowledge(tiers=tiers, forbid=tuple(edges["forbid"]), require=tuple(edges["require"]))


def _read_sections(path: Path) -> dict[str, list[tuple[str, list[str]]]]:
    """The words of each line under each heading, with the line's place for messages."""
    try:
        lines = path.read_text(encoding="utf-8-sig").splitlines()
    except UnicodeError as error:
        raise InputError(f"Cannot decode {path}. Save it as UTF-8.") from error
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}") from error
    sections: dict[str, list[tuple[str, list[str]]]] = {heading: [] for heading in _SECTIONS}
    current = None
    for number, line in enumerate(lines, start=1):
        text, where = " ".join(line.split()), f"Line {number} of {path}"
        if not text or text.startswith("//") or text.lower() == "/knowledge":
            continue
        if text.lower() in sections:
            current = sections[text.lower()]
        elif current is None:
            raise InputError(
                f"{where} is {text[:40]!r}, but a knowledge file in Tetrad's format begins with "
                f"/knowledge and then one of {', '.join(_SECTIONS)}."
            )
        else:
            current.append((where, next(csv.reader([text], delimiter=" "))))
    if current is None:
        raise InputError(f"{path} holds no knowledge: it has none of {', '.join(_SECTIONS)}.")
    return sections
