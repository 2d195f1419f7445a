"""One row of the table of tools."""

import inspect
from collections.abc import Callable, Mapping
from enum import Enum, auto
from typing import Any

from pydantic import BaseModel

from kgstore import advice
from kgstore.agent.arguments import Arguments, argument_model
from kgstore.agent.session import ToolSession


class Effect(Enum):
    """What a tool does to the database."""

    READS = auto()
    STORES_REPORTS = auto()
    """The tool reads, and replaces outdated reports unless the session is read-only."""
    ADDS = auto()
    REMOVES = auto()


class Tool:
    """A function of a `ToolSession`, whose name, docstring and annotations describe it to clients."""

    def __init__(self, function: Callable[..., BaseModel], effect: Effect, *, is_slow: bool = False) -> None:
        self._function = function
        self.name = function.__name__
        self.description = inspect.getdoc(function) or ""
        self.arguments = argument_model(function)
        self.reply: type[BaseModel] = inspect.signature(function).return_annotation
        self.effect = effect
        self.is_slow = is_slow
        """Whether a call may take minutes."""

    def is_allowed(self, session: ToolSession) -> bool:
        return session.may_write or self.effect in (Effect.READS, Effect.STORES_REPORTS)

    def call(self, session: ToolSession, arguments: Arguments) -> BaseModel:
        """Runs the tool. `arguments` is an instance of `self.arguments`."""
        with advice.for_agent():
            return self._function(session, **dict(arguments))

    def argument_error(self, name: object, error: Mapping[str, Any]) -> str:
        """Words one of pydantic's errors as a line that an agent can act on."""
        cause = "there is no such argument" if error["type"] == "extra_forbidden" else error["msg"]
        return (
            f"{str(name)[:100]} is not usable: {cause[:1].lower()}{cause[1:]}. "
            f"The arguments are {', '.join(self.arguments.model_fields)}."
        )
