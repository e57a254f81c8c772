"""The jobs of the three noisy-OR studies: draw models, run each learner in a worker, and score."""

import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import combinations, product
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from hiddencause.noisy_or.bayesian_network import BayesianNetwork
from hiddencause.noisy_or.conditioning import ec_links, id_disturbances, id_links
from hiddencause.noisy_or.em import EM, every_link
from hiddencause.noisy_or.experiments import Experiments
from hiddencause.noisy_or.learning import fit_disturbances, learn
from hiddencause.noisy_or.likelihood import Likelihood
from hiddencause.noisy_or.model import Graph, NoisyOr
from hiddencause.noisy_or.ordering import causal_order, total_effects
from hiddencause.noisy_or.simulation import HiddenCauses, InteractiveOr, run_experiments
from hiddencause.suite.execution.isolation import Worker

Answer = Graph | NoisyOr | BayesianNetwork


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
) -> None:
    rows = []
    with Worker(_load, timeout, memory) as worker:
        for number in range(*numbers):
            for task in _STUDIES[study](number, **sizes):
                name = "-".join(f"{key}{value}" for key, value in task.facts.items())
                for method in task.methods:
                    predicts = isinstance(task.truth, NoisyOr)
                    outcome = worker.call(method, task.experiments, predicts)
                    run = {key: getattr(outcome, key) for key in ("status", "reason", "seconds")}
                    answer = outcome.value or _no_links(len(task.experiments.variables))
                    rows.append(
                        {"study": f"noisy_or_{study}", "dataset": f"{study}-{name}-{number}"}
                        | {"method": method, **run, **task.facts, **score(task.truth, answer)}
                    )
    pd.DataFrame(rows).to_csv(output, index=False)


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


_STUDIES: dict[str, Callable[..., Iterator[Task]]] = {
    "accuracy": _accuracy,
    "scaling": _scaling,
    "robustness": _robustness,
}


def answer_with(method: str, experiments: Experiments, predicts: bool = True) -> Answer:
    """The poster's learners as published, or what `fit` does by default."""
    ordering = causal_order(experiments, total_effects(experiments))
    order = ordering.order
    if method == "bn":
        return BayesianNetwork.fit(experiments, order)
    if method == "id":
        return id_disturbances(experiments, id_links(experiments, order).graph)
    if method == "em":
        start = ec_links(experiments, ordering).graph
        return EM(Likelihood(experiments, order)).fit(start, every_link(start))
    learned = learn(experiments, ordering, None if method == "default" else method)
    if not predicts:
        return learned.estimate.graph
    return learned.model or fit_disturbances(experiments, learned.estimate.graph)


def _load() -> Callable[..., Answer]:
    """Compile the kernels off the clock."""
    random = np.random.default_rng(0)
    experiments = run_experiments(HiddenCauses.draw(3, random), 100, random)
    answer_with("default", experiments)
    return answer_with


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
