"""Finds the author of a turn that was exported under a name or an id that several people share."""

import hashlib
import re
from collections import Counter
from collections.abc import Sequence

from kgstore.formats.shared.phrases import one_of
from kgstore.formats.shared.speakers import may_be_a_name, role_of
from kgstore.model import UNKNOWN, Conversation, Reattributed, Turn, as_exported

_RELAYED = re.compile(r"(?:\[[\w .#-]{1,30}\] )?<[~&@%+]?([^<>\n]{1,60})>:? +(?=\S)")
"""As in `<ana> Hello` and `[matrix] <ana> Hello`."""
_RELAY_NAME = re.compile(r"bot\b|bridge|relay", re.IGNORECASE)
_ZERO_WIDTH = re.compile("[\u200b\u2060\ufeff]")
"""Relay bots put a zero-width character inside a nick, so that its owner is not notified."""
_PLACEHOLDER = re.compile(rf"{one_of('deleted_accounts')}|{UNKNOWN}", re.IGNORECASE)
_DISCORD_DELETED = "456226577798135808"
"""The user id under which Discord shows the messages of every deleted account."""


def reattributed(turn: Turn, **changes: object) -> Turn:
    """Returns `turn` with some fields changed, remembering how it was exported."""
    fields = {name: getattr(turn, name) for name in Turn.model_fields}
    if fields | changes == fields:
        return turn
    return Reattributed.model_validate(fields | changes | {"exported": as_exported(turn)})


def unrelayed(turn: Turn, *, is_bot: bool = False) -> Turn:
    """Turns a relay bot's `<ana> Hello` into Ana's `Hello`. A person who writes that is quoting her."""
    if not (is_bot or _RELAY_NAME.search(turn.speaker)) or not (prefix := _relay_prefix(turn)):
        return turn
    author = _ZERO_WIDTH.sub("", prefix[1]).strip()
    text = turn.text[prefix.end() :]
    return reattributed(turn, speaker=author, speaker_id=None, role=role_of(author), text=text)


def relays_among(turns: Sequence[Turn]) -> set[str]:
    """The speakers who mostly pass on others' words, for a format that does not mark its bots."""
    spoken = Counter(turn.speaker for turn in turns)
    relayed = Counter(turn.speaker for turn in turns if _relay_prefix(turn))
    return {speaker for speaker, count in relayed.items() if count > 1 and 2 * count > spoken[speaker]}


def _relay_prefix(turn: Turn) -> re.Match[str] | None:
    prefix = _RELAYED.match(turn.text)
    return prefix if prefix and may_be_a_name(_ZERO_WIDTH.sub("", prefix[1]).strip()) else None


def with_deleted_accounts_apart(conversation: Conversation) -> Conversation:
    """Gives a deleted account an id that holds in this conversation only, unless it has kept its own."""
    first = next(filter(_is_anonymous, conversation.turns), None)
    if first is None:
        return conversation
    scope = conversation.id or (first.at.timestamp() if first.at else first.text)
    speaker_id = f"deleted-{hashlib.sha256(str(scope).encode()).hexdigest()[:8]}"
    turns = (
        reattributed(turn, speaker_id=speaker_id) if _is_anonymous(turn) else turn
        for turn in conversation.turns
    )
    return conversation.model_copy(update={"turns": tuple(turns)})


def _is_anonymous(turn: Turn) -> bool:
    if turn.speaker_id:
        return turn.speaker_id == _DISCORD_DELETED
    return bool(_PLACEHOLDER.fullmatch(turn.speaker))
