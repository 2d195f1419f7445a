"""A short answer, before it is put together with its evidence."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from kgstore.model import Period
from kgstore.recall.retrieve.walk import AssertionMatch


@dataclass(frozen=True)
class Reply:
    text: str | None
    """None declines."""
    turns: tuple[str, ...] = ()
    """The keys of the turns that it was taken from."""
    matches: tuple[AssertionMatch, ...] = ()
    """The assertions that it rests on."""
    when: Period | None = None
    note: str | None = None
    confidence: float = 0.0
    passages: Mapping[str, str] = field(default_factory=dict)
    """By the key of its turn, each passage that it was taken from."""


def listed(values: Iterable[str]) -> str:
    """The values in order, each once whatever its case."""
    distinct: dict[str, str] = {}
    for value in values:
        distinct.setdefault(value.casefold(), value)
    return ", ".join(distinct.values())
