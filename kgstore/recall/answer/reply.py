"""A short answer, before it is put together with its evidence."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from kgstore.model import Period
from kgstore.recall.retrieve.walk import AssertionMatch

SURE = 0.55
"""The least confidence of an answer. Below it there is only a guess."""


@dataclass(frozen=True)
class Reply:
    text: str | None
    """None if there is not even a guess."""
    turns: tuple[str, ...] = ()
    """The keys of the turns that it was taken from."""
    matches: tuple[AssertionMatch, ...] = ()
    """The assertions that it rests on."""
    when: Period | None = None
    note: str | None = None
    confidence: float = 0.0
    takes_several_turns: bool = False
    """If so, the text is only a guess, whatever its confidence."""
    passages: Mapping[str, str] = field(default_factory=dict)
    """By the key of its turn, each passage that it was taken from."""

    @property
    def is_sure(self) -> bool:
        return self.text is not None and self.confidence >= SURE and not self.takes_several_turns


def listed(values: Iterable[str]) -> str:
    """The values in order, each once whatever its case."""
    distinct: dict[str, str] = {}
    for value in values:
        distinct.setdefault(value.casefold(), value)
    return ", ".join(distinct.values())
