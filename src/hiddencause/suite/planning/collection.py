"""A numbered sequence of data sets, as jobs see it."""

import json
import pickle
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from hiddencause.datasets.recipes import SIZES, dataset_name, find_recipe

if TYPE_CHECKING:
    from hiddencause.datasets.dataset import Dataset

#: Starts the column of a parameter of the user's generator, which may well be called `rows`.
PARAMETER = "param_"


@dataclass(frozen=True)
class Collection:
    """Simulated data sets take the variants in turn, so more of them only lengthen the sequence."""

    name: str
    #: The arguments of `simulate`, or of the user's `generate`, for each setting of a sweep.
    variants: list[dict[str, Any]] = field(default_factory=list)
    #: For data that we do not simulate: the file that the rule `prepare_data` wrote.
    file: str | None = None
    #: The number of each variant's first data set.
    first: int = 0

    @property
    def swept(self) -> list[str]:
        """The columns of scores.csv that tell the variants apart."""
        return list(self._swept_values(0)) if self.variants else []

    @property
    def problem(self) -> str:
        """Why `prepare_data` found no data sets; empty if it did, or has yet to run."""
        file = Path(self.file).with_suffix(".problem") if self.file else None
        return file.read_text(encoding="utf-8") if file and file.exists() else ""

    def holds(self, index: int) -> bool:
        return not self.file or index < len(self._stored)

    def dataset(self, index: int) -> "Dataset":
        if self.file:
            return self._stored[index]
        # The plan uses this class too, and must not wait for pandas.
        from hiddencause.datasets.synthetic import simulate

        return simulate(number=self.number(index), **self.variant(index))

    def dataset_name(self, index: int) -> str:
        if self.file:
            return self._stored[index].name
        return dataset_name(number=self.number(index), **self.variant(index))

    def describe(self, index: int) -> dict[str, Any]:
        """The columns of scores.csv that say what kind of data set this is."""
        if self.file:
            dataset = self._stored[index]
            sets = [len(confounder.children) for confounder in dataset.truth.confounders]
            hidden = (len(sets), max(sets, default=0)) if dataset.has_truth else (None, None)
            sizes = dict(zip(SIZES, (*dataset.table.shape[::-1], *hidden), strict=True))
            swept = self._swept_values(index) if self.variants else {}
            return {"generator": self.name, **swept, **sizes}
        variant = self.variant(index)
        recipe = find_recipe(**variant)
        sizes_given = {size: getattr(recipe, size) for size in SIZES}
        return {"generator": variant["generator"], **self._swept_values(index), **sizes_given}

    def variant(self, index: int) -> dict[str, Any]:
        return self.variants[index % len(self.variants)]

    def number(self, index: int) -> int:
        return self.first + index // len(self.variants)

    def _swept_values(self, index: int) -> dict[str, Any]:
        swept = {
            key: value
            for key, value in self.variant(index).items()
            if any(each[key] != value for each in self.variants)
        }
        return {PARAMETER + key: shown(each) for key, each in swept.items()} if self.file else swept

    @cached_property
    def _stored(self) -> "list[Dataset]":
        return pickle.loads(Path(str(self.file)).read_bytes())


def shown(value: Any) -> str:
    """A parameter's value in a name or a cell."""
    return value if isinstance(value, str) and value.isprintable() else json.dumps(value)
