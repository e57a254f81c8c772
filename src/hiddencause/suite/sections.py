"""The base of every part of the config: a misspelt key is an error that suggests the right one."""

import difflib
from collections.abc import Collection
from typing import Any

from pydantic import BaseModel, ConfigDict, model_validator


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, content: Any) -> Any:
        for key in content if isinstance(content, dict) else ():
            if key not in cls.known_keys():
                raise ValueError(unknown("key", key, cls.known_keys()))
        return content

    @classmethod
    def known_keys(cls) -> list[str]:
        return list(cls.model_fields)


def unknown(kind: str, name: object, known: Collection[str]) -> str:
    """A message that names the nearest valid choice, and then all of them."""
    close = difflib.get_close_matches(str(name), known, n=1)
    hint = f" Did you mean {close[0]!r}?" if close else ""
    return f"Unknown {kind} {name!r}.{hint} Choose from: {', '.join(known)}."
