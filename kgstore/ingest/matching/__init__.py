"""Which stored turns an export with no ids holds in another form. Pure.

Such a turn is known by its speaker, time and text. Those change when a message is edited, a contact is
renamed, the file is given a date or a zone, or a newer version reads it better. The new form then wins.
"""

from collections.abc import Sequence

from kgstore.ingest.matching.by_turn import retimed_or_edited
from kgstore.ingest.matching.match import Match
from kgstore.ingest.matching.whole import redated, reread
from kgstore.ingest.plan import came_without_id
from kgstore.model import Conversation, TextConversation, Turn

__all__ = ["Match", "matched"]


def matched(held: Sequence[Turn], chat: Conversation) -> Match:
    """The turns of `chat` have ids."""
    arriving = chat.turns
    if not held or not arriving:
        return Match(held, arriving)
    if isinstance(chat, TextConversation):
        if match := redated(held, chat) or reread(held, chat):
            return match
    elif not came_without_id(arriving[0]):
        return Match(held, arriving)
    return retimed_or_edited(held, chat)
