"""A numbered sequence of data sets, as jobs see it."""

import pickle
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from hiddencause.datasets.recipes import SIZES, find_recipe

if TYPE_CHECKING:
    from hiddencause.datasets.dataset import Dataset


@dataclass(frozen=True)
class Collection:
    """Simulated data sets take the variants in turn, so more of them only lengthen the sequence."""

    name: str
    #: The arguments of `simulate` for each setting of a sweep.
    variants: list[dict[str, Any]] = field(default_factory=list)
    #: For data that are not simulated: the file that the rule `prepare_data` wrote.
    file: str | None = None

    @property
    def swept(self) -> list[str]:
        """The settings that differ between variants."""
        first = self.variants[0] if self.variants else {}
        return [key for key in first if any(each[key] != first[key] for each in self.variants)]

    def dataset(self, index: int) -> "Dataset":
        if self.file:
            return self._stored[index]
        # The plan uses this class too, and must not wait for pandas.
        from hiddencause.datasets.synthetic import simulate

        return simulate(number=index // len(self.variants), **self._variant(index))

    def describe(self, index: int) -> dict[str, Any]:
        """The columns of scores.csv that say what kind of data set this is."""
        if self.file:
            dataset = self._stored[index]
            sets = [len(confounder.children) for confounder in dataset.truth.confounders]
            sizes = (*dataset.table.shape[::-1], len(sets), max(sets, default=0))
            return {"generator": self.name, **dict(zip(SIZES, sizes, strict=True))}
        variant = self._variant(index)
        recipe = find_recipe(**variant)
        swept = {key: variant[key] for key in self.swept}
        sizes_given = {size: getattr(recipe, size) for size in SIZES}
        return {"generator": variant["generator"], **swept, **sizes_given}

    def _variant(self, index: int) -> dict[str, Any]:
        return self.variants[index % len(self.variants)]

    @cached_property
    def _stored(self) -> "list[Dataset]":
        return pickle.loads(Path(str(self.file)).read_bytes())
