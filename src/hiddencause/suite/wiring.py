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
from hiddencause.suite.planning.methods import PlannedMethod, library_versions
from hiddencause.suite.planning.plan import Plan

#: Batches are sized to take a fraction of this, and most clusters allow it.
_LONGEST_JOB_MINUTES = 12 * 60
#: For the process that feeds the worker.
_SUPERVISOR_MB = 500


class Wiring:
    """`wildcards` is Snakemake's object of that name."""

    def __init__(self, plan: Plan, options: list[str], uses_conda: bool) -> None:
        """`options` are the command-line arguments that chose the plan's settings."""
        self.plan, self._options, self._uses_conda = plan, options, uses_conda

    # Data

    def own_files(self, wildcards: Any) -> list[str]:
        return self.plan.own_files(wildcards.collection)

    def published(self, wildcards: Any) -> str | None:
        return self.plan.sources[wildcards.collection].published

    def reader_code(self, wildcards: Any) -> str:
        module = "published" if self.published(wildcards) else "own"
        return f"{fingerprint(f'hiddencause.suite.data.{module}')} {library_versions()}"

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
        if method.spec.warm_up and not method.environment:
            files.append(f"{self.plan.results}/runs/{method.folder}/warmed")
        return files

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

    def parts(self, wildcards: Any) -> list[dict[str, Any]]:
        return self._parts(wildcards.study)

    def _parts(self, study: str) -> list[dict[str, Any]]:
        return [asdict(part) for part in self.plan.parts(study)]

    def figure(self, wildcards: Any) -> dict[str, Any]:
        return self._figure(wildcards.study)

    def _figure(self, study: str) -> dict[str, Any]:
        return {
            "module": self._figure_module(study),
            "parts": self._parts(study),
            "lacking": list(self.plan.lacking(study)),
            "label": self.plan.settings.label,
            "method_under_test": self.plan.method_under_test,
        }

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
        return [*self.figure_files(study), self.scores_of(study), *self._batch_files(study)]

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
        return [f"{self.plan.results}/captions/{study}.txt" for study in self.plan.targets]

    def all_figures_digest(self, wildcards: Any) -> str:
        described = [(self._figure(each), self._figure_code(each)) for each in self.plan.targets]
        return digest([json.dumps(described).encode()])

    def report(self, wildcards: Any) -> dict[str, Any]:
        return {
            "results": str(self.plan.results),
            "studies": self.plan.targets,
            "left_out": self.plan.left_out,
            "options": self._options,
            "method_under_test": self.plan.method_under_test,
            "settings": self.plan.settings.model_dump(mode="json", exclude_defaults=True),
        }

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
