"""Reads the evidence about names: the turns that use a nickname, and the full names in assertions."""

from collections.abc import Collection
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

from kgstore.graph.read.names import Surrounded, spellings_of, surrounded
from kgstore.graph.read.view import ViewReads
from kgstore.index import ViewIndex, ViewTotals, spelling_tags
from kgstore.language.speaker_refs import SpeakerRef
from kgstore.people.names import NameKey, full_names, key_of

_CACHE_SIZE = 50_000


class TurnWithName(NamedTuple):
    conversation: str
    speaker_ref: SpeakerRef
    text: str
    beside: list[SpeakerRef]
    """Who spoke just before and just after."""
    nicknames: list[str]
    """Which of the nicknames searched for the turn has."""


class FullName(NamedTuple):
    name: str
    conversations: set[str]
    """The conversations that have an assertion with this name."""


@dataclass
class NameUseCache:
    """What has been read for a view. It survives changes, since only what the index finds is looked up."""

    turns: dict[str, Surrounded] = field(default_factory=dict)
    spellings: dict[int, str] = field(default_factory=dict)
    """The text of a subject or a value, by its spelling tag."""

    def unless_full(self) -> "NameUseCache":
        return self if len(self.turns) + len(self.spellings) < _CACHE_SIZE else NameUseCache()


@dataclass(frozen=True)
class NameUses:
    """No read has a limit, because a turn that is cut off could be the one that tells two people apart."""

    reads: ViewReads
    index: ViewIndex
    totals: ViewTotals
    cache: NameUseCache

    def claiming_turns(self) -> list[TurnWithName]:
        """The turns in which somebody may be saying what to call them."""
        return self._turns({key: [] for key in self.index.claiming_nicknames()})

    def turns_using(self, nicknames: Collection[str]) -> list[TurnWithName]:
        """The turns that call somebody by one of these nicknames, or object to one."""
        return self._turns(self.index.using_nicknames(nicknames))

    def full_names(self, firsts: Collection[NameKey]) -> dict[NameKey, dict[NameKey, FullName]]:
        """For each first name, the longer names in assertions that begin with it."""
        tagged = {first: self.index.assertions.spelt_after(first[-1]) for first in firsts}
        spellings = self.cache.spellings
        new = [
            sample for ends in tagged.values() for tag, (sample, _) in ends.items() if tag not in spellings
        ]
        if unread := {key: conversation for sample in new for key, conversation in sample.items()}:
            for text in spellings_of(self.reads.within(unread.values()), unread):
                spellings.update(dict.fromkeys(spelling_tags(text), text))
        names: dict[NameKey, dict[NameKey, FullName]] = {first: {} for first in firsts}
        for first, ends in tagged.items():
            for tag in sorted(ends, key=lambda tag: spellings.get(tag, "")):
                sample, conversations = ends[tag]
                if tag not in spellings:
                    self.index.to_reload.update(sample.values())
                for name in full_names(spellings.get(tag, ""), first):
                    full = names[first].setdefault(key_of(name), FullName(name, set()))
                    full.conversations.update(conversations)
        return names

    def _turns(self, nicknames: dict[str, list[str]]) -> list[TurnWithName]:
        """`nicknames` is by turn key. A cached turn is read again if its conversation has changed."""
        conversation_of = self.index.conversations_of(nicknames) if nicknames else {}
        turns = {key: self.cache.turns.get(key) for key in sorted(conversation_of)}

        def is_current(turn: Surrounded | None) -> bool:
            conversations = self.totals.conversations
            return turn is not None and turn.revision == conversations[conversation_of[turn.key]].revision

        if unread := [key for key, turn in turns.items() if not is_current(turn)]:
            reads = self.reads.within(conversation_of[key] for key in unread)
            fresh = {turn.key: turn for turn in surrounded(reads, unread)}
            self.cache.turns.update({key: turn for key, turn in fresh.items() if is_current(turn)})
            turns.update({key: fresh.get(key) for key in unread})
            self.index.to_reload.update(conversation_of[key] for key in unread if not is_current(turns[key]))
        return [self._turn(conversation_of[key], turn, nicknames[key]) for key, turn in turns.items() if turn]

    def _turn(self, conversation: str, turn: Surrounded, nicknames: list[str]) -> TurnWithName:
        ref, admits = partial(self.totals.speaker_ref, conversation), self.reads.filter.admits
        beside = [ref(name, speaker_id) for name, speaker_id, at in turn.beside if admits(name, at)]
        return TurnWithName(
            conversation, ref(turn.by.speaker, turn.by.speaker_id), turn.text, beside, nicknames
        )
