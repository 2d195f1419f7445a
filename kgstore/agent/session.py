"""What the tools work on."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from kgstore.agent.notes import Notes
from kgstore.arguments import checked_name
from kgstore.errors import InputError
from kgstore.model import EVERYONE
from kgstore.store import Store
from kgstore.view import View

MAX_TOKENS = 4_000
"""The default limit on the size of a reply."""
_MIN_TOKENS = 500
_BYTES_PER_TOKEN = 3
"""For JSON in UTF-8, with ids and times. Prose has about four."""


@dataclass(frozen=True)
class ToolSession:
    """Everything about a call that no argument of a tool can change."""

    view: View
    max_bytes: int
    """The limit on the size of a reply, as JSON."""
    me: str | None = None
    """The "I" of a question."""
    notes: Notes | None = None
    read_only: bool = True

    @classmethod
    def open(
        cls, store: Store, readers: Sequence[str], *, owner: bool, read_only: bool, max_tokens: int
    ) -> Self:
        """A session on what `readers` may read or, with `owner`, on everything. The first reader is `me`."""
        if bool(readers) == owner:
            raise InputError(
                "Name the readers whose view to serve, or ask for the owner's: one or the other."
            )
        if max_tokens < _MIN_TOKENS:
            raise InputError(f"max_tokens is {max_tokens}. It must be at least {_MIN_TOKENS}.")
        reader = checked_name(readers[0], "reader") if readers else None
        view = store.owner_view() if owner else store.view(*readers)
        me = None if reader == EVERYONE else reader or store.me
        notes = Notes(store, view, me, [reader] if reader else []) if me else None
        return cls(view, max_tokens * _BYTES_PER_TOKEN, me, notes, read_only)

    @property
    def may_write(self) -> bool:
        return self.notes is not None and not self.read_only

    def writable_notes(self) -> Notes:
        if self.notes is None or self.read_only:
            raise InputError("This view may only be read.")
        return self.notes
