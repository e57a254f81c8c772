"""The settings of one `varied` table. No method should be tuned on these tables."""

from typing import Any

from numpy.random import Generator

from hiddencause.datasets.recipes import SIZES, Recipe

_SHAPES = ("uniform", "laplace", "exponential")
_RESPONSES = ("five-point", "yes-no", "rare-yes", "many-zeros", "counts")
#: The chance of each departure from a linear model with independent normal inputs.
_DEPARTURE = 0.15


def draw_recipe(sized: Recipe, random: Generator) -> Recipe:
    """A recipe with the sizes of `sized`, and every other trait drawn at random."""

    def one_of(*choices: Any) -> Any:
        return choices[random.integers(len(choices))]

    def sizes(low: float, high: float) -> tuple[float, float]:
        least = random.uniform(low, high)
        return least, least * random.uniform(1.5, 3)

    traits = {
        "graph": one_of("random", "attachment", "blocks", "regulators"),
        "degree": random.uniform(0.5, 4),
        "block_size": one_of(5, 8, 12),
        "block_probability": random.uniform(0.2, 0.6),
        "siblings": one_of(0, random.uniform(0, 0.4)),
        "incoming": one_of("any", "any", "outside"),
        "overlap": one_of(0, random.uniform(0, 0.4)),
        "weights": sizes(0.1, 0.6),
        "loadings": sizes(0.3, 0.9),
        "noise": sizes(0.4, 0.8),
        "standardise": one_of(False, True),
    }
    departures = (
        lambda: {"noise_shape": one_of(*_SHAPES)},
        lambda: {"mechanism": "tanh"},
        lambda: {"misfit": random.uniform(0.1, 0.4)},
        lambda: {"measurement_error": random.uniform(0.02, 0.2)},
        lambda: {"selection": random.uniform(0.1, 0.5)},
        lambda: {"repeats": one_of(2, 4, 8), "intraclass_correlation": random.uniform(0.2, 0.7)},
        lambda: {"response": one_of(*_RESPONSES)},
        lambda: one_of({"cause_correlation": (0.2, 0.6)}, {"cause_edge_probability": 0.6}),
        lambda: one_of({"cause_shape": one_of(*_SHAPES)}, {"confounding": "curved"}),
    )
    for departure in departures:
        if random.random() < _DEPARTURE:
            traits |= departure()
    if "response" not in traits and random.random() < _DEPARTURE:
        traits |= {"standardise": True, "exponentiate": True}
    return Recipe(**{size: getattr(sized, size) for size in SIZES}, **traits)
