"""The noisy-OR figures in docs/noisy-or.md, measured on freshly drawn models.

python benchmarks/noisy_or.py [speed] [accuracy] [large] [honesty] [intervals] [--seed N]
"""

import argparse
import logging
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import product

import numpy as np
import pandas as pd
from clocks import seconds
from threadpoolctl import threadpool_limits

from hiddencause.noisy_or import FittedModel, fit
from hiddencause.noisy_or.experiments import Experiments
from hiddencause.noisy_or.likelihood import Expectation, Likelihood
from hiddencause.noisy_or.model import NoisyOr
from hiddencause.noisy_or.prediction import Question
from hiddencause.noisy_or.simulation import HiddenCauses, InteractiveOr, knock_outs, run_experiments
from hiddencause.noisy_or.transforms import reorder, silence_table, state_values
from hiddencause.suite.execution.noisy_or_learners import answer_with
from hiddencause.suite.execution.noisy_or_studies import link_errors

ROWS = 10_000


def dense_e_step(data: Likelihood, strengths: np.ndarray, disturbances: np.ndarray) -> Expectation:
    """The E-step by the poster's 2ⁿ by 2ⁿ matrix P(X | E), with its products left to BLAS."""
    size = len(data.order)
    silence, values = silence_table(strengths), state_values(size)
    prior = np.column_stack([disturbances, (~values * disturbances).T])
    log_likelihood, gradient = 0.0, np.zeros(1 << size)
    hits, trials = np.zeros((2, 2, size, size))
    for randomised, states, counts in data.experiments:
        matrix = np.ones((1, 1))
        for position in range(size):
            half, smaller = 1 << position, matrix
            q = silence[half : 2 * half, None]
            if randomised[position]:
                matrix = np.tile(smaller / 2, (2, 2))
                continue
            matrix = np.zeros((2 * half, 2 * half))
            np.multiply(smaller, q, out=matrix[:half, :half])
            np.multiply(smaller, 1 - q, out=matrix[half:, :half])
            matrix[half:, half:] = smaller
        joint = (matrix @ prior)[states]
        log_likelihood += counts @ np.log(joint[:, 0])
        gradient += np.bincount(states, counts / joint[:, 0], 1 << size) @ matrix

        undisturbed = joint[:, 1:] * (counts / joint[:, 0])[:, None] * ~randomised
        rows, halves = values[:, states], 1 << np.arange(size)
        fires = np.maximum(1 - silence[halves + states[:, None] % halves], 1e-300)
        active = np.stack([~rows, rows])
        trials += np.triu(active @ undisturbed, 1)
        hits += np.triu(active @ (undisturbed * rows.T / fires), 1)
    return Expectation(log_likelihood, gradient, hits, trials)


def speed(random: np.random.Generator) -> None:
    for size in (8, 10, 12):
        model = HiddenCauses.draw(size, random).tabulated()
        data = Likelihood(run_experiments(model, ROWS, random), model.graph.order)
        strengths = np.triu(model.graph.strengths().clip(min=0.02), 1)
        point = strengths, reorder(model.disturbances, data.order)
        for ours, theirs in zip(data.expect(*point), dense_e_step(data, *point), strict=True):
            np.testing.assert_allclose(ours, theirs, rtol=1e-9)
        fast = seconds(partial(data.expect, *point))
        dense = seconds(partial(dense_e_step, data, *point))
        print(f"E-step, {size} variables: {1000 * fast:.3f} ms, {dense / fast:.0f} times faster")


def measure(truth: HiddenCauses | NoisyOr, data: Experiments, method: str | None) -> dict:
    started = time.process_time()
    model = fit(data, method)
    spent = time.process_time() - started
    true, found = truth.graph.links, np.zeros_like(truth.graph.links)
    covered = []
    for link in model.links.itertuples():
        pair = data.variables.index(link.source), data.variables.index(link.target)
        found[pair] = link.sign * link.strength
        if true[pair]:
            covered.append(link.low <= link.sign * true[pair] <= link.high)
    scores = link_errors(true, found)
    scores["wrong"] = scores["missing_links"] + scores["extra_links"] + scores.pop("wrong_signs")
    if isinstance(truth, HiddenCauses):
        dependent = np.triu(truth.reach.T @ truth.reach > 0, 1)
        pairs = model.confounding[["first", "second"]].map(data.variables.index).to_numpy(int)
        right = dependent[pairs[:, 0], pairs[:, 1]].sum()
        scores |= {
            "pairs_found": right / max(1, dependent.sum()),
            "false_pairs": len(pairs) - right,
        }
    return scores | {
        "coverage": np.mean(covered),
        "rejected": model.adequacy.fits is False,
        "seconds": spent,
        "method": model.method,
    }


