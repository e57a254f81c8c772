"""From the settings to studies and batches. The rules ask this module every question they have."""

import json
import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from hiddencause.datasets.recipes import GENERATORS
from hiddencause.errors import InputError, unknown
from hiddencause.methods.registry import ABLATION
from hiddencause.suite import WORKFLOW_ROOT
from hiddencause.suite.config.settings import Settings, StudySettings
from hiddencause.suite.planning.collection import Collection
from hiddencause.suite.planning.methods import MethodResolver, PlannedMethod
from hiddencause.suite.planning.own_files import tables_in
from hiddencause.suite.planning.published import PUBLISHED
from hiddencause.suite.planning.study import Part, Series

_DEFAULT_COUNT = 10
#: In a published run's folder.
PUBLISHED_SCORES = "scores.csv.gz"
_RULE_NAMES = re.compile(
    "all|prepare_data|warm_up|run_batch|score_study|gather_scores|draw_figure|write_report|"
    "write_answers|draw_detail|noisy_or_.*"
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
    #: What its main figure shows; None for all.
    shown_methods: list[str] | None
    shown_data: list[str] | None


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
        self.compared_with, self._first_table = self._published_run()
        self._tables = {name: self._own_tables(name) for name in self.sources}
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

    def _published_run(self) -> tuple[Path | None, int]:
        """The scores to compare with, and the first table: by default that run's."""
        first = self.settings.first_table
        if not self.settings.compare_with:
            return None, first or 0
        folder = self.resolver.locate(self.settings.compare_with, [WORKFLOW_ROOT])
        if not (folder / PUBLISHED_SCORES).is_file():
            raise InputError(
                f"{folder} has no {PUBLISHED_SCORES}; `hiddencause publish` writes it."
            )
        if first is None:
            facts = json.loads((folder / "provenance.json").read_bytes())
            first = facts["settings"].get("first_table")
        return folder / PUBLISHED_SCORES, first or 0

    def _own_tables(self, name: str) -> dict[str, list[str]]:
        """Each of the user's tables by name, with its file and that of its truth."""
        source, locate = self.sources[name], self.resolver.locate
        if source.folder:
            return tables_in(locate(source.folder), name)
        files = [str(locate(file)) for file in (source.table, source.truth) if file]
        return {name: files} if files else {}

    def _collection(self, name: str) -> Collection:
        source = self.sources[name]
        file = None if source.generator else str(self.results / "data" / f"{name}.pickle")
        return Collection(name, source.variants(), file, self._first_table * source.is_drawn)

    def _study_settings(self) -> dict[str, StudySettings]:
        """Each of the user's own collections is also a study, of the chosen or the main methods."""
        studies = dict(self.settings.studies)
        for name in self.settings.extra_datasets:
            if name in studies or name in self.settings.datasets or _RULE_NAMES.fullmatch(name):
                raise InputError(f"The suite already uses the name {name!r}; rename the data set.")
            methods = self._chosen or studies["decision_rates"].methods
            studies[name] = StudySettings(datasets=[name], methods=methods, figure="comparison")
        return studies

    def _study(self, name: str, own: StudySettings) -> Study:
        for collection in own.datasets:
            if collection not in self.sources:
                raise InputError(
                    f"In the study {name}: {unknown('data', collection, self.sources)}"
                )
        chosen = self._chosen
        wanted = own.usual_methods if chosen is None and not self.compared_with else chosen
        names = [method for method in _listed(own) if wanted is None or method in wanted]
        entries = [self.resolver.builtin(method) for method in names]
        entries += [
            self.resolver.at_threshold(method, params)
            for method in names
            for params in own.thresholds.get(method, ())
        ]
        built_in = len(entries)
        if own.open and own.datasets:
            # A built-in method that no study lists joins, when asked for, as a user's own would.
            listed = {method for each in self.settings.studies.values() for method in _listed(each)}
            listed.update(names)
            entries += [self.resolver.builtin(each) for each in chosen or () if each not in listed]
            entries += self.resolver.extras
        shown = own.shown_methods and own.shown_methods + [e.family for e in entries[built_in:]]
        figure = own.figure or name
        return Study(name, figure, own.datasets, entries, own.open, shown, own.shown_data)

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
        studies, figures = self.settings.studies.values(), self.settings.figures
        shown = [name for each in studies for name in _named_methods(each)]
        for name in dict.fromkeys([*self.settings.method_settings, *fewer, *shown]):
            self.resolver.find(name)
        for name in figures.methods or ():
            self.resolver.find(name)
        generators = [
            *GENERATORS,
            *(name for name in self.sources if not self.sources[name].generator),
        ]
        for method, own in (self.settings.method_settings | self.settings.extra_methods).items():
            listed = own.standardise if isinstance(own.standardise, list) else []
            for name in [*listed, *own.max_variables_on, *own.params_on]:
                if name not in generators:
                    raise InputError(f"For {method}: {unknown('data', name, generators)}")
        for name in [
            *(figures.data or ()),
            *(n for each in studies for n in each.shown_data or ()),
        ]:
            if name not in generators:
                raise InputError(f"For the figures: {unknown('data', name, generators)}")

    def own_files(self, collection: str) -> list[str]:
        """The user's tables and truths; nothing for any other collection."""
        return [file for files in self._tables[collection].values() for file in files]

    def tables_without_truth(self, collection: str) -> list[str]:
        tables = list(self._tables[collection].items())[: self.size(collection)]
        return [name for name, files in tables if len(files) == 1]

    def own_source(self, name: str) -> dict[str, Any] | None:
        """The arguments of `own_datasets`, if the collection is the user's own."""
        source, size = self.sources[name], self.size(name)
        if source.generator or source.published:
            return None
        generator = source.python and {
            "file": str(self.resolver.locate(source.python)),
            "size": size,
            "timeout": self.settings.timeout,
            "memory": self.settings.memory,
        }
        tables = dict(list(self._tables[name].items())[:size])
        return {
            "collection": asdict(self.collections[name]),
            "tables": tables,
            "generator": generator,
        }

    def size(self, collection: str, entry: PlannedMethod | None = None) -> int:
        """How many of a collection's data sets there are, or are offered to one method."""
        source = self.sources[collection]
        if source.is_drawn:
            count = _DEFAULT_COUNT if source.count is None else source.count
            count = count and (self.settings.count or count)
        else:
            published = source.published
            available = PUBLISHED[published].size if published else len(self._tables[collection])
            count = available if source.count is None else min(source.count, available)
        if entry:
            count = min(count, source.fewer.get(entry.family, count))
        if not source.is_drawn:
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
            if not self._is_taken_from_published_run(entry, name)
        ]
        return Part(collection, series)

    def _is_taken_from_published_run(self, entry: PlannedMethod, collection: str) -> bool:
        is_wanted = entry.family in [*self.settings.extra_methods, *(self._chosen or ())]
        return bool(self.compared_with) and collection in self.settings.datasets and not is_wanted

    def published_methods(self, study: str) -> list[str]:
        """Those whose scores the study takes from the run that it is compared with."""
        own = self.settings.studies.get(study)
        if not (self.compared_with and own):
            return []
        names = [name for name in _listed(own) if name not in (self._chosen or ())]
        return names + [
            self.resolver.at_threshold(name, params).spec.name
            for name in names
            for params in own.thresholds.get(name, ())
        ]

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


def _named_methods(study: StudySettings) -> list[str]:
    return [*study.thresholds, *(study.usual_methods or ()), *(study.shown_methods or ())]


def _takes_part(entry: PlannedMethod, collection: Collection) -> bool:
    spec = entry.spec
    if spec.kind == "answers":
        return Path(spec.target, collection.name).is_dir()
    facts = map(collection.describe, range(len(collection.variants)))
    return bool(collection.file) or any(map(spec.fits, facts))
