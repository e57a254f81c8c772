"""The one graph type: named variables, marked edges and confounders."""

import difflib
import json
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self

import numpy as np

from hiddencause.errors import InputError

FORMAT_VERSION = 1
KINDS = ("-->", "---", "<->", "o->", "o-o")
DIRECTED_KINDS = ("-->", "o->")
CONFOUNDER_KINDS = ("normal", "groups")


@dataclass(frozen=True)
class Edge:
    """An edge between observed variables. `weight` is in target units per source unit."""

    source: str
    target: str
    kind: str = "-->"
    weight: float | None = None

    def renamed(self, names: Mapping[str, str]) -> Self:
        return replace(self, source=names[self.source], target=names[self.target])


@dataclass(frozen=True)
class CauseLink:
    """An edge between two hidden causes, which are given by their places in `confounders`."""

    source: int
    target: int
    kind: str = "---"
    #: In standard deviations of the target per standard deviation of the source.
    weight: float | None = None


@dataclass(frozen=True)
class Confounder:
    """A hidden common cause of `children`."""

    children: tuple[str, ...]
    #: Change in each child, in its own units, for one standard deviation of the confounder.
    loadings: dict[str, float] = field(default_factory=dict)
    #: Nats saved against the best description without this confounder.
    evidence: float | None = None
    #: The edges that this best description draws among the children instead.
    alternative: tuple[Edge, ...] = ()
    #: Why a candidate is undecided.
    reason: str | None = None
    #: Posterior 95% interval of each loading.
    intervals: dict[str, tuple[float, float]] = field(default_factory=dict)
    #: Loadings that the model has, but that are too small to make a variable a child.
    minor_loadings: dict[str, float] = field(default_factory=dict)
    #: The child that has next to no noise of its own, so that the cause is hardly distinct from it.
    collapsed_onto: str | None = None
    #: What the user called it in a hypothesis.
    name: str | None = field(default=None, compare=False)
    #: The variables that cause it, with its change in standard deviations for one of their units.
    #: A categorical variable has no weight.
    parents: dict[str, float | None] = field(default_factory=dict)
    #: "normal" for an amount; "groups" for a grouping of the rows, whose values are labels.
    kind: str = "normal"
    #: How many groups a grouping has. They are labelled from 0.
    groups: int | None = None
    #: The mean of each child in each of those groups, in its own units.
    group_means: dict[str, tuple[float, ...]] = field(default_factory=dict)

    def renamed(self, names: Mapping[str, str]) -> Self:
        return replace(
            self,
            children=tuple(names[child] for child in self.children),
            loadings={names[child]: value for child, value in self.loadings.items()},
            alternative=tuple(edge.renamed(names) for edge in self.alternative),
            intervals={names[child]: value for child, value in self.intervals.items()},
            minor_loadings={names[name]: value for name, value in self.minor_loadings.items()},
            collapsed_onto=None if self.collapsed_onto is None else names[self.collapsed_onto],
            parents={names[parent]: weight for parent, weight in self.parents.items()},
            group_means={names[child]: means for child, means in self.group_means.items()},
        )


@dataclass(frozen=True)
class Comparison:
    """How the fit of a user's hypothesis compares with the method's free answer."""

    #: Nats by which the hypothesis describes the table more briefly; negative if it is longer.
    lead: float
    #: How many hidden causes the free answer has.
    free_causes: int


