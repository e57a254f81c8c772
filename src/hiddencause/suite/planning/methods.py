"""From the config's methods to runnable ones: grids expanded, files found and hashed."""

import re
import shutil
from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Any

from hiddencause.errors import InputError, unknown
from hiddencause.methods.registry import METHODS, find_method
from hiddencause.sources import digest, fingerprint, script_sources
from hiddencause.suite import WORKFLOW_ROOT
from hiddencause.suite.config.settings import (
    ExtraMethod,
    MethodSettings,
    Settings,
    params_grid,
)
from hiddencause.suite.planning.collection import shown
from hiddencause.suite.planning.method_spec import MethodSpec

#: A new version of one of these may change a built-in method's answers.
_LIBRARIES = "numpy pandas scipy numba scikit-learn causal-learn flopsearch pymc"


@dataclass(frozen=True)
class PlannedMethod:
    """A method's spec, and how its runs are arranged."""

    spec: MethodSpec
    #: Its key in the config, which the points of a grid share.
    family: str
    batch: int
    environment: Path | None

    @property
    def warm_up_name(self) -> str | None:
        """Built-in methods of one module share its kernels, and so the job that compiles them."""
        if not self.spec.warm_up or self.environment:
            return None
        is_builtin = self.spec.kind == "builtin"
        return self.spec.target.rpartition(".")[2] if is_builtin else f"own-{self.folder}"

    @property
    def folder(self) -> str:
        """The name, where that is safe in a path."""
        name = self.spec.name
        safe = re.sub(r"[^a-z0-9+-]+", "_", name.lower())[:60]
        return name if safe == name else f"{safe}-{digest([name.encode()])[:8]}"