def report(
    title: str,
    draw: Callable[[], HiddenCauses | NoisyOr],
    models: int,
    random: np.random.Generator,
    method: str | None = None,
) -> None:
    truths = (draw() for _ in range(models))
    runs = pd.DataFrame(measure(t, run_experiments(t, ROWS, random), method) for t in truths)
    used = dict(Counter(runs.pop("method")))
    means = ", ".join(f"{name} {mean:.3g}" for name, mean in runs.mean().items())
    worst = f"worst RMSE {runs['link_rmse'].max():.3f}, most wrong {runs['wrong'].max()}"
    print(f"{title}, {method or 'default'} {used}:\n    {means}; {worst}", flush=True)


def hidden_causes(size: int, models: int, random: np.random.Generator, method=None) -> None:
    report(f"{size} variables", partial(HiddenCauses.draw, size, random), models, random, method)


def accuracy(random: np.random.Generator) -> None:
    for method in ("id", "ec", "em"):
        hidden_causes(6, 100, random, method)
    errors = []
    for truth in [HiddenCauses.draw(6, random) for _ in range(100)]:
        answer = answer_with("em", run_experiments(truth, ROWS, random))
        errors.append(link_errors(truth.graph.links, answer.graph.links)["link_rmse"])
    print(f"6 variables, EM with a link for every pair: link_rmse {np.mean(errors):.3g}")
    hidden_causes(12, 20, random)
    hidden_causes(16, 10, random)


def large(random: np.random.Generator) -> None:
    hidden_causes(20, 1, random)
    for size, models in ((100, 20), (200, 10), (500, 1)):
        hidden_causes(size, models, random, "ec")


def honesty(random: np.random.Generator) -> None:
    """Models that the default's shortcuts, or noisy-OR itself, do not suit."""

    def arbitrary() -> NoisyOr:
        model = HiddenCauses.draw(11, random).tabulated()
        return replace(model, disturbances=random.dirichlet(np.full(2**11, 0.5)))

    report("11 variables, Dirichlet P(E)", arbitrary, 10, random)
    for interaction in (0, 0.25, 1):
        draw = partial(InteractiveOr.draw, 6, 0.5, interaction, random)
        report(f"6 variables, interaction {interaction}", draw, 100, random)


def prediction_is_covered(
    truth: NoisyOr, model: FittedModel, random: np.random.Generator
) -> tuple[bool, float]:
    """For a random question with one variable set and, half the time, another seen."""
    event, forced, seen = random.permutation(len(model.variables))[:3].tolist()
    do, given = (
        {forced: random.integers(2)},
        {seen: random.integers(2)} if random.random() < 0.5 else {},
    )
    true = Question({event: True}, do, given).answer(truth)
    named = (
        {model.variables[v]: value for v, value in each.items()} for each in ({event: 1}, do, given)
    )
    low, high = model.interval(*named)
    return low <= true <= high, high - low


def intervals(random: np.random.Generator) -> None:
    for held, structured, rows in product((False, True), (True, False), (200, 1000, ROWS)):
        links, predictions, true_links = [], [], 0
        for size in [5] * 30 + [8] * 15 + [11] * 5:
            truth = HiddenCauses.draw(size, random).tabulated()
            if not structured:
                truth = replace(truth, disturbances=random.dirichlet(np.full(2**size, 0.5)))
            model = fit(run_experiments(truth, rows, random, knock_outs(size) if held else None))
            true_links += np.count_nonzero(truth.graph.links)
            for link in model.links.itertuples():
                pair = model.variables.index(link.source), model.variables.index(link.target)
                if true := link.sign * truth.graph.links[pair]:
                    links.append((link.low <= true <= link.high, link.high - link.low))
            predictions += [prediction_is_covered(truth, model, random) for _ in range(5)]
        print(
            f"{'knock-outs' if held else 'randomised'}, "
            f"{'hidden causes' if structured else 'Dirichlet'}, "
            f"{rows} rows: {len(links) / true_links:.0%} of links found; cover and mean width of "
            f"links {np.mean(links, axis=0).round(3)}, "
            f"of predictions {np.mean(predictions, axis=0).round(3)}",
            flush=True,
        )


if __name__ == "__main__":
    parts = {part.__name__: part for part in (speed, accuracy, large, honesty, intervals)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(parts), help=", ".join(parts))
    parser.add_argument("--seed", type=int, default=2011)
    args = parser.parse_args()
    logging.disable()
    with threadpool_limits(1):
        warm_up = np.random.default_rng(0)
        fit(run_experiments(HiddenCauses.draw(3, warm_up), 100, warm_up))
        for name in args.parts:
            parts[name](np.random.default_rng(args.seed))