@dataclass(frozen=True)
class Network:
    """A truth or a method's answer."""

    variables: tuple[str, ...]
    edges: tuple[Edge, ...] = ()
    confounders: tuple[Confounder, ...] = ()
    #: Close candidates that were not accepted, best first.
    undecided: tuple[Confounder, ...] = ()
    confidence: float | None = None
    #: How a variable was rescaled before fitting; its weights and loadings are average slopes.
    transforms: dict[str, str] = field(default_factory=dict)
    #: Estimated value of each confounder (columns) in each row of the table. Not saved.
    hidden_values: np.ndarray | None = field(default=None, compare=False, repr=False)
    #: The same for the undecided candidates.
    undecided_values: np.ndarray | None = field(default=None, compare=False, repr=False)
    cause_links: tuple[CauseLink, ...] = ()
    #: A row and a column for each confounder; empty if they are independent.
    cause_correlations: tuple[tuple[float, ...], ...] = ()
    #: How many independent rows from the exact model would prove as much as the table does.
    effective_rows: float | None = None
    #: The share of a variable's variance that was taken as error of measurement or of rounding.
    measurement_error: dict[str, float] = field(default_factory=dict)
    #: Present if the user said which hidden causes to fit, or how many.
    comparison: Comparison | None = None

    def __post_init__(self) -> None:
        repeated = [name for name, count in Counter(self.variables).items() if count > 1]
        if repeated:
            raise InputError(f"The network lists these variables twice: {repeated}.")
        used = {name for edge in self.edges for name in (edge.source, edge.target)}
        for confounder in self.confounders + self.undecided:
            used.update(confounder.children, confounder.minor_loadings, confounder.parents)
            if confounder.kind not in CONFOUNDER_KINDS:
                raise InputError(
                    f"Unknown confounder kind {confounder.kind!r}; use one of {CONFOUNDER_KINDS}."
                )
            if len(set(confounder.children)) < max(1, len(confounder.children)):
                raise InputError(f"A confounder needs distinct children: {confounder.children}.")
        unknown = sorted(map(str, used.difference(self.variables)))
        if unknown:
            raise InputError(f"The network uses unknown variables: {unknown[:10]}.")
        for edge in self.edges:
            if edge.kind not in KINDS:
                raise InputError(f"Unknown edge kind {edge.kind!r}; use one of {KINDS}.")
            if edge.source == edge.target:
                raise InputError(f"An edge leads from {edge.source!r} to itself.")
        self._check_related_causes()

    def _check_related_causes(self) -> None:
        count = len(self.confounders)
        for link in self.cause_links:
            ends = {link.source, link.target}
            if len(ends.intersection(range(count))) < 2 or link.kind not in KINDS:
                raise InputError(
                    f"A link among causes needs a kind from {KINDS} and two places among the "
                    f"{count} confounders, counted from 0; {vars(link)} is not one."
                )
        rows = self.cause_correlations
        if rows and {len(rows), *map(len, rows)} != {count}:
            raise InputError(f"cause_correlations must have {count} rows of {count} numbers.")

    @classmethod
    def from_matrix(
        cls, variables: Sequence[str], arcs: np.ndarray, weights: np.ndarray | None = None
    ) -> Self:
        """Read `arcs[cause, effect]`; a pair of opposite arcs is one undirected edge."""
        edges = tuple(
            Edge(
                variables[cause],
                variables[effect],
                "---" if arcs[effect, cause] else "-->",
                None if weights is None else float(weights[cause, effect]),
            )
            for cause, effect in np.argwhere(arcs)
            if cause < effect or not arcs[effect, cause]
        )
        return cls(tuple(variables), edges)

    def renamed(self, names: Mapping[str, str]) -> Self:
        return replace(
            self,
            variables=tuple(names[variable] for variable in self.variables),
            edges=tuple(edge.renamed(names) for edge in self.edges),
            confounders=tuple(confounder.renamed(names) for confounder in self.confounders),
            undecided=tuple(candidate.renamed(names) for candidate in self.undecided),
            transforms={names[variable]: text for variable, text in self.transforms.items()},
            measurement_error={names[name]: each for name, each in self.measurement_error.items()},
        )

    def to_dict(self) -> dict[str, Any]:
        """The content of a network file."""
        optional = {
            "cause_links": [dict(vars(link)) for link in self.cause_links],
            "cause_correlations": [list(row) for row in self.cause_correlations],
            "effective_rows": self.effective_rows,
            "measurement_error": dict(self.measurement_error),
            "comparison": self.comparison and dict(vars(self.comparison)),
        }
        return {
            "format_version": FORMAT_VERSION,
            "variables": list(self.variables),
            "edges": [dict(vars(edge)) for edge in self.edges],
            "confounders": [_confounder_to_dict(each) for each in self.confounders],
            "undecided": [_confounder_to_dict(each) for each in self.undecided],
            "confidence": self.confidence,
            "transforms": dict(self.transforms),
        } | {key: value for key, value in optional.items() if value}

    @classmethod
    def from_dict(cls, content: Mapping[str, Any]) -> Self:
        try:
            if content.get("format_version", FORMAT_VERSION) > FORMAT_VERSION:
                raise InputError("This network was written by a newer hiddencause; upgrade.")
            if "confounders" not in content:
                for key in difflib.get_close_matches("confounders", list(content), cutoff=0.8):
                    raise InputError(f"The key {key!r} should be 'confounders'.")
            comparison = content.get("comparison")
            return cls(
                _names(content["variables"]),
                tuple(_edge_from_dict(edge) for edge in content["edges"]),
                tuple(_confounder_from_dict(each) for each in content.get("confounders", ())),
                tuple(_confounder_from_dict(each) for each in content.get("undecided", ())),
                content.get("confidence"),
                dict(content.get("transforms", {})),
                cause_links=tuple(CauseLink(**link) for link in content.get("cause_links", ())),
                cause_correlations=tuple(map(tuple, content.get("cause_correlations", ()))),
                effective_rows=content.get("effective_rows"),
                measurement_error=dict(content.get("measurement_error", {})),
                comparison=Comparison(**comparison) if comparison else None,
            )
        except KeyError as error:
            raise InputError(f"The network lacks the key {error}.") from error
        except (TypeError, AttributeError) as error:
            raise InputError(
                'A network is {"variables": [...], "edges": [{"source", "target", "kind"}], '
                f'"confounders": [{{"children": [...]}}]}}; this one is not ({error}).'
            ) from error

    @classmethod
    def read(cls, path: str | Path) -> Self:
        try:
            return cls.from_dict(json.loads(Path(path).read_bytes()))
        except (OSError, ValueError) as error:
            raise InputError(f"Cannot read the network file {path}: {error}") from error


