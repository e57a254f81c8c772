"""The config: config/common.yaml, then a preset, then the user's own keys, all checked."""

import itertools
import math
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import yaml
from pydantic import (
    AfterValidator,
    BeforeValidator,
    ByteSize,
    ConfigDict,
    Field,
    JsonValue,
    PositiveFloat,
    PositiveInt,
    TypeAdapter,
    ValidationError,
    model_validator,
)

from hiddencause.datasets.recipes import Recipe, find_recipe
from hiddencause.errors import InputError, unknown
from hiddencause.suite import WORKFLOW_ROOT
from hiddencause.suite.config.noisy_or_settings import NoisyOrSettings
from hiddencause.suite.config.sections import Section

PRESETS = ("quick", "reference", "paper")
_LARGEST_GRID = 1000


def _megabytes(amount: Any) -> Any:
    if isinstance(amount, str) and re.search(r"[a-zA-Z]", amount):
        return TypeAdapter(ByteSize).validate_python(amount) / 10**6
    return amount


def _enough_memory(megabytes: float) -> float:
    if megabytes < 100:
        raise ValueError("a bare number is in MB, and Python alone needs 100; write 2000 or '2 GB'")
    return megabytes


def _method_name(name: str) -> str:
    if not name.isprintable() or not re.match(r"[^\s=+@-]", name):
        raise ValueError("a name is one line, and starts with neither a space nor = + - @")
    return name


def _as_list(value: Any) -> Any:
    """`--config methods=cdhc,ges` arrives as one string."""
    return [part.strip() for part in value.split(",")] if isinstance(value, str) else value


def _with_numbers(value: Any) -> Any:
    """YAML reads 1e-3 as text, which no one who writes it means."""
    if isinstance(value, list):
        return [_with_numbers(each) for each in value]
    is_number = isinstance(value, str) and re.fullmatch(r"-?\d+\.?\d*[eE][+-]?\d{1,2}", value)
    return float(value) if is_number else value


Count = Annotated[int, Field(ge=0, le=100_000)]
Megabytes = Annotated[float, BeforeValidator(_megabytes), AfterValidator(_enough_memory)]
MethodName = Annotated[str, AfterValidator(_method_name)]
Names = Annotated[list[str], BeforeValidator(_as_list)]
TargetName = Annotated[str, Field(pattern=r"^[A-Za-z][A-Za-z0-9_-]{0,59}$")]


class MethodSettings(Section):
    params: dict[str, Annotated[JsonValue, BeforeValidator(_with_numbers)]] = {}
    #: Wall seconds and memory for one data set; by default the config's own.
    timeout: PositiveFloat | None = None
    memory: Megabytes | None = None
    #: Runs in one job.
    batch: PositiveInt | None = None
    #: Larger tables get no row. The second holds limits for single generators.
    max_variables: PositiveInt | None = None
    max_variables_on: dict[str, PositiveInt] = {}
    #: Whether the method gets columns of variance 1: always, or on the generators listed.
    standardise: bool | list[str] = False
    #: An environment file, used under `--sdm conda`.
    conda: str | None = None


class ExtraMethod(MethodSettings):
    python: str | None = None
    command: Annotated[list[str | int | float], Field(min_length=1)] | None = None
    builtin: str | None = None
    #: A folder of network files that were computed elsewhere.
    answers: str | None = None
    #: Whether a first call on a tiny table, off the clock, lets the method compile.
    warm_up: bool = False
    #: Whether it takes NaN for a missing value; otherwise it gets a completed table.
    accepts_gaps: bool = False

    @property
    def kinds(self) -> list[str]:
        return [kind for kind in ("python", "command", "builtin", "answers") if getattr(self, kind)]

    @model_validator(mode="after")
    def _check(self) -> Self:
        if len(self.kinds) != 1:
            raise ValueError("give exactly one of python, command, builtin and answers")
        if [] in self.params.values():
            raise ValueError("a list in params is a grid and needs a value; [[]] passes a list")
        return self


