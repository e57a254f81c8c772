"""Find hidden common causes in data."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from hiddencause.errors import InputError

if TYPE_CHECKING:
    from hiddencause import noisy_or
    from hiddencause.api import discover
    from hiddencause.result import Result

__all__ = ["InputError", "Result", "discover", "noisy_or"]


def __getattr__(name: str) -> Any:
    """Import on first use, so that `hiddencause --help` loads neither pandas nor numba."""
    if name == "noisy_or":
        return import_module("hiddencause.noisy_or")
    if name == "discover":
        return import_module("hiddencause.api").discover
    if name == "Result":
        return import_module("hiddencause.result").Result
    raise AttributeError(f"module 'hiddencause' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
