"""The hashed markers by which a space remembers what not to take in again."""

from collections.abc import Mapping, Sequence

from kgstore.graph.connection import Row
from kgstore.graph.keys import Keys, digest, is_content_id
from kgstore.language.terms import fold
from kgstore.model import Turn

_SAMPLE = 64
"""How many turns from each end of a chat with no id are enough to know it again."""
_SURE = 8


class Markers:
    def __init__(self, keys: Keys, stored: Mapping[str, frozenset[str]]) -> None:
        self._keys, self._stored = keys, stored
        self._overlapped: dict[str, str] = {}

    def of_conversation(self, conversation_id: str, turns: Sequence[Turn]) -> Row:
        timed = [turn for turn in turns if turn.at] if is_content_id(conversation_id) else []
        hashes = sorted({self._hash(turn) for turn in timed[:_SAMPLE] + timed[-_SAMPLE:]})
        return {"key": self._conversation(conversation_id), "hashes": hashes or None}

    def of_turn(self, conversation_id: str, turn: Turn) -> Row:
        return {"key": self._keys.key("forgotten turn", conversation_id, turn.id)}

    def of_speaker(self, name: str, speaker_id: str | None) -> Row:
        """A speaker with an id is known by it, so that others of that name are still taken in."""
        return {"key": self._keys.key("forgotten speaker", speaker_id, None if speaker_id else fold(name))}

    def matching(self, conversation_id: str, turn: Turn) -> set[str]:
        """The keys of the markers that keep `turn` out."""
        if not self._stored:
            return set()
        return self._stored.keys() & {
            self._overlapped.get(conversation_id) or self._conversation(conversation_id),
            self.of_turn(conversation_id, turn)["key"],
            self.of_speaker(turn.speaker, turn.speaker_id)["key"],
        }

    def forgotten_chat(self, openings: Sequence[str], turns: Sequence[Turn]) -> str | None:
        """The id under which a chat with no id is kept out, if it is. `openings` begins with its own."""
        if not self._stored:
            return None
        for opening in openings:
            if self._conversation(opening) in self._stored:
                return opening
        hashes = {self._hash(turn) for turn in turns if turn.at}
        for key, known in self._stored.items():
            if len(known & hashes) >= max(min(_SURE, len(known) / 2), 3):
                self._overlapped[openings[0]] = key
                return openings[0]
        return None

    def _conversation(self, conversation_id: str) -> str:
        return self._keys.key("forgotten conversation", conversation_id)

    def _hash(self, turn: Turn) -> str:
        return digest("forgotten", turn.id)
