"""Messenger and Instagram: `message_1.json` of Meta's data download, and the export of encrypted chats."""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import count, takewhile

from pydantic import AliasChoices, AliasPath, Field

from kgstore.formats.bad_input import located
from kgstore.formats.files.file import File, as_title
from kgstore.formats.files.json_records import records, whole
from kgstore.formats.shared.dates import Time
from kgstore.formats.shared.phrases import any_of
from kgstore.formats.shared.shapes import Shape
from kgstore.formats.shared.speakers import role_of
from kgstore.model import UNKNOWN, Conversation, TextConversation, Turn
from kgstore.wordlists import sections

_PART = re.compile(r"message_(\d+)\.json")
_NOTICES = {
    reason: re.compile(rf"{any_of(phrases)}\.?", re.IGNORECASE)
    for reason, phrases in sections("formats/messenger_notices").items()
}
_EDITED = " (edited)"
_MEDIA = ("photos", "videos", "audio_files", "files", "gifs", "sticker", "share", "media")


class _Message(Shape):
    sender: str = Field("", validation_alias=AliasChoices("sender_name", "senderName"))
    at: Time = Field(None, validation_alias=AliasChoices("timestamp_ms", "timestamp"))
    text: str = Field("", validation_alias=AliasChoices("content", "text"))
    type: str = ""
    is_unsent: bool = Field(False, validation_alias=AliasChoices("is_unsent", "isUnsent"))
    call_duration: object = None
    media: object = Field(None, validation_alias=AliasChoices(*_MEDIA))
    link: str = Field("", validation_alias=AliasPath("share", "link"))


class _Thread(Shape):
    title: str = Field("", validation_alias=AliasChoices("title", "threadName"))
    messages: list[_Message]


def recognises(file: File) -> bool:
    return {"messages.sender_name", "messages.timestamp_ms"} <= file.keys or (
        {"messages.senderName", "messages.timestamp"} <= file.keys
    )


def read(file: File) -> Iterator[Conversation]:
    threads = [thread for part in _parts(file) for thread in _threads(part, first=file)]
    messages = [message for thread in threads for message in thread.messages]
    # The data download has the newest message first.
    if "messages.timestamp_ms" in file.keys:
        messages.reverse()
    turns = [turn for message in messages if (turn := _turn(message, file))]
    turns.sort(key=lambda turn: turn.at.timestamp() if turn.at else 0)
    title = as_title(_repaired(threads[0].title)) if threads else None
    # A chat that is given alone was picked by the user. Those of a whole download were not.
    yield TextConversation(title=title or file.title, private=not file.named, turns=tuple(turns))


def _parts(file: File) -> list[File]:
    """A long chat is cut into numbered files. In a folder or zip, the first is read with the others."""
    part = _PART.fullmatch(file.path.name)
    if file.named or not part:
        return [file]
    if file.other(file.path.with_name(f"message_{int(part[1]) - 1}.json")):
        return []
    following = (file.other(file.path.with_name(f"message_{n}.json")) for n in count(int(part[1]) + 1))
    return [file, *filter(None, takewhile(bool, following))]


def _threads(part: File, first: File) -> Iterator[_Thread]:
    with located(within=None if part is first else part.path.name):
        for line, record in whole(records(part)):
            with located(line):
                yield _Thread.of(record, part)


def _turn(message: _Message, file: File) -> Turn | None:
    sender, text = _repaired(message.sender).strip() or UNKNOWN, _repaired(message.text).strip()
    if reason := _not_speech(message, sender, text):
        file.skipped[reason] += 1
        return None
    edited_at = message.at if text.endswith(_EDITED) else None
    text = text.removesuffix(_EDITED)
    return Turn(speaker=sender, role=role_of(sender), at=message.at, edited_at=edited_at, text=text)


def _not_speech(message: _Message, sender: str, text: str) -> str | None:
    if message.is_unsent:
        return "deleted"
    if message.call_duration is not None or message.type in (
        "Call",
        "Subscribe",
        "Unsubscribe",
        "placeholder",
    ):
        return "event"
    if not text:
        return "media" if message.media else "empty"
    reason = next((reason for reason, notice in _NOTICES.items() if notice.fullmatch(text[:500])), None)
    # A notice is about its sender. "Ben left the group" from Ana is her news.
    subjects = ("You ", "The ", "Liked ", "Reacted ", "Audio ", "Video ", f"{sender.split()[0]} ")
    return reason if text.startswith(subjects) or (reason == "media" and message.media) else None


def _repaired(text: str) -> str:
    """Meta writes each byte of UTF-8 as a character of Latin-1. Text that is sound cannot be read back so."""
    with suppress(UnicodeError):
        return text.encode("latin-1").decode()
    return text
