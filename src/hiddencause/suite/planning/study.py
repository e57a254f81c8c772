"""A study as jobs see it: which runs it shows, and where they are."""

import gzip
import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from hiddencause.errors import InputError
from hiddencause.suite.planning.collection import Collection

#: A batch file is gzipped JSON lines: a header with this version, then a line for each run.
FORMAT_VERSION = 1
BATCH_SUFFIX = ".jsonl.gz"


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
        return [Path(self.folder, f"{start}-{stop}{BATCH_SUFFIX}") for start, stop in ranges]

    def runs(self) -> Iterator[dict[str, Any]]:
        for file in self.files:
            with gzip.open(file, "rt") as lines:
                if json.loads(next(lines))["format_version"] != FORMAT_VERSION:
                    raise InputError(f"Another version of hiddencause wrote {file}; delete it.")
                yield from (run for run in map(json.loads, lines) if run["index"] < self.size)

    @classmethod
    def planned(cls, folder: Path, size: int, batch: int) -> Self:
        """Batches of at most `batch` runs, cut so that every finished one stays in use."""
        names = [file.name.removesuffix(BATCH_SUFFIX) for file in folder.glob(f"*{BATCH_SUFFIX}")]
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