def _names(names: Any) -> tuple[str, ...]:
    if not isinstance(names, list | tuple):
        raise TypeError(f"{names!r} is not a list of names")
    return tuple(names)


def _edge_from_dict(content: Mapping[str, Any]) -> Edge:
    kind = content.get("kind", "-->")
    if "kind" not in content:
        for key in (key for key, value in content.items() if value in KINDS):
            raise InputError(f"An edge's key {key!r} should be 'kind'.")
    return Edge(content["source"], content["target"], kind, content.get("weight"))


def _confounder_to_dict(confounder: Confounder) -> dict[str, Any]:
    content = {
        "children": list(confounder.children),
        "loadings": dict(confounder.loadings),
        "evidence": confounder.evidence,
        "alternative": [dict(vars(edge)) for edge in confounder.alternative],
        "reason": confounder.reason,
        "intervals": {child: list(ends) for child, ends in confounder.intervals.items()},
        "minor_loadings": dict(confounder.minor_loadings),
        "collapsed_onto": confounder.collapsed_onto,
        "name": confounder.name,
        "parents": dict(confounder.parents),
        "kind": None if confounder.kind == "normal" else confounder.kind,
        "groups": confounder.groups,
        "group_means": {child: list(means) for child, means in confounder.group_means.items()},
    }
    return {key: value for key, value in content.items() if value not in (None, {}, [])}


def _confounder_from_dict(content: Mapping[str, Any]) -> Confounder:
    return Confounder(
        _names(content["children"]),
        dict(content.get("loadings", {})),
        content.get("evidence"),
        tuple(_edge_from_dict(edge) for edge in content.get("alternative", ())),
        content.get("reason"),
        {child: (low, high) for child, (low, high) in content.get("intervals", {}).items()},
        dict(content.get("minor_loadings", {})),
        content.get("collapsed_onto"),
        content.get("name"),
        dict(content.get("parents", {})),
        content.get("kind", "normal"),
        content.get("groups"),
        {child: tuple(means) for child, means in content.get("group_means", {}).items()},
    )
