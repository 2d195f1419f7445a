"""Which of a view's speakers a question names."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Self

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
        self._by_words = {
            key: Person(min(names), frozenset(names)) for key, names in spellings.items() if key
        }
        firsts: defaultdict[tuple[str, ...], list[Person]] = defaultdict(list)
        for key, person in self._by_words.items():
            firsts[key[:1]].append(person)
        self._by_words |= {key: found[0] for key, found in firsts.items() if len(found) == 1}

    @classmethod
    def of(cls, reads: ViewReads) -> Self:
        return cls(name for name, _ in reads.totals.speakers)

    def called(self, name: Sequence[str]) -> Person | None:
        """The speaker with these words for a name, or for a first name that nobody else has."""
        return self._by_words.get(tuple(name))
