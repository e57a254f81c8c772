"""The base of every part of the config: a misspelt key is an error that suggests the right one."""

from typing import Any

from pydantic import BaseModel, ConfigDict, model_validator

from hiddencause.errors import unknown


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
