"""The stored chats that a file may be another reading of, where no hash of its turns would find them."""

from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Container, Hashable, Iterator
from functools import cached_property
from heapq import nlargest

from kgstore.graph.keys import opening_of
from kgstore.graph.write.records import StoredConversation
from kgstore.graph.write.space import Space
from kgstore.language.terms import terms
from kgstore.model import Conversation, TextConversation

_NEAR = 20
"""Chats on each side of its length that are compared by their speakers."""
_FEW = 4


class Shortlist:
    """Of the chats with no id that were stored before this run. It only proposes: their words decide."""

    def __init__(self, space: Space, of_this_run: Container[str]) -> None:
        self._space, self._of_this_run = space, of_this_run

    def for_(self, chat: Conversation) -> Iterator[str]:
        """The ids of the likeliest few with its title, and of those with its speakers."""
        # Of any other conversation, only the zone may differ.
        if not (isinstance(chat, TextConversation) or (chat.title and chat.turns[0].at)):
            return
        cast = Counter((turn.speaker, turn.speaker_id or "") for turn in chat.turns)
        for mark in _marks(chat.title, cast):
            alike = self._by_mark.get(mark, [])
            if len(alike) > 2 * _NEAR:
                length = sum(len(terms(turn.text)) for turn in chat.turns)
                middle = bisect(alike, length, key=lambda each: each.length)
                alike = alike[max(middle - _NEAR, 0) : middle + _NEAR]
                alike.sort(key=lambda each: abs(each.length - length))
            earlier = (each for each in alike if each.key not in self._of_this_run)
            yield from (
                each.id for each in nlargest(_FEW, earlier, key=lambda each: _share(each.speakers, cast))
            )

    @cached_property
    def _by_mark(self) -> dict[Hashable, list[StoredConversation]]:
        found = defaultdict(list)
        for each in sorted(self._space.all_conversations(), key=lambda each: (each.length, each.id)):
            for mark in _marks(each.title, each.speakers) if opening_of(each.id) else ():
                found[mark].append(each)
        return found


def _marks(title: str | None, cast: Counter[tuple[str, str]]) -> list[Hashable]:
    return [frozenset(cast.items()), *filter(None, [title])]


def _share(ours: Counter[tuple[str, str]], theirs: Counter[tuple[str, str]]) -> float:
    return (ours & theirs).total() / max((ours | theirs).total(), 1)
