"""Turns and conversations as they are stored, and changes to them."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import reduce
from typing import NamedTuple, Self

from kgstore.graph.connection import Row
from kgstore.graph.keys import Keys, revision_share
from kgstore.graph.rows import turn_from
from kgstore.graph.write.access import AccessChange
from kgstore.language.extraction import Mention
from kgstore.language.speaker_refs import SpeakerRef
from kgstore.model import Assertion, Turn

NO_REVISION = "0" * 24


class Placement(NamedTuple):
    """Where a turn stands in its conversation."""

    place: str
    """Sorts by time, then by arrival."""
    follows: str | None
    """The key of the turn before it in its thread."""
    sitting: str
    """The key of the turn that began its stretch of talk with no long pause."""
    depth: int
    """How many turns of that stretch come before it, counted no further than a few."""


@dataclass(frozen=True, slots=True)
class StoredTurn:
    key: str
    turn: Turn
    placement: Placement
    derivation: str
    """A hash of all that its assertions, terms and vector were derived from."""
    length: int = 0
    asserts: tuple[str, ...] = ()
    """The keys of the edges that it supports."""

    @classmethod
    def from_row(cls, row: Row) -> Self:
        placement = Placement(*(row[name] for name in Placement._fields))
        return cls(
            row["key"], turn_from(row), placement, row["derivation"], row["length"], tuple(row["asserts"])
        )


class DerivedPassage(NamedTuple):
    text: str
    terms: list[str]
    vector: bytes
    signs: bytes
    word_signs: bytes


@dataclass(frozen=True, slots=True)
class Derived:
    """What the models and the stemmer make of a turn."""

    assertions: list[Assertion]
    mentions: list[Mention]
    passages: list[DerivedPassage]
    nicknames: list[str]

    @property
    def terms(self) -> list[str]:
        return [term for passage in self.passages for term in passage.terms]


@dataclass(slots=True)
class StoredConversation:
    """A conversation's own properties. The totals follow its turns, whatever order they came in."""

    key: str
    id: str
    title: str | None = None
    account: str | None = None
    account_holder: str | None = None
    revision: str = NO_REVISION
    derived_by: str | None = None
    """The version of the rules that all its turns were derived by, if that is known."""
    length: int = 0
    speakers: Counter[tuple[str, str]] = field(default_factory=Counter)
    """Turns, by speaker name and speaker id."""

    @classmethod
    def from_row(cls, row: Row) -> Self:
        speakers = zip(row["speakers"], row["speaker_ids"], strict=True)
        totals = Counter(dict(zip(speakers, row["speaker_turns"], strict=True)))
        named = {
            name: row[name] for name in ("key", "id", "title", "account", "account_holder", "derived_by")
        }
        return cls(**named, revision=row["revision"], length=row["length"], speakers=totals)

    @property
    def speaker_refs(self) -> list[SpeakerRef]:
        return [SpeakerRef.of(self.id, *speaker) for speaker in self.speakers]

    def count(self, stored: StoredTurn, sign: int) -> None:
        """Adds a turn to the totals (1), or takes it out (-1)."""
        self.revision = toggled(self.revision, stored)
        self.length += sign * stored.length
        self.speakers[stored.turn.speaker, stored.turn.speaker_id or ""] += sign

    def to_row(self, keys: Keys) -> Row:
        speakers = sorted((+self.speakers).items())
        still_speaks = any(name == self.account_holder for (name, _), _ in speakers)
        return {
            "kg_id": self.key,
            "space": keys.space_name,
            "id": self.id,
            "kg_opening": keys.opening(self.id),
            "title": self.title,
            "caption": self.title or self.id,
            "account": self.account if still_speaks else None,
            "account_holder": self.account_holder if still_speaks else None,
            "revision": self.revision,
            "derived_by": self.derived_by,
            "turns": self.speakers.total(),
            "length": self.length,
            "speakers": [name for (name, _), _ in speakers],
            "speaker_ids": [speaker_id for (_, speaker_id), _ in speakers],
            "speaker_turns": [turns for _, turns in speakers],
        }


def toggled(revision: str, stored: StoredTurn) -> str:
    """`revision` with a turn put in or taken out: the exclusive or of a hash of each turn."""
    share = revision_share(stored.turn.id, stored.derivation, stored.placement.place)
    return f"{int(revision, 16) ^ share:024x}"


class Step(NamedTuple):
    """A turn as it is stored and as it is to be. It may be arriving, or going."""

    old: StoredTurn | None
    new: StoredTurn | None
    context: tuple[Turn, ...] = ()
    """The turns before it, oldest first."""

    @property
    def derives(self) -> bool:
        return self.new is not None and (self.old is None or self.old.derivation != self.new.derivation)

    @property
    def retracts(self) -> bool:
        """Whether what the stored turn says and names is taken back, if only to be derived again."""
        return self.old is not None and (self.new is None or self.derives)

    @property
    def is_news(self) -> bool:
        """Whether the turn itself is new or edited, not just what is around it."""
        return self.new is not None and (self.old is None or self.old.turn != self.new.turn)


def revision_after(revision: str, steps: Iterable[Step]) -> str:
    return reduce(toggled, (each for step in steps for each in (step.old, step.new) if each), revision)


@dataclass(frozen=True, slots=True)
class Change:
    """What one transaction does to one conversation."""

    key: str
    id: str
    revision: str
    """The revision that it was planned against."""
    steps: tuple[Step, ...] = ()
    is_last: bool = True
    """The last change of a plan is applied at its own revision alone, so a conversation ends up as a whole
    plan has it. The others are applied whenever their own turns are as planned, so no writer starves them."""
    derived_by: str | None = None
    """For a plan of the whole conversation, the version of the rules. It holds once the last change is in."""
    forgets: bool = False
    """It removes text that must not stay anywhere: in a name, a report or the database's files."""
    markers: frozenset[str] | None = None
    """The keys of the only markers that may keep its turns out, if not all may."""
    title: str | None = None
    """None leaves the title as it is, and "" removes it."""
    account: tuple[str, str] | None = None
    """The AI-chat account that it came from, and the name of its holder."""
    access: AccessChange | None = None
    readers: frozenset[str] | None = None
    """The readers that it was planned for, where the choice of conversation depended on them."""
    lifts: frozenset[str] = frozenset()
    """The keys of the markers to remove, for what is taken in again."""

    def sequel(self, steps: Iterable[Step]) -> "Change":
        """The plan's next change, once these steps are done. Only the first brings access or a title."""
        revision = revision_after(self.revision, steps)
        return Change(
            self.key,
            self.id,
            revision,
            derived_by=self.derived_by,
            forgets=self.forgets,
            markers=self.markers,
        )


class Marker(NamedTuple):
    """What stays of something forgotten."""

    key: str
    hashes: frozenset[str] = frozenset()
    """To know it by, where it may come back under another id."""
    traces: frozenset[str] = frozenset()
    """To know its turns by, in another form. Each is a conversation's hash and a packed trace."""

    def to_row(self) -> Row:
        return {"key": self.key, "hashes": sorted(self.hashes) or None, "traces": sorted(self.traces) or None}
