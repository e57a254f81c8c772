"""A method as the suite runs it: built in or the user's, with one choice of parameters."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from hiddencause.tables.limits import fewest_rows


@dataclass(frozen=True)
class MethodSpec:
    """Everything here can change a result, so a change to any field reruns the method."""

    name: str
    #: `builtin`, `python`, `command` or `answers`.
    kind: str
    #: By kind: a module, a file, a command's words or a folder.
    target: Any
    timeout: float
    memory: float
    params: dict[str, Any] = field(default_factory=dict)
    #: Those that differ on single generators.
    params_on: dict[str, dict[str, Any]] = field(default_factory=dict)
    #: A hash of the method's source.
    code: str = ""
    standardise: bool | list[str] = False
    max_variables: int | None = None
    max_variables_on: dict[str, int] = field(default_factory=dict)
    accepts_gaps: bool = False
    accepts_wide: bool = True
    repeatable: bool = True
    warm_up: bool = False
    conda: bool = False
    #: A hash of its conda environment file.
    environment: str = ""

    def fits(self, facts: Mapping[str, Any]) -> bool:
        """Whether it runs on the data set that `Collection.describe` has described."""
        return not self.obstacle(facts)

    def obstacle(self, facts: Mapping[str, Any]) -> str | None:
        limits = (self.max_variables, self.max_variables_on.get(facts["generator"]))
        if exceeded := [limit for limit in limits if limit and facts["variables"] > limit]:
            return f"limited to {min(exceeded):,} variables"
        if not self.accepts_wide and facts["rows"] < fewest_rows(facts["variables"]):
            return "needs more rows than columns"
        return None

    def params_for(self, generator: str) -> dict[str, Any]:
        return self.params | self.params_on.get(generator, {})

    def standardises(self, generator: str) -> bool:
        return self.standardise is True or generator in (self.standardise or ())
