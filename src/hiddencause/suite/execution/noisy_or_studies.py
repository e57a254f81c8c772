"""The jobs of the noisy-OR studies: draw models, run each learner in a worker, and score."""

import zlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from itertools import combinations, product
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from hiddencause.noisy_or.bayesian_network import BayesianNetwork
from hiddencause.noisy_or.covering import sufficient_design
from hiddencause.noisy_or.experiments import Experiments
from hiddencause.noisy_or.learning import fit_disturbances
from hiddencause.noisy_or.model import Graph, NoisyOr
from hiddencause.noisy_or.simulation import (
    Design,
    HiddenCauses,
    InteractiveOr,
    knock_outs,
    run_experiments,
    single_interventions,
)
from hiddencause.suite.execution.isolation import Outcome, Worker
from hiddencause.suite.execution.noisy_or_learners import Answer, load_ours, load_own


@dataclass(frozen=True)
class Task:
    #: The columns of scores.csv that describe the data set.
    facts: dict[str, Any]
    truth: Graph | NoisyOr
    experiments: Experiments
    methods: tuple[str, ...]


def run_batch(
    output: Path,
    study: str,
    numbers: list[int],
    sizes: dict[str, Any],
    timeout: float,
    memory: float,
    learners: Mapping[str, str] | None = None,
) -> None:
    """`learners` are the user's own, each with its file."""
    rows = []
    with ExitStack() as stack:
        ours = stack.enter_context(Worker(load_ours, timeout, memory))
        theirs = {
            method: stack.enter_context(Worker(partial(load_own, file), timeout, memory))
            for method, file in (learners or {}).items()
        }
        for number in range(*numbers):
            for task in _STUDIES[study](number, **sizes):
                name = "-".join(f"{key}{value}" for key, value in task.facts.items())
                predicts = isinstance(task.truth, NoisyOr)
                outcomes = {m: ours.call(m, task.experiments, predicts) for m in task.methods}
                outcomes |= {m: own.call(task.experiments, number) for m, own in theirs.items()}
                rows += [
                    {"study": f"noisy_or_{study}", "dataset": f"{study}-{name}-{number}"}
                    | {"method": method, **_scored(task, outcome)}
                    for method, outcome in outcomes.items()
                ]
    pd.DataFrame(rows).to_csv(output, index=False)


def _scored(task: Task, outcome: Outcome) -> dict[str, Any]:
    answer = outcome.value or _no_links(len(task.experiments.variables))
    if isinstance(task.truth, NoisyOr) and isinstance(answer, Graph):
        answer = fit_disturbances(task.experiments, answer)
    run = {key: getattr(outcome, key) for key in ("status", "reason", "seconds")}
    return run | task.facts | score(task.truth, answer)


def _random(*key: object) -> np.random.Generator:
    """Seeded by what it is for, so that more models or sizes change none of the others."""
    return np.random.default_rng(zlib.crc32(repr(key).encode()))


def _accuracy(number: int, variables: int, rows: list[int]) -> Iterator[Task]:
    model = HiddenCauses.draw(variables, _random("accuracy", variables, number))
    for size in rows:
        experiments = run_experiments(model, size, _random("accuracy", variables, number, size))
        facts = {"variables": variables, "rows": size}
        yield Task(facts, model.tabulated(), experiments, ("id", "ec", "em", "default"))


def _scaling(number: int, variables: list[int], rows: list[int]) -> Iterator[Task]:
    for width, size in product(variables, rows):
        model = HiddenCauses.draw(width, _random("scaling", width, number))
        experiments = run_experiments(model, size, _random("scaling", width, number, size))
        yield Task({"variables": width, "rows": size}, model.graph, experiments, ("ec",))


def _robustness(
    number: int, variables: int, rows: int, confounding: list[float], interaction: list[float]
) -> Iterator[Task]:
    for kappa, gamma in product(confounding, interaction):
        model = InteractiveOr.draw(variables, kappa, gamma, _random("robustness", number))
        experiments = run_experiments(model, rows, _random("robustness", number, kappa, gamma))
        facts = {"variables": variables, "rows": rows, "confounding": kappa, "interaction": gamma}
        yield Task(facts, model, experiments, ("bn", "em"))


def _designs(number: int, variables: int, rows: list[int]) -> Iterator[Task]:
    model = HiddenCauses.draw(variables, _random("designs", variables, number))
    designs: dict[str, Design] = {
        "randomise each": single_interventions(variables),
        "knock out each": knock_outs(variables),
        "planned": [(), *sufficient_design(variables)],
    }
    for total, (name, design) in product(rows, designs.items()):
        random = _random("designs", variables, number, total, name)
        experiments = run_experiments(model, max(1, total // len(design)), random, design)
        facts = {"variables": variables, "rows": total, "design": name}
        yield Task(facts, model.tabulated(), experiments, ("default",))


_STUDIES: dict[str, Callable[..., Iterator[Task]]] = {
    "accuracy": _accuracy,
    "scaling": _scaling,
    "robustness": _robustness,
    "designs": _designs,
}


def _no_links(variables: int) -> NoisyOr:
    """What a failed run is scored as. Only a small model's P(E) is ever read."""
    states = 1 << min(variables, 14)
    graph = Graph(np.arange(variables), np.zeros((variables, variables)))
    return NoisyOr(graph, np.full(states, 1 / states))


def score(truth: Graph | NoisyOr, answer: Answer) -> dict[str, float]:
    scores: dict[str, float] = {}
    if not isinstance(answer, BayesianNetwork):
        true, found = (
            each.graph if isinstance(each, NoisyOr) else each for each in (truth, answer)
        )
        scores |= link_errors(true.links, found.links)
    if isinstance(truth, NoisyOr) and not isinstance(answer, Graph):
        distances = [
            np.abs(truth.distribution(pair) - answer.distribution(pair)).sum() / 2
            for pair in combinations(range(len(truth.graph.order)), 2)
        ]
        scores["total_variation"] = float(np.mean(distances))
    return scores


def link_errors(true: np.ndarray, found: np.ndarray) -> dict[str, float]:
    """A link with the wrong direction is both missing and extra."""
    pairs = len(true) * (len(true) - 1) / 2
    return {
        "link_rmse": float(np.sqrt(((found - true) ** 2).sum() / pairs)),
        "true_links": int((true != 0).sum()),
        "missing_links": int(((true != 0) & (found == 0)).sum()),
        "extra_links": int(((true == 0) & (found != 0)).sum()),
        "wrong_signs": int((true * found < 0).sum()),
    }
