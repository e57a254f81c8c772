"""The input and parameter functions of the rules in workflow/rules/, worked out from the plan.

Snakemake reruns a job when one of its parameters changes. So a job's parameters hold all that its
result depends on, source fingerprints included, and nothing else.
"""

import json
import math
from dataclasses import asdict
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Any

from hiddencause.errors import InputError
from hiddencause.sources import digest, fingerprint, script_sources
from hiddencause.suite.planning.method_spec import MethodSpec
from hiddencause.suite.planning.methods import PlannedMethod, library_versions
from hiddencause.suite.planning.plan import Plan

#: Batches are sized to take a fraction of this, and most clusters allow it.
_LONGEST_JOB_MINUTES = 12 * 60
#: For the process that feeds the worker.
_SUPERVISOR_MB = 500
#: Of a folder's tables without a truth. The others' graphs are drawn on request.
_MOST_DETAILS = 20


class Wiring:
    """`wildcards` is Snakemake's object of that name."""

    def __init__(self, plan: Plan, options: list[str], uses_conda: bool) -> None:
        """`options` are the command-line arguments that chose the plan's settings."""
        self.plan, self._options, self._uses_conda = plan, options, uses_conda

    # Data

    def own_files(self, wildcards: Any) -> list[str]:
        return self.plan.own_files(wildcards.collection)

    def released_own_files(self, wildcards: Any) -> list[str]:
        """Those that a batch of release 0.1 may rest on. A folder's would flood the command."""
        return self.own_files(wildcards) if self.plan.sources[wildcards.collection].table else []

    def own_source(self, wildcards: Any) -> dict[str, Any] | None:
        return self.plan.own_source(wildcards.collection)

    def published(self, wildcards: Any) -> str | None:
        return self.plan.sources[wildcards.collection].published

    def reader_code(self, wildcards: Any) -> str:
        module = "published" if self.published(wildcards) else "own"
        code = f"{fingerprint(f'hiddencause.suite.data.{module}')} {library_versions()}"
        if generator := self.plan.sources[wildcards.collection].python:
            code += digest(script_sources(self.plan.resolver.locate(generator)))
        return code

    # Noisy-OR

    def noisy_or_learners(self, wildcards: Any) -> dict[str, str]:
        """The study of designs compares experiments, so it has no use for other learners."""
        return {} if wildcards.name == "designs" else self.plan.noisy_or_learners

    def noisy_or_learner_code(self, wildcards: Any) -> list[str]:
        files = self.noisy_or_learners(wildcards).values()
        return [digest(script_sources(Path(file))) for file in files]

    # Methods

    def _method(self, wildcards: Any) -> PlannedMethod:
        return self.plan.entries[wildcards.method]

    def method_name(self, wildcards: Any) -> str:
        return self._method(wildcards).spec.name

    def method_spec(self, wildcards: Any) -> str:
        spec = self._method(wildcards).spec
        if spec.conda and not self._uses_conda:
            raise InputError(f"{spec.name} has its own conda environment: add `--sdm conda`.")
        return json.dumps(vars(spec))

    def method_environment(self, wildcards: Any) -> str | None:
        file = self._method(wildcards).environment
        return str(file) if file else None

    def method_megabytes(self, wildcards: Any) -> int:
        return math.ceil(self._method(wildcards).spec.memory) + _SUPERVISOR_MB

    def collection(self, wildcards: Any) -> str:
        return json.dumps(vars(self.plan.collections[wildcards.collection]))

    def batch_inputs(self, wildcards: Any) -> list[str]:
        method, data = self._method(wildcards), self.plan.collections[wildcards.collection].file
        files = [data] if data else []
        if method.warm_up_name:
            files.append(f"{self.plan.results}/warmed/{method.warm_up_name}")
        return files

    def _warmed(self, wildcards: Any) -> list[MethodSpec]:
        entries = self.plan.entries.values()
        return [entry.spec for entry in entries if entry.warm_up_name == wildcards.code]

    def warmed_name(self, wildcards: Any, output: Any) -> str:
        return self._warmed(wildcards)[0].name

    def warmed_methods(self, wildcards: Any, output: Any) -> list[dict[str, Any]]:
        """It takes `output`, so that a further method of the same code reruns nothing."""
        return list(map(asdict, self._warmed(wildcards)))

    def warmed_code(self, wildcards: Any) -> str:
        return self._warmed(wildcards)[0].code

    def warm_up_megabytes(self, wildcards: Any) -> int:
        return math.ceil(self._warmed(wildcards)[0].memory) + _SUPERVISOR_MB

    def batch_code(self, wildcards: Any) -> str:
        """What a batch depends on besides its method's spec and its input files."""
        spec = self._method(wildcards).spec
        code = "" if self.plan.collections[wildcards.collection].file else _simulation_code()
        if spec.kind == "answers":
            code += _folder_hash(Path(spec.target, wildcards.collection))
        return code

    def batch_minutes(self, wildcards: Any) -> int:
        runs = int(wildcards.stop) - int(wildcards.start)
        worst = runs * self._method(wildcards).spec.timeout / 60
        return min(math.ceil(worst) + 10, _LONGEST_JOB_MINUTES)

    # Studies

    def batch_files(self, wildcards: Any) -> list[str]:
        self._require(wildcards.study)
        return self._batch_files(wildcards.study)

    def _batch_files(self, study: str) -> list[str]:
        parts = self.plan.parts(study)
        return [str(file) for part in parts for series in part.series for file in series.files]

    def scoring_inputs(self, wildcards: Any) -> list[str]:
        published = [str(self.plan.compared_with)] if self.published_scores(wildcards) else []
        return self.batch_files(wildcards) + published

    def published_scores(self, wildcards: Any) -> dict[str, Any] | None:
        methods = self.plan.published_methods(wildcards.study)
        return {"file": str(self.plan.compared_with), "methods": methods} if methods else None

    def parts(self, wildcards: Any) -> list[dict[str, Any]]:
        return self._parts(wildcards.study)

    def _parts(self, study: str) -> list[dict[str, Any]]:
        return [asdict(part) for part in self.plan.parts(study)]

    def figure(self, wildcards: Any) -> dict[str, Any]:
        return self._figure(wildcards.study)

    def _figure(self, study: str) -> dict[str, Any]:
        own, chosen = self.plan.studies[study], self.plan.settings.figures
        tested = self.plan.method_under_test
        usual = [*own.shown_methods, tested] if own.shown_methods else []
        look = chosen.model_dump(include={"width", "font", "font_size"})
        return {
            "module": self._figure_module(study),
            "parts": self._parts(study),
            "lacking": list(self.plan.lacking(study)),
            "label": self.plan.settings.label,
            "look": look | {"method_under_test": tested},
            "shown_methods": chosen.methods or usual,
            "shown_data": chosen.data or own.shown_data or [],
        }

    def detail(self, wildcards: Any) -> dict[str, Any]:
        methods = self.plan.settings.figures.methods or []
        own = {"only": wildcards.data, "shown_methods": methods, "shown_data": []}
        return self._figure(wildcards.study) | own

    def details(self, study: str) -> list[str]:
        """The generators and tables whose own figures are built without being asked for."""
        collections = [part.collection for part in self.plan.parts(study)]
        bare = [name for each in collections for name in self.plan.tables_without_truth(each.name)]
        # A single table's graphs are the study's main figure.
        details = [name for name in bare if name != study][:_MOST_DETAILS]
        generators = dict.fromkeys(
            variant["generator"]
            for each in collections
            if not each.file
            for variant in each.variants
        )
        if self.plan.settings.figures.every_generator and self.plan.studies[study].shown_data:
            details += generators
        return details

    def _detail_files(self, study: str) -> list[str]:
        return [f"{self.plan.results}/figures/{study}/{name}.png" for name in self.details(study)]

    def figure_code(self, wildcards: Any) -> str:
        return self._figure_code(wildcards.study)

    def _figure_code(self, study: str) -> str:
        modules = ("hiddencause.suite.figures.rendering", self._figure_module(study))
        return " ".join(map(fingerprint, modules))

    def _figure_module(self, study: str) -> str:
        return f"hiddencause.suite.figures.studies.{self.plan.studies[study].figure}"

    def scores_of(self, study: str) -> str:
        return f"{self.plan.results}/scores/{study}.csv"

    def figure_files(self, study: str) -> list[str]:
        return [f"{self.plan.results}/figures/{study}.{kind}" for kind in ("png", "pdf", "csv")]

    def target_files(self, study: str) -> list[str]:
        """With its batches, or Snakemake would not miss the ones that a user deletes to redo."""
        self._require(study)
        data = [part.collection.file for part in self.plan.parts(study) if part.collection.file]
        tables = [f"{self.plan.results}/tables/{study}.{kind}" for kind in ("csv", "tex")]
        shown = [*self.figure_files(study), *tables, *self._detail_files(study)]
        return [*shown, self.scores_of(study), *self._batch_files(study), *data]

    def _require(self, study: str) -> None:
        if obstacle := self.plan.obstacle(study):
            raise InputError(f"Cannot build {study}. {obstacle}")

    # The report

    def all_target_files(self, wildcards: Any) -> list[str]:
        return [file for study in self.plan.targets for file in self.target_files(study)]

    def all_scores(self, wildcards: Any) -> list[str]:
        if not self.plan.targets:
            raise InputError(f"There is nothing to build. {' '.join(self.plan.left_out.values())}")
        return [self.scores_of(study) for study in self.plan.targets]

    def all_captions(self, wildcards: Any) -> list[str]:
        names = [
            name
            for study in self.plan.targets
            for name in (study, *(f"{study}/{detail}" for detail in self.details(study)))
        ]
        return [f"{self.plan.results}/captions/{name}.txt" for name in names]

    def all_figures_digest(self, wildcards: Any) -> str:
        described = [(self._figure(each), self._figure_code(each)) for each in self.plan.targets]
        return digest([json.dumps(described).encode()])

    def report(self, wildcards: Any) -> dict[str, Any]:
        return {
            "results": str(self.plan.results),
            "studies": self.plan.targets,
            "details": {study: self.details(study) for study in self.plan.targets},
            "offers": self._offers(),
            "left_out": self.plan.left_out,
            "options": self._options,
            "method_under_test": self.plan.method_under_test,
            "settings": self.plan.settings.model_dump(mode="json", exclude_defaults=True),
        }

    def _offers(self) -> dict[str, dict[str, Any]]:
        """By collection, the spec of each method that the report's studies give any of its data."""
        offers: dict[str, dict[str, Any]] = {}
        for study in (self.plan.studies[name] for name in self.plan.targets):
            for name in study.collections:
                offered = offers.setdefault(name, {})
                for entry in study.entries:
                    offered[entry.spec.name] = (
                        asdict(entry.spec) if self.plan.size(name, entry) else None
                    )
        return offers

    def report_code(self, wildcards: Any) -> str:
        template = (Path(__file__).parent / "report/report.html.j2").read_bytes()
        template += (Path(__file__).parents[1] / "output/page.css").read_bytes()
        return fingerprint("hiddencause.suite.report.page") + digest([template])


@cache
def _simulation_code() -> str:
    """Scoring draws each truth again, so answers must not outlive numpy's random streams."""
    return f"{fingerprint('hiddencause.datasets.synthetic')} {metadata.version('numpy')}"


@cache
def _folder_hash(folder: Path) -> str:
    files = sorted(folder.glob("*.json"))
    return digest(part for file in files for part in (file.name.encode(), file.read_bytes()))
