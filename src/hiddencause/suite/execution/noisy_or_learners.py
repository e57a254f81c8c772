"""The learners of the noisy-OR studies: ours, and a user's own."""

from collections.abc import Callable, Mapping
from functools import partial
from graphlib import CycleError, TopologicalSorter
from typing import Any

import numpy as np
import pandas as pd

from hiddencause.noisy_or.bayesian_network import BayesianNetwork
from hiddencause.noisy_or.conditioning import ec_links, id_disturbances, id_links
from hiddencause.noisy_or.em import EM, every_link
from hiddencause.noisy_or.experiments import Experiments
from hiddencause.noisy_or.learning import fit_disturbances, learn
from hiddencause.noisy_or.likelihood import Likelihood
from hiddencause.noisy_or.model import MAX_STRENGTH, Graph, NoisyOr
from hiddencause.noisy_or.ordering import causal_order, total_effects
from hiddencause.noisy_or.simulation import HiddenCauses, as_table, run_experiments
from hiddencause.suite.execution.isolation import Failure
from hiddencause.suite.execution.worker import load_file

Answer = Graph | NoisyOr | BayesianNetwork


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


def load_ours() -> Callable[..., Answer]:
    """Compile the kernels off the clock."""
    random = np.random.default_rng(0)
    experiments = run_experiments(HiddenCauses.draw(3, random), 100, random)
    answer_with("default", experiments)
    return answer_with


def load_own(file: str) -> Callable[..., Answer]:
    return partial(_own_answer, load_file(file))


def _own_answer(discover: Callable[..., Any], experiments: Experiments, seed: int) -> Answer:
    np.random.seed(seed)
    answer = discover(as_table(experiments), seed)
    try:
        return read_answer(answer, experiments.variables)
    except (TypeError, ValueError, KeyError) as error:
        problem = f"it lacks {error}" if isinstance(error, KeyError) else error
        raise Failure("invalid", f"The answer is not a noisy-OR model: {problem}.") from error


def read_answer(answer: Any, names: tuple[str, ...]) -> Graph | NoisyOr:
    """From links alone, or from a mapping with `links` and perhaps `disturbances`."""
    parts = answer if isinstance(answer, Mapping) else {"links": getattr(answer, "links", answer)}
    listed = parts["links"]
    if isinstance(listed, pd.DataFrame):
        signed = listed["strength"] * listed.get("sign", 1)
        listed = zip(listed["source"], listed["target"], signed, strict=True)
    links = np.zeros((len(names), len(names)))
    for source, target, strength in listed:
        if not {source, target} <= set(names) or not abs(strength) <= 1:
            raise ValueError(f"{(source, target, strength)} is not two columns and -1 to 1")
        links[names.index(source), names.index(target)] = strength
    try:
        parents = dict(enumerate(np.flatnonzero(column).tolist() for column in links.T))
        order = np.array(list(TopologicalSorter(parents).static_order()))
    except CycleError:
        raise ValueError("its links form a cycle") from None
    graph = Graph(order, links.clip(-MAX_STRENGTH, MAX_STRENGTH))
    if parts.get("disturbances") is None:
        return graph
    table = np.asarray(parts["disturbances"], dtype=float)
    if table.shape != (2,) * len(names) or table.min() < 0 or not np.isclose(table.sum(), 1):
        raise ValueError("`disturbances` must be a distribution with an axis for each column")
    return NoisyOr(graph, table.ravel(order="F"))