class CollectionSettings(Section):
    """Data sets from one source. Any other key is a generator's setting, and a list sweeps it."""

    model_config = ConfigDict(extra="allow")

    generator: Names | None = None
    published: Literal["reged", "sos", "real_tables", "gene_networks"] | None = None
    table: str | None = None
    truth: str | None = None
    #: Data sets of each setting, and smaller numbers for slow methods.
    count: Count | None = None
    fewer: dict[str, Count] = {}

    @classmethod
    def known_keys(cls) -> list[str]:
        return [*cls.model_fields, *Recipe.model_fields]

    def axes(self) -> dict[str, list[Any]]:
        """The values of each generator setting."""
        axes = {"generator": self.generator or []}
        for name, value in (self.model_extra or {}).items():
            # For a setting such as `weights`, two numbers are one range.
            takes_range = "tuple" in str(Recipe.model_fields[name].annotation)
            sweeps = isinstance(value, list) and (
                not takes_range or len(value) != 2 or any(isinstance(part, list) for part in value)
            )
            axes[name] = value if sweeps else [value]
        return axes

    def variants(self) -> list[dict[str, Any]]:
        return grid(self.axes())

    @model_validator(mode="after")
    def _check(self) -> Self:
        sources = [self.generator, self.published, self.table]
        if sum(map(bool, sources)) != 1 or bool(self.table) != bool(self.truth):
            raise ValueError("give either a generator, or a table and its truth")
        if self.model_extra and not self.variants():
            raise ValueError(f"{', '.join(self.model_extra)} must set values of a generator")
        for variant in self.variants():
            find_recipe(**variant)
        return self


class StudySettings(Section):
    #: Collections. A study without any has rules of its own that write its scores.
    datasets: Names = []
    methods: list[str] | Literal["ablation"] = []
    #: Whether the user's methods join.
    open: bool = True
    #: A module of `hiddencause.suite.figures.studies`; by default the study's name.
    figure: str | None = None


class Settings(Section):
    preset: str
    label: str = ""
    #: The studies to build and the built-in methods to run; by default all.
    targets: Names | None = None
    methods: Names | None = None
    method_under_test: str
    #: Replaces the `count` of every simulated collection.
    count: Annotated[Count, Field(gt=0)] | None = None
    #: Multiplies their counts, those of slow methods too, and rounds up.
    scale: float = Field(default=1, gt=0, le=1000)
    timeout: PositiveFloat
    memory: Megabytes
    batch: PositiveInt
    method_settings: dict[str, MethodSettings] = {}
    datasets: dict[TargetName, CollectionSettings]
    studies: dict[TargetName, StudySettings]
    noisy_or: NoisyOrSettings = NoisyOrSettings()
    extra_methods: dict[MethodName, ExtraMethod] = {}
    extra_datasets: dict[TargetName, CollectionSettings] = {}


def grid(axes: Mapping[str, list[Any]]) -> list[dict[str, Any]]:
    if (points := math.prod(map(len, axes.values()))) > _LARGEST_GRID:
        raise InputError(f"A grid has {points:,} points; the limit is {_LARGEST_GRID:,}.")
    return [dict(zip(axes, values, strict=True)) for values in itertools.product(*axes.values())]


def load_settings(overrides: Mapping[str, Any]) -> Settings:
    preset = overrides.get("preset", PRESETS[0])
    if preset not in PRESETS:
        raise InputError(unknown("preset", preset, PRESETS))
    layers = [read_config(WORKFLOW_ROOT / "config" / f"{name}.yaml") for name in ("common", preset)]
    shipped = merge(*layers, {"preset": preset})
    for key in ("datasets", "studies"):
        # Otherwise a misspelt name would be reported as a new entry that lacks its keys.
        for name, entry in overrides[key].items() if isinstance(overrides.get(key), dict) else ():
            is_new = isinstance(entry, dict) and {"generator", "table", "datasets"} & set(entry)
            if name not in shipped[key] and not is_new:
                raise InputError(f"In the config, {key}: {unknown('name', name, shipped[key])}")
    try:
        return Settings.model_validate(merge(shipped, overrides))
    except ValidationError as error:
        first = error.errors()[0]
        place = f", {'.'.join(map(str, first['loc']))}" if first["loc"] else ""
        problem = first["msg"].removeprefix("Value error, ").rstrip(".")
        raise InputError(f"In the config{place}: {problem}.") from error


def read_config(path: Path) -> dict[str, Any]:
    try:
        content = yaml.safe_load(path.read_bytes())
    except (OSError, yaml.YAMLError) as error:
        raise InputError(f"Cannot read the config file {path}: {error}") from error
    if not isinstance(content, dict):
        raise InputError(f"The config file {path} must hold `key: value` lines.")
    return content


def merge(*layers: Mapping[str, Any]) -> dict[str, Any]:
    """As Snakemake does: mappings merge key by key, and anything else is replaced."""
    merged: dict[str, Any] = {}
    for layer in layers:
        for key, value in layer.items():
            both = isinstance(value, Mapping) and isinstance(merged.get(key), Mapping)
            merged[key] = merge(merged[key], value) if both else value
    return merged
