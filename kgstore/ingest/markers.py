"""The hashed markers by which a space remembers what not to take in again."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from kgstore.graph.connection import Row
from kgstore.graph.keys import Keys, digest, is_content_id, service_of
from kgstore.language.terms import fold
from kgstore.model import Turn

_SURE = 8
"""So many of its timed turns are enough to know a chat with no id again."""


class Who(NamedTuple):
    """A speaker. A service's id is enough, under any name. Elsewhere, speaker 1 may be anybody."""

    service: str
    id: str
    name: str

    @classmethod
    def of(cls, conversation_id: str, name: str, speaker_id: str | None) -> "Who":
        service = service_of(conversation_id) if speaker_id else ""
        return cls(service, speaker_id or "", "" if service else fold(name))


class Markers:
    def __init__(self, keys: Keys, stored: Mapping[str, frozenset[str]]) -> None:
        self._keys, self._stored = keys, stored
        self._overlapped: dict[str, str] = {}

    def of_conversation(self, conversation_id: str, turns: Sequence[Turn]) -> Row:
        timed = [turn for turn in turns if turn.at] if is_content_id(conversation_id) else []
        hashes = sorted({self._hash(turn) for turn in timed})
        return {"key": self._conversation(conversation_id), "hashes": hashes or None}

    def of_turn(self, conversation_id: str, turn: Turn) -> Row:
        return {"key": self._keys.key("forgotten turn", conversation_id, turn.id)}

    def of_speaker(self, who: Who) -> Row:
        return {"key": self._keys.key("forgotten speaker", *who)}

    def matching(self, conversation_id: str, turn: Turn) -> set[str]:
        """The keys of the markers that keep `turn` out."""
        if not self._stored:
            return set()
        return self._stored.keys() & {
            self._overlapped.get(conversation_id) or self._conversation(conversation_id),
            self.of_turn(conversation_id, turn)["key"],
            self.of_speaker(Who.of(conversation_id, turn.speaker, turn.speaker_id))["key"],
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