class MethodResolver:
    """`folders` are where a relative path in the config may point, after the working folder."""

    def __init__(self, settings: Settings, folders: Sequence[Path] = ()) -> None:
        self._settings, self._folders = settings, [Path(), *folders]
        self.extras = [
            entry
            for name, own in settings.extra_methods.items()
            for entry in self._extra(name, own)
        ]

    def locate(self, path: str, folders: Sequence[Path] = ()) -> Path:
        places = [folder / Path(path).expanduser() for folder in [*self._folders, *folders]]
        for place in places:
            if place.exists():
                return place
        tried = " or ".join(dict.fromkeys(str(place.absolute()) for place in places))
        raise InputError(f"The config names {path!r}, but there is no {tried}.")

    def find(self, name: str) -> list[PlannedMethod]:
        """The entries of a built-in method, of an extra one, or of one point of its grid."""
        found = [entry for entry in self.extras if name in (entry.family, entry.spec.name)]
        if not found and not _is_builtin(name):
            raise InputError(unknown("method", name, [*self._settings.extra_methods, *METHODS]))
        return found or [self.builtin(name)]

    def builtin(self, name: str) -> PlannedMethod:
        name = find_method(name).name
        return self._builtin(name, name, self._settings.method_settings.get(name, MethodSettings()))

    def at_threshold(self, name: str, params: dict[str, Any]) -> PlannedMethod:
        return _at_point(self.builtin(name), params, named=list(params))

    def _builtin(self, name: str, builtin: str, own: MethodSettings) -> PlannedMethod:
        method = find_method(builtin)
        entry = self._entry(name, "builtin", method.module, own)
        spec = replace(
            entry.spec,
            params={**method.params, **own.params},
            code=f"{fingerprint(method.module)} {library_versions()}",
            max_variables=min(method.max_variables, own.max_variables or method.max_variables),
            accepts_gaps=method.accepts_gaps,
            accepts_wide=method.accepts_wide,
            repeatable=method.repeatable,
            warm_up=True,
        )
        return replace(entry, spec=_migrated(spec))

    def _entry(
        self, name: str, kind: str, target: Any, own: MethodSettings, **more: Any
    ) -> PlannedMethod:
        environment = self.locate(own.conda, [WORKFLOW_ROOT]).absolute() if own.conda else None
        spec = MethodSpec(
            name,
            kind,
            target,
            timeout=own.timeout or self._settings.timeout,
            memory=own.memory or self._settings.memory,
            params_on=own.params_on,
            standardise=own.standardise,
            max_variables=own.max_variables,
            max_variables_on=own.max_variables_on,
            conda=own.conda is not None,
            environment=digest([environment.read_bytes()]) if environment else "",
            **more,
        )
        return PlannedMethod(spec, name, own.batch or self._settings.batch, environment)

    def _extra(self, name: str, own: ExtraMethod) -> Iterable[PlannedMethod]:
        if _is_builtin(name):
            raise InputError(f"The extra method {name!r} has a built-in method's name; rename it.")
        if own.builtin:
            # Its other settings carry over, so that only what the user changes differs.
            usual = self._settings.method_settings.get(own.builtin, MethodSettings())
            changed = own.model_dump(include=set(MethodSettings.model_fields), exclude_unset=True)
            changed["params"] = usual.params
            changed.setdefault("params_on", _without(usual.params_on, own.params))
            base = self._builtin(name, own.builtin, usual.model_copy(update=changed))
        else:
            target, code = self._source(name, own)
            traits = {"code": code, "warm_up": own.warm_up, "accepts_gaps": own.accepts_gaps}
            base = self._entry(name, own.kinds[0], target, own, **traits)
        varied = [key for key, each in own.params.items() if isinstance(each, list) and each[1:]]
        return [_at_point(base, point, varied) for point in params_grid(own.params)]

    def _source(self, name: str, own: ExtraMethod) -> tuple[Any, str]:
        """An extra method's target, and a hash of the files behind it."""
        if own.python:
            file = self.locate(own.python)
            if not file.is_file():
                raise InputError(f"`python` of {name!r} must be a file, and {file} is not.")
            return str(file), digest(script_sources(file))
        if own.answers:
            # Its hash is taken a collection at a time, so that new answers keep the old ones.
            return str(self.locate(own.answers)), ""
        words = [self._word(str(word)) for word in own.command or ()]
        if not any("{output}" in word for word in words):
            raise InputError(f'The command of {name!r} needs "{{output}}", the file it writes.')
        files = [Path(word) for word in words if _is_file(Path(word))]
        # Installing a missing program must rerun the rows that failed for want of it.
        found = bytes([bool(own.conda or shutil.which(words[0]))])
        return words, digest([found, *(text for file in files for text in script_sources(file))])

    def _word(self, word: str) -> str:
        """A command's word, which may name a file beside the config file."""
        if not _is_file(Path(word)):
            for folder in self._folders:
                if _is_file(folder / word):
                    return str(folder / word)
        return word


def _at_point(base: PlannedMethod, point: dict[str, Any], named: Sequence[str]) -> PlannedMethod:
    """Its name spells out the `named` parameters, which therefore hold on every generator."""
    spec, spelt = base.spec, ",".join(f"{key}={shown(point[key])}" for key in named)
    params_on = _without(spec.params_on, named)
    name = f"{spec.name}[{spelt}]" if spelt else spec.name
    changed = _migrated(replace(spec, name=name, params=spec.params | point, params_on=params_on))
    return replace(base, spec=changed)


def _migrated(spec: MethodSpec) -> MethodSpec:
    """A stored config may give `cdhc` a number of `threads`, which never changed its answer."""
    if (spec.kind, spec.target) != ("builtin", METHODS["cdhc"].module):
        return spec
    params = {key: value for key, value in spec.params.items() if key != "threads"}
    return replace(spec, params=params, params_on=_without(spec.params_on, ["threads"]))


def _without(params_on: dict[str, dict], keys: Container[str]) -> dict[str, dict]:
    return {
        data: {key: value for key, value in params.items() if key not in keys}
        for data, params in params_on.items()
    }


@cache
def library_versions() -> str:
    return " ".join(map(metadata.version, _LIBRARIES.split()))


def _is_builtin(name: str) -> bool:
    return name.lower() in map(str.lower, METHODS)


def _is_file(path: Path) -> bool:
    try:
        return path.is_file()
    except OSError:
        # A word such as an inline script can be longer than any file name.
        return False
