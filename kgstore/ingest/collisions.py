"""Tells an edit from another conversation's turn that happens to have the same id."""

from collections.abc import Sequence

from kgstore.graph.speaker_refs import service_of
from kgstore.language.terms import fold, words
from kgstore.model import Reattributed, Turn

_AI_CHATS = ("chatgpt:", "claude:", "claude-code:", "codex:")


def collision(conversation_id: str, held: Sequence[Turn], arriving: Sequence[Turn]) -> str | None:
    """Why `arriving` cannot be of the conversation that holds `held`, if they cannot."""
    known = {turn.id: turn for turn in held}
    pairs = [(first, turn) for turn in arriving if (first := known.setdefault(turn.id, turn)) is not turn]
    ids_are_unique = bool(service_of(conversation_id)) or conversation_id.startswith(_AI_CHATS)
    for old, new in pairs:
        if _is_same_message(old, new, ids_are_unique):
            continue
        if old.speaker_id and new.speaker_id:
            if old.speaker_id != new.speaker_id:
                return _by_another(
                    old, f"{old.speaker} ({old.speaker_id})", f"{new.speaker} ({new.speaker_id})"
                )
        elif fold(old.speaker) != fold(new.speaker):
            return _by_another(old, old.speaker, new.speaker)
    if len(pairs) > 1 and all(_has_only_its_id(old, new) for old, new in pairs):
        return f"{len(pairs):,} of its turns have the ids of stored ones, with other times and other words"
    return None


def _is_same_message(old: Turn, new: Turn, ids_are_unique: bool) -> bool:
    """Whether they are one message, even if they name different speakers.

    Its account may have been deleted since, or its author found behind a list, a relay or a notice.
    """
    if old.at != new.at:
        return False
    if isinstance(new, Reattributed) and fold(old.speaker) == fold(new.exported.speaker):
        return True
    return ids_are_unique and (new.text in old.text or words(old.text) == words(new.text))


def _by_another(turn: Turn, speaker: str, other: str) -> str:
    return f'its turn "{turn.id}" is by {other}, and that id already belongs to a turn by {speaker}'


def _has_only_its_id(old: Turn, new: Turn) -> bool:
    return old.at != new.at and old.text != new.text and not (old.edited_at or new.edited_at)
