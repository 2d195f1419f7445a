"""What is stored of the next few hundred conversations, read in a few queries instead of several each."""

from collections.abc import Callable, Iterable, Mapping
from typing import Generic, TypeVar

from kgstore.graph.write.access import Access
from kgstore.graph.write.records import StoredConversation, StoredTurn
from kgstore.graph.write.space import Space

_Found = TypeVar("_Found")


class _Kept(Generic[_Found]):
    """A lookup of many keys at once. What it finds and fails to find is kept."""

    def __init__(self, fetch: Callable[[list[str]], Mapping[str, _Found]]) -> None:
        self._fetch = fetch
        self.kept: dict[str, _Found | None] = {}

    def __call__(self, keys: Iterable[str]) -> dict[str, _Found]:
        keys = list(dict.fromkeys(keys))
        if missing := [key for key in keys if key not in self.kept]:
            self.kept.update({**dict.fromkeys(missing), **self._fetch(missing)})
        return {key: found for key in keys if (found := self.kept[key]) is not None}


class Lookahead(Space):
    """A space that keeps what it reads until it is told otherwise, so one bulk read serves many small ones.

    Another writer may make that stale. A plan that rests on it then meets a conflict, as it would have anyway
    had that writer come a moment later.
    """

    def __init__(self, space: Space) -> None:
        super().__init__(space.database, space.keys.space_name)
        self._conversations, self._turns = _Kept(space.conversations), _Kept(space.turns_of)
        self._access = _Kept(space.access)
        self._opening_with, self._holding = _Kept(space.opening_with), _Kept(space.holding)

    def conversations(self, keys: Iterable[str]) -> dict[str, StoredConversation]:
        return self._conversations(keys)

    def keep_turns(self, conversations: Iterable[str]) -> None:
        """Only those of small conversations are kept."""
        self._turns(self.conversations(conversations))  # A revision must be no newer than its turns.

    def turns(self, conversation: str, last: int | None = None) -> list[StoredTurn]:
        if not self.conversations([conversation]):
            return []
        kept = self._turns.kept.get(conversation)
        return super().turns(conversation, last) if kept is None or last else kept

    def access(self, conversations: Iterable[str]) -> dict[str, Access]:
        return self._access(conversations)

    def opening_with(self, openings: Iterable[str]) -> dict[str, list[tuple[str, int]]]:
        return self._opening_with(openings)

    def holding(self, fingerprints: Iterable[str]) -> dict[str, list[str]]:
        return self._holding(fingerprints)

    def outdate(self, conversations: Iterable[str] | None = None) -> None:
        """Drops what a change to these conversations, or to any, may have made untrue."""
        for key in list(self._conversations.kept) if conversations is None else conversations:
            for lookup in (self._conversations, self._turns, self._access):
                lookup.kept.pop(key, None)
        self._opening_with.kept.clear()
        self._holding.kept.clear()
