"""The `noisy_or` part of the config. The defaults are the full studies; `quick` shrinks them."""

from typing import Annotated, Any

from pydantic import Field, PositiveInt, field_validator

from hiddencause.suite.config.sections import Section

Sizes = Annotated[list[PositiveInt], Field(min_length=1)]
Shares = Annotated[list[Annotated[float, Field(ge=0, le=1)]], Field(min_length=1)]
#: Every double intervention is tabulated, for the truth and for each answer.
Tabulated = Annotated[int, Field(ge=3, le=14)]

BUILT_IN_LEARNERS = ("id", "ec", "em", "bn", "default")
_TENTHS = [step / 10 for step in range(11)]


class _Study(Section):
    #: Random models, and how many of them one job takes.
    models: PositiveInt
    batch: PositiveInt = 20


class Accuracy(_Study):
    models: PositiveInt = 100
    variables: Tabulated = 8
    #: In each experiment.
    rows: Sizes = [100, 300, 1000, 3000, 10_000, 30_000, 100_000]


class Scaling(_Study):
    models: PositiveInt = 20
    batch: PositiveInt = 10
    variables: list[Annotated[int, Field(ge=2, le=1000)]] = Field(
        default=[10, 20, 50, 100, 200], min_length=1
    )
    rows: Sizes = [1000, 10_000]


class Robustness(_Study):
    models: PositiveInt = 30
    variables: Tabulated = 5
    rows: PositiveInt = 5000
    confounding: Shares = _TENTHS
    interaction: Shares = _TENTHS


class Designs(_Study):
    models: PositiveInt = 100
    variables: Tabulated = 8
    #: In all the experiments of a design together.
    rows: Sizes = [1000, 3000, 10_000, 30_000, 100_000]


class NoisyOrSettings(Section):
    accuracy: Accuracy = Accuracy()
    scaling: Scaling = Scaling()
    robustness: Robustness = Robustness()
    designs: Designs = Designs()
    #: The user's own learners, each with its Python file.
    learners: dict[str, str] = {}

    @field_validator("learners")
    @classmethod
    def _check_names(cls, learners: dict[str, str]) -> dict[str, str]:
        for name in learners.keys() & set(BUILT_IN_LEARNERS):
            raise ValueError(f"{name!r} is a built-in learner's name; rename yours")
        return learners

    def batches(self, study: str) -> list[str]:
        """The model numbers of each job, as `start-stop`."""
        own: _Study = getattr(self, study)
        models = own.models
        return [
            f"{start}-{min(start + own.batch, models)}" for start in range(0, models, own.batch)
        ]

    def sizes(self, study: str) -> dict[str, Any]:
        """What decides a model's scores, as against how many models there are."""
        return getattr(self, study).model_dump(exclude={"models", "batch"})
