"""One answer with all its numbers, as tables. The summary, JSON and report are made from these."""

import math
from dataclasses import asdict, dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from hiddencause.inference.numbers import Numbers
from hiddencause.inference.refit import Estimate
from hiddencause.network import Edge, Network
from hiddencause.output.naming import all_edges, cause_edges, hidden_names, undecided_names
from hiddencause.resemblance import Resemblance
from hiddencause.stability import Stability

UNCERTAINTY = list(Estimate._fields[1:])


@dataclass(frozen=True, eq=False)
class Findings:
    #: With the weights and loadings of `numbers`, if there are any.
    network: Network
    method: str
    rows: int
    stability: Stability | None = None
    follows: tuple[Resemblance, ...] = ()
    numbers: Numbers | None = None
    #: Why `numbers` is None.
    obstacle: str | None = None
    #: The standard deviation of each variable, where known.
    deviations: dict[str, float] = field(default_factory=dict)
    #: Why each row was left out, by its label.
    left_out: pd.Series = field(default_factory=lambda: pd.Series(dtype=object))

    @cached_property
    def edges(self) -> pd.DataFrame:
        table = self._table(list(self.network.edges))
        curved = self.numbers.refit.curved if self.numbers else set()
        pairs = zip(table["source"], table["target"], strict=True)
        table["curved"] = np.array([pair in curved for pair in pairs], bool)
        if self.stability:
            # Programs that pick columns by place find these where they have always been.
            table.insert(4, "stability", self.stability.linked)
            table.insert(5, "kind_stability", self.stability.same_kind)
        return table

    @cached_property
    def loadings(self) -> pd.DataFrame:
        return self._loadings(minor=False)

    @cached_property
    def minor_loadings(self) -> pd.DataFrame:
        return self._loadings(minor=True)

    @cached_property
    def cause_edges(self) -> pd.DataFrame:
        """The edges into hidden causes."""
        hidden = set(hidden_names(self.network))
        parents = [
            e for e in all_edges(self.network) if e.target in hidden and e.source not in hidden
        ]
        return self._table(parents + cause_edges(self.network))

    def to_dict(self) -> dict[str, Any]:
        network, stability = self.network, self.stability
        content = {**network.to_dict(), "method": self.method, "rows": self.rows}
        content["edges"] = self.edges.to_dict("records")
        for key, names_of in (("confounders", hidden_names), ("undecided", undecided_names)):
            for at, name in enumerate(names_of(network)):
                content[key][at]["name"] = name
                if stability:
                    content[key][at]["stability"] = asdict(getattr(stability, key)[at])
        if stability:
            content["resamples"] = stability.resamples
        content["loadings"] = self.loadings.to_dict("records")
        content["follows"] = [
            asdict(each) | {"cause": hidden_names(network)[each.cause]} for each in self.follows
        ]
        content["left_out_rows"] = [
            {"row": label if isinstance(label, int) else str(label), "reason": reason}
            for label, reason in self.left_out.items()
        ]
        if self.numbers:
            content["fit"] = self.numbers.fit.to_dict()
            content["explained_variance"] = self.numbers.refit.explained_variance.to_dict()
            content["reliability"] = self.numbers.reliability.to_dict()
        return as_json(content)

    def _loadings(self, minor: bool) -> pd.DataFrame:
        causes = zip(hidden_names(self.network), self.network.confounders, strict=True)
        table = self._table(
            [
                Edge(name, child, weight=(cause.loadings | cause.minor_loadings).get(child))
                for name, cause in causes
                for child in (cause.minor_loadings if minor else cause.children)
            ]
        )
        return table.drop(columns="kind").set_axis(
            ["cause", "child", "loading", *UNCERTAINTY], axis=1
        )

    def _table(self, edges: list[Edge]) -> pd.DataFrame:
        rows = [(each.source, each.target, each.kind, *self._estimate(each)) for each in edges]
        table = pd.DataFrame(rows, columns=["source", "target", "kind", "weight", *UNCERTAINTY])
        return table.astype(dict.fromkeys(["weight", *UNCERTAINTY], float))

    def _estimate(self, edge: Edge) -> Estimate:
        if edge.weight is None:
            return Estimate()
        if self.numbers and not math.isnan(
            (estimate := self.numbers.refit.slope(edge.source, edge.target)).value
        ):
            return estimate
        source, target = (self._scales.get(name, np.nan) for name in (edge.source, edge.target))
        return Estimate(edge.weight, edge.weight * source / target)

    @cached_property
    def _scales(self) -> dict[str, float]:
        return self.deviations | dict.fromkeys(hidden_names(self.network), 1.0)


def as_json(content: Any) -> Any:
    """With None for NaN, which JSON lacks."""
    if isinstance(content, dict):
        return {key: as_json(value) for key, value in content.items()}
    if isinstance(content, list | tuple):
        return [as_json(each) for each in content]
    return None if isinstance(content, float) and not math.isfinite(content) else content
