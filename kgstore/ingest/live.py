"""A turn that is added as it is said, or corrected afterwards."""

from datetime import UTC, datetime

from kgstore.graph.keys import Keys
from kgstore.ingest.plan import came_without_id
from kgstore.model import Turn


def as_added(turn: Turn, stored: Turn | None) -> Turn:
    """With its time. A correction is marked as an edit, so that no older export undoes it."""
    now = datetime.now(UTC)
    if stored is None:
        return turn.model_copy(update={"at": turn.at or now})
    kept = {"at": turn.at or stored.at, "thread": turn.thread or stored.thread, "edited_at": stored.edited_at}
    turn = turn.model_copy(update=kept)
    return (
        turn if turn == stored else turn.model_copy(update={"edited_at": max(now, stored.edited_at or now)})
    )


def markers_on(keys: Keys, conversation_id: str, turn: Turn, *, is_new: bool) -> frozenset[str] | None:
    """The keys of all that could keep it out, or mask it. None if its id is of our making: any may know it.

    A new note is its speaker's own wish to be remembered, so having forgotten them does not keep it out.
    """
    if came_without_id(turn):
        return None
    if is_new and turn.role == "note":
        return frozenset({keys.forgotten_conversation(conversation_id), keys.redactions()})
    return frozenset({*keys.markers_on(conversation_id, turn), keys.redactions()})
