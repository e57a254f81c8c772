"""A study as jobs see it: which runs it shows, and where they are."""

import heapq
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby, islice
from operator import itemgetter
from pathlib import Path
from typing import Any, Self

from hiddencause.suite.planning.batch_files import SUFFIX, read_batch
from hiddencause.suite.planning.collection import Collection


@dataclass(frozen=True)
class Series:
    """One method's runs on the first `size` data sets of a collection."""

    folder: str
    size: int
    #: Where its batches begin and end. The last may reach beyond `size`, if it once was larger.
    cuts: list[int]

    @property
    def files(self) -> list[Path]:
        ranges = zip(self.cuts, self.cuts[1:], strict=False)
        return [Path(self.folder, f"{start}-{stop}{SUFFIX}") for start, stop in ranges]

    def runs(self) -> Iterator[dict[str, Any]]:
        for file in self.files:
            runs = islice(read_batch(file), 1, None)
            yield from (run for run in runs if run["index"] < self.size)

    @classmethod
    def planned(cls, folder: Path, size: int, batch: int) -> Self:
        """Batches of at most `batch` runs, cut so that every finished one stays in use."""
        names = [file.name.removesuffix(SUFFIX) for file in folder.glob(f"*{SUFFIX}")]
        finished = dict(
            sorted((int(name.split("-")[0]), int(name.split("-")[1])) for name in names)
        )
        cuts = [0]
        while (start := cuts[-1]) < size:
            later = [each for each in finished if each > start]
            cuts.append(finished.get(start) or min(start + batch, size, *later))
        return cls(str(folder), size, cuts)


@dataclass(frozen=True)
class Part:
    """A study's runs on one collection."""

    collection: Collection
    series: list[Series]

    @classmethod
    def from_dict(cls, content: dict[str, Any]) -> Self:
        series = [Series(**each) for each in content["series"]]
        return cls(Collection(**content["collection"]), series)

    def runs_by_dataset(self) -> Iterator[tuple[int, Iterator[dict[str, Any]]]]:
        """By index. The files are read side by side, so each data set is made once and let go."""
        position = itemgetter("index")
        merged = heapq.merge(*(series.runs() for series in self.series), key=position)
        for index, runs in groupby(merged, position):
            if self.collection.holds(index):
                yield index, runs
