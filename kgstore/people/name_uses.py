"""How a view's turns and assertions use some names."""

from collections.abc import Collection
from dataclasses import dataclass, field
from typing import NamedTuple

from kgstore.graph.read.names import Surrounded, spellings_of, surrounded
from kgstore.graph.read.view import ViewReads
from kgstore.index import Totals, ViewIndex, spelling_tags
from kgstore.language.speaker_refs import SpeakerRef
from kgstore.people.names import Key, full_names, key_of

_REMEMBERED = 50_000


class Spoken(NamedTuple):
    conversation: str
    speaker_ref: SpeakerRef
    text: str
    beside: list[SpeakerRef]
    """Who spoke just before and just after."""
    found_by: list[str]
    """Those of the words searched for that it has."""


class FullName(NamedTuple):
    name: str
    conversations: set[str]
    """Those that assert something of it."""


@dataclass
class Remembered:
    """What has been read for a view. It outlasts a change, since only what the index finds is looked up."""

    turns: dict[str, Surrounded] = field(default_factory=dict)
    spellings: dict[int, str] = field(default_factory=dict)
    """By tag."""

    def unless_full(self) -> "Remembered":
        return self if len(self.turns) + len(self.spellings) < _REMEMBERED else Remembered()


@dataclass(frozen=True)
class NameUses:
    """Nothing here has a limit: what it cut off could be the one turn that tells two people apart."""

    reads: ViewReads
    index: ViewIndex
    totals: Totals
    remembered: Remembered
    overtaken: set[str]
    """Gains the conversations that are seen to have changed since the index was made."""

    def claiming_turns(self) -> list[Spoken]:
        """The turns in which somebody may be saying what to call them."""
        return self._spoken({key: [] for key in self.index.claiming_nicknames()})

    def turns_using(self, nicknames: Collection[str]) -> list[Spoken]:
        """Those that call somebody by one of them, or object to it."""
        return self._spoken(self.index.using_nicknames(nicknames))

    def full_names(self, firsts: Collection[Key]) -> dict[Key, dict[Key, FullName]]:
        """For each first name, the longer names that begin with it and that something is asserted of."""
        ends, spellings = (
            {first: self.index.assertions.spelt_after(first[-1]) for first in firsts},
            self.remembered.spellings,
        )
        new = [sample for each in ends.values() for tag, (sample, _) in each.items() if tag not in spellings]
        if unread := {key: conversation for sample in new for key, conversation in sample.items()}:
            for text in spellings_of(self.reads.within(unread.values()), unread):
                spellings.update(dict.fromkeys(spelling_tags(text), text))
        found: dict[Key, dict[Key, FullName]] = {first: {} for first in firsts}
        for first, its in ends.items():
            for tag, (sample, conversations) in sorted(
                its.items(), key=lambda end: spellings.get(end[0], "")
            ):
                self.overtaken.update(() if tag in spellings else sample.values())
                for name in full_names(spellings.get(tag, ""), first):
                    full = found[first].setdefault(key_of(name), FullName(name, set()))
                    full.conversations.update(conversations)
        return found

    def _spoken(self, found_by: dict[str, list[str]]) -> list[Spoken]:
        held, totals = self.index.conversations_of(found_by) if found_by else {}, self.totals
        turns = {key: self.remembered.turns.get(key) for key in sorted(held)}

        def is_current(turn: Surrounded | None) -> bool:
            return turn is not None and turn.revision == totals.conversations[held[turn.key]].revision

        if unread := [key for key, turn in turns.items() if not is_current(turn)]:
            fresh = {
                each.key: each
                for each in surrounded(self.reads.within(map(held.__getitem__, unread)), unread)
            }
            self.remembered.turns.update({key: turn for key, turn in fresh.items() if is_current(turn)})
            turns.update({key: fresh.get(key) for key in unread})
            self.overtaken.update(held[key] for key in unread if not is_current(turns[key]))
        admits = self.reads.filter.admits
        return [
            Spoken(
                held[key],
                totals.speaker_ref(held[key], turn.by.speaker, turn.by.speaker_id),
                turn.text,
                [
                    totals.speaker_ref(held[key], name, its_id)
                    for name, its_id, at in turn.beside
                    if admits(name, at)
                ],
                found_by[key],
            )
            for key, turn in turns.items()
            if turn
        ]
