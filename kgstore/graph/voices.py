"""What a turn tells of who spoke, and when that makes two speakers one."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple, Self

from kgstore.language.terms import fold

_SERVICES = ("slack:", "discord:", "telegram:")
_MAX_NAMES = 4
"""An id under more names than this is taken for a bot that posts for others, not for somebody renamed."""
_SERIAL = re.compile(r"(?:(?:speaker|spk|s)\W?_?)?\d{1,3}", re.IGNORECASE)


def service_of(conversation_id: str) -> str:
    """The service that hands out this conversation's ids, or "" where they are anybody's."""
    return conversation_id[: conversation_id.index(":") + 1] if conversation_id.startswith(_SERVICES) else ""


class Voice(NamedTuple):
    """A speaker, as one turn has them."""

    service: str
    id: str
    name: str

    @classmethod
    def of(cls, conversation_id: str, name: str, speaker_id: str | None) -> Self:
        return cls(service_of(conversation_id) if speaker_id else "", speaker_id or "", name)

    def by_id(self) -> "Voice":
        """What all the voices with this id have in common."""
        return self._replace(name="")

    def by_name(self) -> "Voice":
        """What all the voices with this id and this name, however it is spelt, have in common."""
        return Voice("", self.id, fold(self.name))


def accounts(voices: Iterable[Voice]) -> dict[Voice, Voice]:
    """For each voice, a value that it shares with just those that are the same person by their id.

    An id is no person's own if it only numbers the speakers of a file, or if a bot posts under it for others.
    """
    voices = set(voices)
    names = Counter(shared for shared, _ in {(voice.by_id(), voice.by_name()) for voice in voices})

    def is_personal(voice: Voice) -> bool:
        is_serial = not voice.service and _SERIAL.fullmatch(voice.id)
        is_bot = voice.service == "slack:" and voice.id.startswith("B")
        return bool(voice.id) and not (is_serial or is_bot) and names[voice.by_id()] <= _MAX_NAMES

    return {voice: voice.by_id() if is_personal(voice) else voice.by_name() for voice in voices}
