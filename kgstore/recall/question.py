"""A question, taken apart: whom it names, when, and what it wants to know."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from itertools import chain
from typing import Literal

from kgstore.language.days import Days
from kgstore.language.identifiers import Identifier
from kgstore.language.terms import STOP_WORDS, stem, words
from kgstore.model import Period
from kgstore.people.people import MAX_NAME_WORDS, Person
from kgstore.wordlists import sections

Kind = Literal["when", "how long", "how many", "where", "who", "why", "how", "whether", "what"]
Time = Literal["present", "past", "former"]
""""former" asks for what no longer holds."""

TELLING, HAPPENING, IDLE = (
    frozenset(map(stem, sections("language/period_words")[name])) for name in ("telling", "happening", "idle")
)


@dataclass(frozen=True)
class Question:
    text: str
    asked: str
    """The sentence of `text` that asks, as typed. Its kind, tense and negation are that sentence's."""
    words: tuple[str, ...]
    """Folded, without its dates and its polite frame."""
    asked_words: tuple[str, ...]
    """Those of the sentence that asks."""
    people: tuple[Person, ...]
    """The speakers that it names, in order: in the sentence that asks or, if none there, in the others."""
    speakers: frozenset[str]
    """All their names, and those that it calls them by."""
    namesakes: tuple[Person, ...]
    """Several of those, where one of its names could be any of them."""
    keywords: tuple[str, ...]
    """Its terms, less those of its people and its dates."""
    asked_focus: tuple[str, ...]
    """Those of the sentence that asks, if it says itself whom it is about. Otherwise all."""
    identifiers: tuple[Identifier, ...]
    """Its tickets and versions, whose terms are in the focus."""
    numbered: frozenset[str]
    """Its `tokens` that have a digit, less those of its people, its dates and "which 3 cities"."""
    proper: frozenset[str]
    """The terms of the focus that it capitalises, as names are."""
    sought: frozenset[str]
    """The terms of the focus that only say what sort of thing is wanted: "cities" in "Which cities …"."""
    period: Period | None
    """A `Range` for "since March" and the like, which may be open at one end."""
    keeps_to_period: bool
    """It asks only what happened or was said in its period, so nothing said on another day bears on it."""
    kind: Kind
    tense: Time
    negated: bool
    wants_set: bool
    """It asks for all of something ("Which cities has …"), not for one fact."""
    wants_sentences: bool
    """It asks for a reason, a way or a state of things, which no phrase holds."""
    wants_summary: bool
    wants_latest: bool
    is_broad: bool
    """It asks about a whole discussion, whose turns need not have its words."""
    addresses_assistant: bool
    """It says "you", as in "What did you recommend?"."""
    spoken: str
    """As its subject would have put it, with "I" for their name. That is how their turns are worded."""
    asker_unknown: bool
    """It says "I" or "my", and we do not know who that is."""

    @property
    def days(self) -> Days | None:
        return Days(self.period.start, self.period.end, self.keeps_to_period) if self.period else None

    def is_timely(self, when: Period | None, said_at: datetime | None) -> bool:
        """Whether something falls in its period. Anything does, if it names none."""
        return self.days is None or self.days.hold(when, said_at)

    @property
    def terms(self) -> list[str]:
        """All of them, its people's included."""
        stems = [stem(word) for word in self.words if word not in STOP_WORDS]
        return [*stems, *(term for term in self.keywords if term in self.wholes)]

    @cached_property
    def wholes(self) -> frozenset[str]:
        """The terms of its focus that are no word's stem, and that a text with the same words may lack."""
        return frozenset(self.keywords) - self.known

    @cached_property
    def names(self) -> frozenset[tuple[str, ...]]:
        """The words of each name of its people."""
        return frozenset(
            tuple(words(name)) for name in (*self.speakers, *(each.name for each in self.people))
        )

    @cached_property
    def known(self) -> frozenset[str]:
        """The stems of its words, and of its people's names: what an answer would not add."""
        return frozenset(map(stem, chain(self.words, *self.names)))

    @cached_property
    def speaker_refs(self) -> frozenset[tuple[str, str]]:
        return frozenset(speaker_ref for person in self.people for speaker_ref in person.speaker_refs)

    @cached_property
    def distinct_people(self) -> tuple[Person, ...]:
        """Its people, less the namesakes."""
        namesakes = set(self.namesakes)
        return tuple(person for person in self.people if person not in namesakes)

    def names_speaker(self, speaker: str, speaker_id: str | None) -> bool:
        """Whether one of its people speaks under this name and id."""
        return (speaker, speaker_id or "") in self.speaker_refs

    def phrases(self) -> Iterator[tuple[str, ...]]:
        """The runs of its words that could be the name of a node, first those of the sentence that asks."""
        for run in dict.fromkeys((self.asked_words, self.words)):
            for start, first in enumerate(run):
                if first not in STOP_WORDS or first == "the":
                    ends = range(start + 1, min(start + MAX_NAME_WORDS, len(run)) + 1)
                    yield from (run[start:end] for end in ends if run[end - 1] not in STOP_WORDS)
