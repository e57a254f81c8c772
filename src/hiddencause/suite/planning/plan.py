"""From the settings to studies and batches. The rules ask this module every question they have."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from hiddencause.datasets.recipes import GENERATORS
from hiddencause.errors import InputError, unknown
from hiddencause.methods.registry import ABLATION
from hiddencause.suite.config.settings import Settings, StudySettings
from hiddencause.suite.planning.collection import Collection
from hiddencause.suite.planning.methods import MethodResolver, PlannedMethod
from hiddencause.suite.planning.published import PUBLISHED
from hiddencause.suite.planning.study import Part, Series

_DEFAULT_COUNT = 10
_RULE_NAMES = re.compile(
    "all|prepare_data|warm_up|run_batch|score_study|gather_scores|draw_figure|write_report|"
    "write_answers|noisy_or_.*"
)


@dataclass(frozen=True)
class Study:
    name: str
    #: A module of `hiddencause.suite.figures.studies`.
    figure: str
    #: Empty if the study has rules of its own.
    collections: list[str]
    entries: list[PlannedMethod]
    #: Whether the user's methods join.
    open: bool


class Plan:
    """`folders` hold the user's config files, beside which relative paths may point."""

    def __init__(self, settings: Settings, folders: Sequence[Path] = ()) -> None:
        self.settings = settings
        self.results = Path("results", settings.preset)
        self.resolver = MethodResolver(settings, folders)
        self.noisy_or_learners = {
            name: str(self.resolver.locate(file))
            for name, file in settings.noisy_or.learners.items()
        }
        self.sources = settings.datasets | settings.extra_datasets
        self.collections = {name: self._collection(name) for name in self.sources}
        self.studies = {
            name: self._study(name, own) for name, own in self._study_settings().items()
        }
        self.entries = {
            entry.folder: entry for study in self.studies.values() for entry in study.entries
        }
        self.method_under_test = self._method_under_test()
        self._parts: dict[str, list[Part]] = {}
        self._unavailable: dict[str, str | None] = {}
        self._check_names()

    def _collection(self, name: str) -> Collection:
        source = self.sources[name]
        if source.generator:
            return Collection(name, source.variants())
        return Collection(name, file=str(self.results / "data" / f"{name}.pickle"))

    def _study_settings(self) -> dict[str, StudySettings]:
        """Each of the user's own collections is also a study, of the main study's methods."""
        studies = dict(self.settings.studies)
        for name in self.settings.extra_datasets:
            if name in studies or name in self.settings.datasets or _RULE_NAMES.fullmatch(name):
                raise InputError(f"The suite already uses the name {name!r}; rename the data set.")
            methods = studies["decision_rates"].methods
            studies[name] = StudySettings(datasets=[name], methods=methods, figure="comparison")
        return studies

    def _study(self, name: str, own: StudySettings) -> Study:
        for collection in own.datasets:
            if collection not in self.sources:
                raise InputError(
                    f"In the study {name}: {unknown('data', collection, self.sources)}"
                )
        chosen = self._chosen
        names = [method for method in _listed(own) if chosen is None or method in chosen]
        entries = [self.resolver.builtin(method) for method in names]
        if own.open and own.datasets:
            # A built-in method that no study lists joins, when asked for, as a user's own would.
            listed = {method for each in self.settings.studies.values() for method in _listed(each)}
            entries += [self.resolver.builtin(each) for each in chosen or () if each not in listed]
            entries += self.resolver.extras
        return Study(name, own.figure or name, own.datasets, entries, own.open)

    @cached_property
    def _chosen(self) -> list[str] | None:
        """The built-in methods among the config's `methods`."""
        if self.settings.methods is None:
            return None
        entries = [entry for name in self.settings.methods for entry in self.resolver.find(name)]
        return list(
            dict.fromkeys(each.family for each in entries if each not in self.resolver.extras)
        )

    def _method_under_test(self) -> str:
        names = [entry.spec.name for entry in self.resolver.find(self.settings.method_under_test)]
        if len(names) > 1:
            raise InputError(
                f"method_under_test must be one point of the grid: {', '.join(names)}."
            )
        return names[0]

    def _check_names(self) -> None:
        for target in self.settings.targets or ():
            if target not in self.studies:
                raise InputError(unknown("target", target, self.studies))
        fewer = [name for source in self.sources.values() for name in source.fewer]
        for name in [*self.settings.method_settings, *fewer]:
            self.resolver.find(name)
        generators = [
            *GENERATORS,
            *(name for name in self.sources if not self.sources[name].generator),
        ]
        for method, own in (self.settings.method_settings | self.settings.extra_methods).items():
            listed = own.standardise if isinstance(own.standardise, list) else []
            for name in [*listed, *own.max_variables_on]:
                if name not in generators:
                    raise InputError(f"For {method}: {unknown('data', name, generators)}")

    def own_files(self, collection: str) -> list[str]:
        """The user's table and truth; nothing for any other collection."""
        source = self.sources[collection]
        return [str(self.resolver.locate(file)) for file in (source.table, source.truth) if file]

    def size(self, collection: str, entry: PlannedMethod | None = None) -> int:
        """How many of a collection's data sets there are, or are offered to one method."""
        source = self.sources[collection]
        if source.generator:
            count = _DEFAULT_COUNT if source.count is None else source.count
            count = count and (self.settings.count or count)
        else:
            available = PUBLISHED[source.published].size if source.published else 1
            count = available if source.count is None else min(source.count, available)
        if entry:
            count = min(count, source.fewer.get(entry.family, count))
        if not source.generator:
            return count
        scaled = math.ceil(round(count * self.settings.scale, 6))
        return scaled * len(self.collections[collection].variants)

    def parts(self, study: str) -> list[Part]:
        """The study's runs on the collections that can be had. Asking may download their data."""
        return [
            part for part in self._all_parts(study) if not self.unavailable(part.collection.name)
        ]

    def _all_parts(self, study: str) -> list[Part]:
        """Worked out once, since batches that finish during the run must not shift the plan."""
        if study not in self._parts:
            parts = [
                self._part(name, self.studies[study]) for name in self.studies[study].collections
            ]
            self._parts[study] = [part for part in parts if part.series]
        return self._parts[study]

    def _part(self, name: str, study: Study) -> Part:
        collection = self.collections[name]
        series = [
            Series.planned(self.results / "runs" / entry.folder / name, size, entry.batch)
            for entry in study.entries
            if (size := self.size(name, entry)) and _takes_part(entry, collection)
        ]
        return Part(collection, series)

    def unavailable(self, collection: str) -> str | None:
        """Why the files of a published collection cannot be had."""
        published = self.sources[collection].published
        if published and published not in self._unavailable:
            try:
                for source in PUBLISHED[published].sources:
                    source.fetch_all()
                self._unavailable[published] = None
            except InputError as error:
                self._unavailable[published] = str(error)
        return self._unavailable[published] if published else None

    def lacking(self, study: str) -> dict[str, str]:
        """The study's collections that cannot be had, each with the reason."""
        names = (part.collection.name for part in self._all_parts(study))
        return {name: reason for name in names if (reason := self.unavailable(name))}

    def obstacle(self, study: str) -> str | None:
        """Why a study cannot be built."""
        if not self.studies[study].collections or self.parts(study):
            return None
        return (
            " ".join(self.lacking(study).values()) or "None of the chosen methods runs on its data."
        )

    def omissions(self, studies: Sequence[str]) -> Iterator[str]:
        """A sentence on each of these studies, or of their collections, that is not built."""
        for study in studies:
            if obstacle := self.obstacle(study):
                yield f"Left out {study}. {obstacle}"
            else:
                for name, reason in self.lacking(study).items():
                    yield f"Left {name} out of {study}. {reason}"

    @cached_property
    def left_out(self) -> dict[str, str]:
        """The wanted studies that cannot be built, each with the reason."""
        return {study: reason for study in self.wanted if (reason := self.obstacle(study))}

    @property
    def wanted(self) -> list[str]:
        return list(dict.fromkeys(self.settings.targets or self.studies))

    @property
    def targets(self) -> list[str]:
        return [study for study in self.wanted if study not in self.left_out]


def _listed(study: StudySettings) -> Sequence[str]:
    return ABLATION if study.methods == "ablation" else study.methods


def _takes_part(entry: PlannedMethod, collection: Collection) -> bool:
    spec = entry.spec
    if spec.kind == "answers":
        return Path(spec.target, collection.name).is_dir()
    facts = map(collection.describe, range(len(collection.variants)))
    return bool(collection.file) or any(map(spec.fits, facts))
