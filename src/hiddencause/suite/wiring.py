"""Each rule's inputs and job description, worked out from the plan.

A description holds what its result depends on and nothing else; that is why adding a method
reruns no other, and editing a figure reruns no method.
"""

import math
from dataclasses import asdict
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Any

from hiddencause.errors import InputError
from hiddencause.sources import digest, fingerprint
from hiddencause.suite.job import job
from hiddencause.suite.planning.methods import Entry, library_versions
from hiddencause.suite.planning.plan import Plan

_SUITE = "hiddencause.suite"
#: The entrant holds its own hash, and an edit to the runner should not redo days of runs.
_NO_CODE = "-"
#: Batches are sized to take a fraction of this, and most clusters allow it.
_LONGEST_JOB_MINUTES = 12 * 60
#: For the process that feeds the worker.
_SUPERVISOR_MB = 500


class Wiring:
    """`wildcards` is Snakemake's object of that name."""

    def __init__(self, plan: Plan, options: list[str], uses_conda: bool) -> None:
        self.plan, self._options, self._uses_conda = plan, options, uses_conda

    def own_files(self, wildcards: Any) -> list[str]:
        return self.plan.own_files(wildcards.collection)

    def prepare(self, wildcards: Any) -> str:
        if published := self.plan.sources[wildcards.collection].published:
            code = f"{fingerprint(f'hiddencause.datasets.{published}')} {library_versions()}"
            return job(f"{_SUITE}.data.published:prepare_published", code, published=published)
        table, truth = self.own_files(wildcards)
        name, module = wildcards.collection, f"{_SUITE}.data.own"
        code = f"{fingerprint(module)} {library_versions()}"
        return job(f"{module}:prepare_own", code, name=name, table=table, truth=truth)

    def warm_up(self, wildcards: Any) -> str:
        entrant = vars(self._entry(wildcards).entrant)
        return job(f"{_SUITE}.execution.batches:warm_up", _NO_CODE, entrant=entrant)

    def _entry(self, wildcards: Any) -> Entry:
        return self.plan.entries[wildcards.method]

    def method_name(self, wildcards: Any) -> str:
        return self._entry(wildcards).entrant.name

    def batch_inputs(self, wildcards: Any) -> list[str]:
        entry, data = self._entry(wildcards), self.plan.collections[wildcards.collection].file
        files = [data] if data else []
        if entry.entrant.warm_up and not entry.environment:
            files.append(f"{self.plan.results}/runs/{entry.folder}/warmed")
        return files

    def environment(self, wildcards: Any) -> str | None:
        file = self._entry(wildcards).environment
        return str(file) if file else None

    def batch(self, wildcards: Any) -> str:
        entrant = self._entry(wildcards).entrant
        if entrant.conda and not self._uses_conda:
            raise InputError(f"{entrant.name} has its own conda environment: add `--sdm conda`.")
        collection = self.plan.collections[wildcards.collection]
        code = _NO_CODE if collection.file else _simulation_code()
        if entrant.kind == "answers":
            code += _folder_hash(Path(entrant.target, wildcards.collection))
        return job(
            f"{_SUITE}.execution.batches:run_batch",
            code,
            entrant=vars(entrant),
            collection=vars(collection),
            start=int(wildcards.start),
            stop=int(wildcards.stop),
        )

    def batch_megabytes(self, wildcards: Any) -> int:
        return math.ceil(self._entry(wildcards).entrant.memory) + _SUPERVISOR_MB

    def batch_minutes(self, wildcards: Any) -> int:
        runs = int(wildcards.stop) - int(wildcards.start)
        worst = runs * self._entry(wildcards).entrant.timeout / 60
        return min(math.ceil(worst) + 10, _LONGEST_JOB_MINUTES)

    def batch_files(self, wildcards: Any) -> list[str]:
        return self._batch_files(wildcards.study)

    def _batch_files(self, study: str) -> list[str]:
        parts = self.plan.parts(study)
        return [str(file) for part in parts for series in part.series for file in series.files]

    def score(self, wildcards: Any) -> str:
        parts = [asdict(part) for part in self.plan.parts(wildcards.study)]
        return job(f"{_SUITE}.scores.scoring:score_study", study=wildcards.study, parts=parts)

    def draw(self, wildcards: Any) -> str:
        return self._draw(wildcards.study)

    def _draw(self, study: str) -> str:
        module = f"hiddencause.suite.figures.studies.{self.plan.studies[study].figure}"
        return job(
            f"{_SUITE}.figures.rendering:draw_figure",
            code=fingerprint(f"{_SUITE}.figures.rendering") + fingerprint(module),
            module=module,
            scores=self.scores_of(study),
            parts=[asdict(part) for part in self.plan.parts(study)],
            label=self.plan.settings.label,
            method_under_test=self.plan.method_under_test,
        )

    def scores_of(self, study: str) -> str:
        return f"{self.plan.results}/scores/{study}.csv"

    def figure_files(self, study: str) -> list[str]:
        return [f"{self.plan.results}/figures/{study}.{kind}" for kind in ("png", "pdf", "csv")]

    def target_files(self, study: str) -> list[str]:
        """With its batches, or Snakemake would not miss the ones that a user deletes to redo."""
        if obstacle := self.plan.obstacle(study):
            raise InputError(f"Cannot build {study}. {obstacle}")
        return [*self.figure_files(study), self.scores_of(study), *self._batch_files(study)]

    def all_target_files(self, wildcards: Any) -> list[str]:
        return [file for study in self.plan.targets for file in self.target_files(study)]

    def all_scores(self, wildcards: Any) -> list[str]:
        if not self.plan.targets:
            raise InputError(f"There is nothing to build. {' '.join(self.plan.left_out.values())}")
        return [self.scores_of(study) for study in self.plan.targets]

    def all_captions(self, wildcards: Any) -> list[str]:
        return [f"{self.plan.results}/captions/{study}.txt" for study in self.plan.targets]

    def gather(self, wildcards: Any) -> str:
        # Snakemake skips the report's own checks once an `ancient` input is to be remade, so a
        # changed figure must reach the report by way of this job.
        figures = digest(self._draw(study).encode() for study in self.plan.targets)
        code = fingerprint(f"{_SUITE}.scores.files") + figures
        return job(f"{_SUITE}.scores.files:gather_scores", code, files=self.all_scores(wildcards))

    def report(self, wildcards: Any) -> str:
        template = (Path(__file__).parent / "report/report.html.j2").read_bytes()
        return job(
            f"{_SUITE}.report.page:write_report",
            code=fingerprint(f"{_SUITE}.report.page") + digest([template]),
            results=str(self.plan.results),
            studies=self.plan.targets,
            left_out=self.plan.left_out,
            options=self._options,
            method_under_test=self.plan.method_under_test,
            settings=self.plan.settings.model_dump(mode="json", exclude_defaults=True),
        )


@cache
def _simulation_code() -> str:
    """Scoring draws each truth again, so answers must not outlive numpy's random streams."""
    return f"{fingerprint('hiddencause.datasets.synthetic')} {metadata.version('numpy')}"


@cache
def _folder_hash(folder: Path) -> str:
    files = sorted(folder.glob("*.json"))
    return digest(part for file in files for part in (file.name.encode(), file.read_bytes()))
