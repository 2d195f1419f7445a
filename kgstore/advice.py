"""The ways out that errors and notes name, each worded for a person and for an agent.

An agent has only its tools, so it cannot run a command, pass an option or change a setting.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass

_caller_is_agent = ContextVar("caller_is_agent", default=False)


@dataclass(frozen=True)
class Advice:
    """As a string, it is the wording for the current caller."""

    person: str
    agent: str

    def __str__(self) -> str:
        return self.agent if _caller_is_agent.get() else self.person


@contextmanager
def for_agent() -> Iterator[None]:
    """Within it, advice names tools."""
    token = _caller_is_agent.set(True)
    try:
        yield
    finally:
        _caller_is_agent.reset(token)


LIST_CONVERSATIONS = Advice("`kgstore list` shows them.", "The tool `conversations` lists them.")
LIST_SPEAKERS = Advice(
    "`kgstore list` shows who speaks where.", "The tool `conversations` shows who speaks where."
)
LIST_REPORTS = Advice("`kgstore reports list` shows their ids.", "The tool `overview` cites their ids.")
FIND_TURNS = Advice("`kgstore search` shows the ids of turns.", "The tool `search` shows the ids of turns.")
SEARCH_WORDS = Advice(
    "`kgstore search` searches the turns for words.", "The tool `search` searches the turns for words."
)
PASS_ME = Advice("Pass --me with the name that you speak under.", "Ask with the person's name instead.")
SET_ME = Advice("Set KGSTORE_ME, or give a name.", PASS_ME.agent)
ENRICH = Advice(
    "`kgstore enrich` has a language model find them.", "The tool `read` shows what was said around one."
)
