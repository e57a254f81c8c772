"""The suite's own jobs, on made-up answers, so that scoring and drawing need no method's time."""

import gzip
import json
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scoring import half_right

from hiddencause.suite.config.settings import load_settings
from hiddencause.suite.data.published import prepare_published
from hiddencause.suite.execution.noisy_or_studies import run_batch
from hiddencause.suite.planning.batch_files import FORMAT_VERSION
from hiddencause.suite.planning.plan import Plan
from hiddencause.suite.planning.study import Part
from hiddencause.suite.wiring import Wiring


def wire(**config: Any) -> Wiring:
    return Wiring(Plan(load_settings(config)), options=[], uses_conda=False)


def studies_of(count: int) -> dict[str, Any]:
    """A config with `count` data sets of each setting, and one generator in place of many."""
    settings = load_settings({"preset": "paper"})
    datasets = {name: {"count": count} for name in settings.datasets}
    for name in (
        "main",
        "unconfounded",
        "small",
        "many_confounders",
        "untidy",
        "untidy_unconfounded",
    ):
        datasets[name]["generator"] = "sparse"
    datasets["more_rows"]["rows"] = [100, 3000]
    datasets["more_variables"]["variables"] = [10, 20]
    own = {"own": {"generator": "sparse", "count": count}}
    one_model = {name: {"models": 1} for name in ("accuracy", "scaling", "robustness", "designs")}
    one_model["scaling"]["variables"] = [10, 20]
    return {"preset": "paper", "datasets": datasets, "extra_datasets": own, "noisy_or": one_model}


def stage(wiring: Wiring, study: str, count: int) -> None:
    """Write what the study's first job reads: batches, or for noisy-OR its scores."""
    plan, scores = wiring.plan, Path(wiring.scores_of(study))
    scores.parent.mkdir(parents=True, exist_ok=True)
    for part in plan.parts(study):
        if data := part.collection.file:
            Path(data).parent.mkdir(exist_ok=True)
            prepare_published(Path(data), Path(f"{data}.problem"), part.collection.name)
        _write_batches(part)
    if not plan.parts(study):
        name, settings = study.removeprefix("noisy_or_"), plan.settings
        run_batch(
            scores, name, [0, 1], settings.noisy_or.sizes(name), settings.timeout, settings.memory
        )
        pd.concat([pd.read_csv(scores)] * count).to_csv(scores, index=False)


def _write_batches(part: Part) -> None:
    missing = [series for series in part.series if not series.files[0].exists()]
    size, random = max((series.size for series in missing), default=0), np.random.default_rng(0)
    datasets = [part.collection.dataset(index) for index in range(size)]
    for series in missing:
        Path(series.folder).mkdir(parents=True)
        for path, start, stop in zip(series.files, series.cuts, series.cuts[1:], strict=False):
            lines: list[dict] = [{"format_version": FORMAT_VERSION}]
            for index in range(start, stop):
                answer = replace(half_right(datasets[index].truth), confidence=random.random())
                run = {"index": index, "dataset": datasets[index].name, "status": "ok"}
                run |= {"method": path.parents[1].name, "reason": "", "answer": answer.to_dict()}
                lines.append(run | dict.fromkeys(("seconds", "wall_seconds"), random.random()))
            path.write_bytes(gzip.compress("\n".join(map(json.dumps, lines)).encode(), 1))
