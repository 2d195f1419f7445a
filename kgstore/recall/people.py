"""Which of a view's speakers a question names."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Self

from kgstore.graph.edges import Saying
from kgstore.graph.view import ViewReads
from kgstore.language.terms import words


@dataclass(frozen=True)
class Person:
    name: str
    names: frozenset[str]
    """Every name that they go by in the view, as its turns spell it."""

    def spoke(self, speaker: str, speaker_id: str | None) -> bool:
        return speaker in self.names


class People:
    def __init__(self, speakers: Iterable[str]) -> None:
        spellings: defaultdict[tuple[str, ...], set[str]] = defaultdict(set)
        for speaker in speakers:
            spellings[tuple(words(speaker))].add(speaker)
        self._by_words: dict[tuple[str, ...], tuple[Person, ...]] = {}
        for key, names in sorted(spellings.items()):
            for name in {key, key[:1]} - {()}:
                self._by_words[name] = (*self._by_words.get(name, ()), Person(min(names), frozenset(names)))

    @classmethod
    def of(cls, reads: ViewReads) -> Self:
        return cls(name for name, _ in reads.totals.speakers)

    def prepare(self, text: Sequence[str]) -> None:
        """Reads at once what `called` needs for the names among these words."""

    def called(self, name: Sequence[str]) -> tuple[Person, ...]:
        """Everyone whom these words name."""
        return self._by_words.get(tuple(name), ())

    def meant(self, name: str, saying: Saying, conversation: str) -> Person | None:
        """Who an end of an edge is in one saying of it, if that can be told."""
        found = self.called(words(name))
        return found[0] if len(found) == 1 else None
