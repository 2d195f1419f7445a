"""Tells an edit from another conversation's turn that happens to have the same id."""

from collections.abc import Sequence

from kgstore.language.speaker_refs import service_of
from kgstore.language.terms import fold, words
from kgstore.model import Reattributed, Turn

_AI_CHATS = ("chatgpt:", "claude:", "claude-code:", "codex:")


class RefusedError(Exception):
    """One conversation cannot be stored. The others can."""


def check_ids(conversation_id: str, stored: Sequence[Turn], arriving: Sequence[Turn]) -> None:
    """Raises `RefusedError` if `arriving` cannot belong to the conversation that has the `stored` turns."""
    if cause := _collision(conversation_id, stored, arriving):
        raise RefusedError(
            f'Conversation "{conversation_id}" was not stored: {cause}. If it is another conversation, '
            "give it an id of its own, as with --conversation."
        )


def _collision(conversation_id: str, stored: Sequence[Turn], arriving: Sequence[Turn]) -> str | None:
    known = {turn.id: turn for turn in stored}
    pairs = [(first, turn) for turn in arriving if (first := known.setdefault(turn.id, turn)) is not turn]
    ids_are_unique = bool(service_of(conversation_id)) or conversation_id.startswith(_AI_CHATS)
    for old, new in pairs:
        has_ids = old.speaker_id and new.speaker_id
        is_other = old.speaker_id != new.speaker_id if has_ids else fold(old.speaker) != fold(new.speaker)
        if is_other and not _is_same_message(old, new, ids_are_unique):
            owner, other = (f"{by.speaker} ({by.speaker_id})" if has_ids else by.speaker for by in (old, new))
            return f'its turn "{old.id}" is by {other}, and that id already belongs to a turn by {owner}'
    if len(pairs) > 1 and all(_share_only_the_id(old, new) for old, new in pairs):
        return f"{len(pairs):,} of its turns have the ids of stored ones, with other times and other words"
    return None


def _is_same_message(old: Turn, new: Turn, ids_are_unique: bool) -> bool:
    """Whether two turns are one message, although they name different speakers.

    The account may have been deleted since, or the author found behind a list, a relay or a notice.
    """
    if old.at != new.at:
        return False
    if isinstance(new, Reattributed) and fold(old.speaker) == fold(new.exported.speaker):
        return True
    return ids_are_unique and (new.text in old.text or words(old.text) == words(new.text))


def _share_only_the_id(old: Turn, new: Turn) -> bool:
    return old.at != new.at and old.text != new.text and not (old.edited_at or new.edited_at)
