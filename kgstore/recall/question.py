"""A question, taken apart: whom it names, when, and what it wants to know."""

from collections.abc import Iterator, Set
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from itertools import chain
from typing import Literal

from kgstore.language.days import Days
from kgstore.language.identifiers import Identifier
from kgstore.language.terms import STOP_WORDS, stem, stems, words
from kgstore.model import Period, Respelling
from kgstore.people.people import MAX_NAME_WORDS, Person
from kgstore.wordlists import sections

Kind = Literal["when", "how long", "how many", "where", "who", "why", "how", "whether", "what"]
Time = Literal["present", "past", "former"]
""""former" asks for what no longer holds."""
Order = Literal["first", "last"]

TELLING, HAPPENING, IDLE = (
    frozenset(map(stem, sections("language/period_words")[name])) for name in ("telling", "happening", "idle")
)


@dataclass(frozen=True)
class Question:
    text: str
    asked: str
    """The sentence of `text` that asks, as typed. `kind`, `tense` and `negated` describe that sentence."""
    words: tuple[str, ...]
    """All words, folded, without dates and polite phrases."""
    asked_words: tuple[str, ...]
    """The words of the sentence that asks."""
    people: tuple[Person, ...]
    """The speakers named, in order: in the sentence that asks or, if it names none, in the others."""
    speakers: frozenset[str]
    """All names of those people, and the names that the question calls them by."""
    namesakes: tuple[Person, ...]
    """The people whom an ambiguous name in the question could mean."""
    keywords: tuple[str, ...]
    """The terms, without people's names and dates."""
    asked_keywords: tuple[str, ...]
    """The keywords of the sentence that asks, if that sentence names somebody. Otherwise all keywords."""
    identifiers: tuple[Identifier, ...]
    """Tickets and versions. Their terms are among the keywords."""
    numbered: frozenset[str]
    """The tokens that have a digit, except in names, in dates and in "which 3 cities"."""
    proper: frozenset[str]
    """The keywords that are capitalised, as names are."""
    sought: frozenset[str]
    """The keywords that only give the answer's type: "cities" in "Which cities …"."""
    period: Period | None
    """A `Range` for "since March" and the like, which may be open at one end."""
    keeps_to_period: bool
    """It asks only what happened or was said in its period, so turns from other days are irrelevant."""
    kind: Kind
    tense: Time
    negated: bool
    wants_set: bool
    """It asks for all of something ("Which cities has …"), not for one fact."""
    wants_sentences: bool
    """It asks for a reason, a way or a state of things, which no phrase holds."""
    wants_summary: bool
    wants_latest: bool
    order: Order | None
    """It asks what somebody did first, or last."""
    aggregating_words: frozenset[str]
    """The words by which it asks for a count of events, a total or a comparison."""
    addresses_assistant: bool
    """It says "you", as in "What did you recommend?"."""
    spoken: str
    """The question with "I" for its subject's name, which is how that person's turns are worded."""
    asker_unknown: bool
    """It says "I" or "my", and we do not know who that is."""
    respellings: tuple[Respelling, ...] = ()
    """The turns' spellings of its words. Where one is `instead` of the typed one, `text` has it already."""

    @property
    def in_all_spellings(self) -> str:
        """`text` and then its other spellings, by which to choose the part of a turn to quote."""
        return " ".join([self.text, *(name for each in self.respellings for name in each.spellings)])

    @property
    def days(self) -> Days | None:
        return Days(self.period.start, self.period.end, self.keeps_to_period) if self.period else None

    @property
    def wants_status(self) -> bool:
        return self.wants_latest and self.wants_sentences

    def is_subject_of(self, terms: Set[str]) -> bool:
        """Whether a text with these terms has all the keywords that say what the question is about."""
        keywords = set(self.keywords) - self.sought - self.ordering_terms
        return bool(keywords) and keywords <= terms

    @property
    def ordering_terms(self) -> frozenset[str]:
        return frozenset(stems("first last most recently") if self.order else ())

    def is_timely(self, when: Period | None, said_at: datetime | None) -> bool:
        """Whether something falls in the question's period. True if there is none."""
        return self.days is None or self.days.hold(when, said_at)

    @property
    def terms(self) -> list[str]:
        """All terms, including people's names."""
        stems = [stem(word) for word in self.words if word not in STOP_WORDS]
        return [*stems, *(term for term in self.keywords if term in self.compounds)]

    @cached_property
    def compounds(self) -> frozenset[str]:
        """The keywords that join several words, such as "web-318". A text with those words may lack them."""
        return frozenset(self.keywords).difference(map(stem, chain(self.words, *self.names)))

    @cached_property
    def names(self) -> frozenset[tuple[str, ...]]:
        """The words of each name of the people named."""
        return frozenset(
            tuple(words(name)) for name in (*self.speakers, *(person.name for person in self.people))
        )

    @cached_property
    def known(self) -> frozenset[str]:
        """The stems of all words and of the people's names. An answer must add something else."""
        spellings = (words(name) for each in self.respellings for name in each.spellings)
        return frozenset(map(stem, chain(self.words, *self.names, *spellings)))

    @cached_property
    def speaker_refs(self) -> frozenset[tuple[str, str]]:
        return frozenset(speaker_ref for person in self.people for speaker_ref in person.speaker_refs)

    @cached_property
    def distinct_people(self) -> tuple[Person, ...]:
        """The people named, without the namesakes."""
        namesakes = set(self.namesakes)
        return tuple(person for person in self.people if person not in namesakes)

    def names_speaker(self, speaker: str, speaker_id: str | None) -> bool:
        """Whether one of the people named speaks under this name and id."""
        return (speaker, speaker_id or "") in self.speaker_refs

    def phrases(self) -> Iterator[tuple[str, ...]]:
        """The runs of words that could be the name of a node, starting with the sentence that asks."""
        for run in dict.fromkeys((self.asked_words, self.words)):
            for start, first in enumerate(run):
                if first not in STOP_WORDS or first == "the":
                    ends = range(start + 1, min(start + MAX_NAME_WORDS, len(run)) + 1)
                    yield from (run[start:end] for end in ends if run[end - 1] not in STOP_WORDS)
