"""95% intervals for the listed links, allowing for how they were chosen and fitted."""

import numpy as np
from scipy.special import ndtr

from hiddencause.noisy_or.contrasts import Z_95, link_threshold
from hiddencause.noisy_or.experiments import Experiments
from hiddencause.noisy_or.learning import Learned, rows_are_ample
from hiddencause.noisy_or.moments import moment_estimates


def link_bounds(experiments: Experiments, learned: Learned) -> tuple[np.ndarray, np.ndarray]:
    """The lowest and highest strength of each `[source, target]`."""
    graph, errors, z = learned.estimate.graph, learned.estimate.errors, learned.estimate.z
    size, strengths = len(graph.order), np.abs(graph.links)
    low, high = strengths - Z_95 * errors, strengths + Z_95 * errors
    if learned.method == "pairwise" or (
        learned.method == "em" and not rows_are_ample(experiments.rows, size)
    ):
        strengths, errors = moment_estimates(experiments, graph)
        low = np.minimum(low, strengths - Z_95 * errors)
        high = np.maximum(high, strengths + Z_95 * errors)
    elif z is not None:
        chosen = (strengths > 0) & ~experiments.constraints.required
        share = _lowest_mean(z[chosen], link_threshold(size)) / z[chosen]
        low[chosen] = np.minimum(low[chosen], 1 - (1 - strengths[chosen]) ** share)
    return low.clip(min=0), high.clip(max=1)


def _lowest_mean(z: np.ndarray, threshold: float) -> np.ndarray:
    """The lower bound on the mean of |z|, given that it passed the threshold.

    A link that only just passed was probably lucky, and may be far weaker than it looks.
    """
    low, high = np.zeros_like(z), z
    for _ in range(40):
        mean = (low + high) / 2
        as_large = ndtr(mean - z) / (ndtr(mean - threshold) + ndtr(-mean - threshold))
        low, high = np.where(as_large < ndtr(-Z_95), (mean, high), (low, mean))
    return low
