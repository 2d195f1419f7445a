"""How the arguments of every tool are checked, over MCP and HTTP alike."""

from collections.abc import Iterable, Mapping
from typing import Any

from pydantic import BaseModel, ConfigDict, model_validator


class Arguments(BaseModel):
    """The base of a tool's argument model. An unknown argument is an error, and null means the default."""

    model_config = ConfigDict(extra="forbid")

    @model_validator(mode="before")
    @classmethod
    def _drop_nulls(cls, given: object) -> object:
        if isinstance(given, dict):
            return {name: value for name, value in given.items() if value is not None}
        return given


def argument_error(name: object, error: Mapping[str, Any], known: Iterable[str]) -> str:
    """One of pydantic's errors as a line that an agent can act on. `known` are the tool's arguments."""
    cause = "there is no such argument" if error["type"] == "extra_forbidden" else error["msg"]
    return (
        f"{str(name)[:100]} is not usable: {cause[:1].lower()}{cause[1:]}. "
        f"The arguments are {', '.join(known)}."
    )
