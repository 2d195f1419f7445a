"""The result of routing."""

from collections.abc import Sequence
from dataclasses import dataclass

from kgstore.graph.write.access import AccessChange
from kgstore.model import Conversation


@dataclass(frozen=True)
class Route:
    """The incoming turns that go to one conversation. The conversation and the turns all have ids."""

    conversation: Conversation
    access: AccessChange
    expected_readers: frozenset[str] | None = None
    """The conversation's readers when it was chosen, if the choice depended on them."""
    copies: Sequence[str] = ()
    """The ids of the stored copies of the chat. What was forgotten in those stays out here too."""
    blocked_by: frozenset[str] = frozenset()
    """The keys of the markers that keep out the whole conversation."""
    revoke_markers: frozenset[str] = frozenset()
    """The keys of the markers that `access` turns into revokes again."""
    is_own_copy: bool = False
    """The conversation is stored for these readers, so it goes on even if another copy was forgotten."""
    unnamed_readers: frozenset[str] = frozenset()
    """The readers who would get new turns, though the ingest does not name them."""

    @property
    def id(self) -> str:
        assert self.conversation.id
        return self.conversation.id
