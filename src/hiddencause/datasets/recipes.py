"""Every generator as a row of settings. Naming and checking a data set simulates nothing."""

from collections.abc import Collection
from math import ceil
from numbers import Real
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, model_validator

from hiddencause.errors import InputError, unknown

Probability = Annotated[float, Field(ge=0, le=1)]
Positive = Annotated[float, Field(gt=0)]
#: The ends of a uniform distribution.
Range = tuple[Positive, Positive]
Share = Annotated[float, Field(ge=0, lt=1)]
Shape = Literal["normal", "uniform", "laplace", "exponential"]
#: Lets one number stand for a range with equal ends.
_ONE_OR_TWO = BeforeValidator(lambda ends: (ends, ends) if isinstance(ends, Real) else ends)

MAX_VARIABLES = 5000
MAX_CELLS = 10**9
MAX_GROUPS = 1000
#: The settings that every data set's name spells out.
SIZES = ("variables", "rows", "confounders", "children")


class Recipe(BaseModel):
    """The settings of a simulation. The defaults are those of `sparse`."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    variables: int = Field(default=50, ge=2, le=MAX_VARIABLES)
    rows: int = Field(default=1000, ge=2)
    confounders: int = Field(default=1, ge=0)
    #: Of each confounder. With the graph "regulators" it is the fewest.
    children: int = Field(default=10, ge=0)
    #: The share of a confounder's children that earlier confounders also have.
    overlap: Share = 0.0
    #: Every two confounders correlate within this range.
    cause_correlation: Annotated[tuple[Share, Share], _ONE_OR_TWO] = (0.0, 0.0)
    #: The chance that one confounder causes another.
    cause_edge_probability: Probability = 0.0
    cause_shape: Shape = "normal"
    #: Whether each child follows its confounder along a line or along a curve of its own.
    confounding: Literal["linear", "curved"] = "linear"
    #: If not 0, each confounder sorts the rows into this many groups and shifts their means.
    groups: int = Field(default=0, ge=0, le=MAX_GROUPS)

    graph: Literal["random", "attachment", "blocks", "regulators", "example"] = "random"
    #: Mean number of neighbours in the graphs "random" and "regulators".
    degree: float = Field(default=2.0, ge=0)
    #: Replaces `degree` in the graph "random"; in "blocks" it holds between blocks.
    edge_probability: Probability | None = None
    block_size: int = Field(default=10, ge=1)
    block_probability: Probability = 0.5
    #: The chance that a child, of a hidden or an observed parent, is also caused by a sibling.
    siblings: Probability = 0.0
    #: Which edges may enter a confounded set.
    incoming: Literal["any", "outside", "identifiable"] = "any"

    #: Sizes of the weights, which get random signs, or the variance of normal weights.
    weights: Range | Positive = (0.5, 2.0)
    #: The same for the confounders' weights; by default as `weights`.
    loadings: Range | Positive | None = None
    #: The paper's α, drawn once a data set, by which all loadings are multiplied.
    strength: Annotated[Range, _ONE_OR_TWO] = (1.0, 1.0)
    confounder_deviation: Positive = 1.0
    #: Standard deviation of each variable's noise.
    noise: Annotated[Range, _ONE_OR_TWO] = (0.7, 1.4)
    noise_shape: Shape = "normal"
    #: The share of the noise's variance that comes from minor causes, which the truth omits.
    misfit: Share = 0.0
    #: Consecutive rows of one subject.
    repeats: int = Field(default=1, ge=1)
    #: The share of each cause's and each noise's variance that stays with the subject.
    intraclass_correlation: Share = 0.7

    mechanism: Literal["linear", "tanh"] = "linear"
    standardise: bool = False
    exponentiate: bool = False
    #: The share of the population that never enters the table: the lowest in a sum of variables.
    selection: float = Field(default=0.0, ge=0, le=0.99)
    #: The share of each recorded column's variance that is error, which no child inherits.
    measurement_error: Share = 0.0
    response: Literal["continuous", "five-point", "yes-no", "rare-yes", "many-zeros", "counts"] = (
        "continuous"
    )
    #: Whether every setting but the sizes is drawn anew for each table.
    random_traits: bool = False

    @property
    def drawn_rows(self) -> int:
        """Before selection."""
        return round(self.rows / (1 - self.selection))

    @property
    def subjects(self) -> int:
        return ceil(self.drawn_rows / self.repeats)

    @property
    def linear(self) -> bool:
        """Whether the weights are slopes between the recorded columns."""
        distorted = self.exponentiate or self.measurement_error or self.selection
        return self.mechanism == "linear" and self.response == "continuous" and not distorted

    @property
    def shared_children(self) -> int:
        return int(self.overlap * self.children)

    def unread_settings(self) -> set[str]:
        """The settings that the other settings leave without effect."""
        if self.random_traits:
            return set(Recipe.model_fields) - {*SIZES, "random_traits"}
        of_blocks = {"edge_probability", "block_size", "block_probability"}
        read = {
            "random": {"degree"} if self.edge_probability is None else {"edge_probability"},
            "blocks": of_blocks,
            "regulators": {"degree"},
        }.get(self.graph, set())
        fixed = {"siblings", "overlap", "incoming"} if self.graph == "example" else set()
        of_subjects = {"intraclass_correlation"} if self.repeats == 1 else set()
        of_causes = {"cause_correlation", "cause_edge_probability", "cause_shape", "confounding"}
        of_numbers = of_causes if self.groups else set()
        return ({"degree", *of_blocks} - read) | fixed | of_subjects | of_numbers

    @model_validator(mode="after")
    def _check_sizes(self) -> Self:
        needed = self.confounders * self.children - (self.confounders - 1) * self.shared_children
        if self.confounders and self.children < 2:
            raise ValueError("a confounder needs at least 2 children")
        if self.confounders and needed > self.variables:
            raise ValueError(
                f"{self.confounders} confounders of {self.children} children need "
                f"{needed} variables, but there are {self.variables}"
            )
        if self.groups == 1:
            raise ValueError("a grouping needs at least 2 groups")
        if self.cause_edge_probability and any(self.cause_correlation):
            raise ValueError("set cause_correlation or cause_edge_probability, not both")
        if self.drawn_rows * self.variables > MAX_CELLS:
            raise ValueError(f"rows times variables may be at most {MAX_CELLS:,}")
        shape = (self.variables, self.confounders, self.children)
        if self.graph == "example" and shape not in ((6, 1, 3), (6, 0, 0)):
            raise ValueError("the example has 6 variables and at most 1 confounder, of 3 children")
        for name, ends in self:
            if isinstance(ends, tuple) and ends[0] > ends[1]:
                raise ValueError(f"{name} must be [low, high], not {list(ends)}")
        return self


_ROOT_THREE = 3**0.5
_SMALL = Recipe(variables=20, children=6, standardise=True)
_RELATED = Recipe(
    variables=30,
    confounders=4,
    children=5,
    cause_correlation=(0.3, 0.6),
    degree=1,
    incoming="outside",
    weights=(0.3, 0.8),
    loadings=(0.7, 1.4),
    noise=(0.8, 1.2),
    standardise=True,
)

GENERATORS = {
    "dense": Recipe(
        edge_probability=0.3,
        weights=3.0,
        strength=(1, 8),
        confounder_deviation=_ROOT_THREE,
        noise=(_ROOT_THREE, _ROOT_THREE),
    ),
    "hubs": Recipe(
        graph="attachment", incoming="outside", weights=1.0, strength=(1, 8), noise=(1, 1)
    ),
    "sparse": Recipe(),
    "standardised": Recipe(standardise=True),
    "identifiable": Recipe(incoming="identifiable", noise=(1, 1)),
    "curved": Recipe(mechanism="tanh"),
    "skewed": Recipe(standardise=True, exponentiate=True),
    "modular": Recipe(graph="blocks", edge_probability=0.01, weights=(0.1, 0.6), noise=(1, 1)),
    "tangled": Recipe(
        confounders=3, children=8, overlap=0.25, siblings=0.3, weights=(0.1, 1), loadings=(0.3, 1.5)
    ),
    "hidden-hub": Recipe(
        graph="regulators",
        children=5,
        siblings=0.25,
        weights=(0.1, 1),
        noise=(0.3, 1),
        standardise=True,
    ),
    "example": Recipe(graph="example", variables=6, children=3),
    "related": _RELATED,
    "misfit": _RELATED.model_copy(update={"misfit": 0.3}),
    **{
        response: _SMALL.model_copy(update={"response": response})
        for response in ("five-point", "yes-no", "rare-yes", "many-zeros", "counts")
    },
    "noisy": _SMALL.model_copy(update={"measurement_error": 0.1}),
    "repeated": _SMALL.model_copy(update={"rows": 480, "repeats": 12}),
    "non-normal": _SMALL.model_copy(update={"noise_shape": "uniform", "cause_shape": "uniform"}),
    "batches": Recipe(
        variables=20, children=6, groups=3, weights=(0.3, 0.8), loadings=(1.5, 2.5), noise=(1, 1)
    ),
    "varied": Recipe(variables=30, confounders=2, children=6, random_traits=True),
}


def find_recipe(generator: str, **settings: Any) -> Recipe:
    """A generator's settings with some changed."""
    _require_known("generator", generator, GENERATORS)
    for setting in settings:
        _require_known("generator setting", setting, Recipe.model_fields)
    merged = dict(GENERATORS[generator]) | settings
    if merged["confounders"] == 0:
        # Null data must be the same whichever set size was asked for.
        merged["children"] = 0
    try:
        recipe = Recipe(**merged)
    except ValidationError as error:
        first = error.errors()[0]
        place = f"{first['loc'][0]}: " if first["loc"] else ""
        problem = first["msg"].removeprefix("Value error, ")
        raise InputError(f"Cannot simulate {generator!r}: {place}{problem}.") from error
    # A sweep of a setting that is never read would show noise as if it were an effect.
    unread = recipe.unread_settings()
    for setting, value in _changes(generator, recipe).items():
        if setting in unread and value is not None:
            raise InputError(
                f"Cannot simulate {generator!r}: {setting} has no effect with its other settings."
            )
    return recipe


def dataset_name(generator: str, number: int, **settings: Any) -> str:
    """Such as `sparse-m50-n1000-1x10-7`. Equal data sets get equal names, safe as file names."""
    recipe = find_recipe(generator, **settings)
    sizes = f"m{recipe.variables}-n{recipe.rows}-{recipe.confounders}x{recipe.children}"
    changes = [
        f"{name}_{'_'.join(map(str, value)) if isinstance(value, tuple) else value}"
        for name, value in _changes(generator, recipe).items()
        if name not in SIZES
    ]
    return "-".join([generator, sizes, *changes, str(number)])


def _changes(generator: str, recipe: Recipe) -> dict[str, Any]:
    return {name: value for name, value in recipe if value != getattr(GENERATORS[generator], name)}


def _require_known(kind: str, name: str, known: Collection[str]) -> None:
    if name not in known:
        raise InputError(unknown(kind, name, known))
