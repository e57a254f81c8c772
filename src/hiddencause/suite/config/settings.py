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
Params = dict[str, Annotated[JsonValue, BeforeValidator(_with_numbers)]]
TargetName = Annotated[str, Field(pattern=r"^[A-Za-z][A-Za-z0-9_-]{0,59}$")]


class MethodSettings(Section):
    params: Params = {}
    #: Those that differ on single generators or collections.
    params_on: dict[str, Params] = {}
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
    #: A folder of NAME.csv, each with its truth in NAME.json if it has one.
    folder: str | None = None
    #: A file that defines `generate(seed, **params)`.
    python: str | None = None
    params: Params = {}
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
        return params_grid(self.params) if self.python else grid(self.axes())

    @property
    def is_drawn(self) -> bool:
        """Whether there are as many data sets as one asks for."""
        return bool(self.generator or self.python)

    @model_validator(mode="after")
    def _check(self) -> Self:
        sources = [self.generator, self.published, self.table, self.folder, self.python]
        if sum(map(bool, sources)) != 1 or (self.truth and not self.table):
            raise ValueError("give one of generator, python, folder, or a table and its truth")
        if self.params and not self.python:
            raise ValueError("params are the arguments of a `python` generator")
        if [] in self.params.values():
            raise ValueError("a list in params is a sweep and needs a value; [[]] passes a list")
        if self.model_extra and not grid(self.axes()):
            advice = "go under params" if self.python else "set values of a generator"
            raise ValueError(f"{', '.join(self.model_extra)} must {advice}")
        for variant in grid(self.axes()):
            find_recipe(**variant)
        return self


class StudySettings(Section):
    #: Collections. A study without any has rules of its own that write its scores.
    datasets: Names = []
    methods: list[str] | Literal["ablation"] = []
    #: Those of them that run unless the config's `methods` asks for others; by default all.
    usual_methods: Names | None = None
    #: Whether the user's methods join.
    open: bool = True
    #: A module of `hiddencause.suite.figures.studies`; by default the study's name.
    figure: str | None = None
    #: For a built-in method, further settings at which it runs.
    thresholds: dict[str, list[Params]] = {}
    #: What the main figure holds, besides the user's methods; by default all. The numbers hold all.
    shown_methods: Names | None = None
    shown_data: Names | None = None


class FigureSettings(Section):
    #: In inches.
    width: float = Field(default=6.75, ge=3, le=30)
    font: str = "DejaVu Sans"
    #: In points, of the axes' labels.
    font_size: float = Field(default=8, ge=4, le=24)
    #: Exactly what every figure shows, in place of each study's own choice.
    methods: Names | None = None
    data: Names | None = None
    #: Whether the figures of single generators are built without being asked for.
    every_generator: bool = False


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
    #: The number of each simulated setting's first data set. Others give fresh tables.
    first_table: int | None = Field(default=None, ge=0)
    #: A published run, whose scores stand in for runs of the built-in methods.
    compare_with: str | None = None
    figures: FigureSettings = FigureSettings()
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


def params_grid(params: Mapping[str, Any]) -> list[dict[str, Any]]:
    return grid({key: each if isinstance(each, list) else [each] for key, each in params.items()})


def load_settings(overrides: Mapping[str, Any]) -> Settings:
    preset = overrides.get("preset", PRESETS[0])
    if preset not in PRESETS:
        raise InputError(unknown("preset", preset, PRESETS))
    layers = [read_config(WORKFLOW_ROOT / "config" / f"{name}.yaml") for name in ("common", preset)]
    shipped = merge(*layers, {"preset": preset})
    for key in ("datasets", "studies"):
        # Otherwise a misspelt name would be reported as a new entry that lacks its keys.
        for name, entry in overrides[key].items() if _is_mapping(overrides, key) else ():
            sources = {"generator", "table", "folder", "python", "datasets"}
            is_new = isinstance(entry, dict) and sources & set(entry)
            if name not in shipped[key] and not is_new:
                raise InputError(f"In the config, {key}: {unknown('name', name, shipped[key])}")
    for name, entry in overrides["studies"].items() if _is_mapping(overrides, "studies") else ():
        if name in shipped["studies"] and isinstance(entry, dict) and "methods" in entry:
            # The preset's choice was among other methods.
            choices = {"usual_methods": None, "shown_methods": None}
            shipped["studies"][name] = shipped["studies"][name] | choices
    try:
        return Settings.model_validate(merge(shipped, overrides))
    except ValidationError as error:
        first = error.errors()[0]
        place = f", {'.'.join(map(str, first['loc']))}" if first["loc"] else ""
        problem = first["msg"].removeprefix("Value error, ").rstrip(".")
        raise InputError(f"In the config{place}: {problem}.") from error


def _is_mapping(config: Mapping[str, Any], key: str) -> bool:
    return isinstance(config.get(key), dict)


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
