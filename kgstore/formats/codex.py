"""Codex's session logs, from `~/.codex/sessions`. Each line is an item, wrapped unless the log is old."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from pydantic import Field

from kgstore.formats.bad_input import BadInputError
from kgstore.formats.files.file import File
from kgstore.formats.shared import agent_logs
from kgstore.formats.shared.ai_chats import ContentBlock, ai_chat_turn, skip_reason, speech_text
from kgstore.formats.shared.dates import Time
from kgstore.formats.shared.markup import without_markdown
from kgstore.formats.shared.shapes import ExportModel
from kgstore.model import Conversation, Turn

_INJECTED = re.compile(
    r"\s*+(?:# AGENTS\.md instructions|</image>$|<([a-z]++_\w++)[^<>]*+>.*</\1>\s*$)", re.DOTALL
)
_REQUEST = re.compile(r"^## My request(?: for Codex)?:", re.MULTILINE)
"""The editor adds the open tabs and the selection above this heading."""
_CWD = re.compile(r"<cwd>([^<>]*+)</cwd>")


class _Item(ExportModel):
    type: str = ""
    id: str = ""
    role: str = ""
    timestamp: Time = None
    cwd: str = ""
    source: object = None
    content: object = None
    num_turns: int = 0
    thread_name: str = ""


class _LogRecord(ExportModel):
    type: str = ""
    timestamp: Time = None
    payload: _Item | None = None


class _Content(ExportModel):
    parts: str | list[str | ContentBlock] = Field([], validation_alias="content")


@dataclass
class _Session:
    meta: _Item | None = None
    name: str = ""
    cwd: str = ""
    messages: int = 0
    """The count of messages so far. A log only grows, so the count serves as a turn's id."""
    turns: list[Turn] = field(default_factory=list)

    @property
    def is_subagent(self) -> bool:
        """Whether the session's user is another agent."""
        source = self.meta and self.meta.source
        return isinstance(source, dict) and bool(source.keys() & {"subagent", "internal"})


def recognises(file: File) -> bool:
    keys = file.keys
    is_wrapped = "payload" in keys and bool(re.search(r'"type": ?"(session_meta|response_item)"', file.head))
    return is_wrapped or {"id", "timestamp", "instructions", "record_type"} <= keys


def read(file: File) -> Iterator[Conversation | BadInputError]:
    session = _Session()
    yield from agent_logs.handle_records(file, lambda record: _handle_record(record, session, file))
    meta = session.meta or _Item()
    yield Conversation(
        id=f"codex:{meta.id[:200]}" if meta.id else None,
        title=agent_logs.title(meta.cwd or session.cwd, session.name, session.turns),
        turns=tuple(session.turns),
    )


def _handle_record(record: object, session: _Session, file: File) -> None:
    line = _LogRecord.of(record, file)
    item = line.payload or _Item.of(record, file)
    if line.type == "session_meta" or (not line.type and item.id):
        # A fork repeats its parent's metadata further down.
        session.meta = session.meta or item
    elif item.type == "thread_rolled_back":
        asked = [index for index, turn in enumerate(session.turns) if turn.role == "person"]
        kept = asked[-item.num_turns :][0] if asked and item.num_turns > 0 else len(session.turns)
        file.skipped.update(["abandoned branch"] * (len(session.turns) - kept))
        del session.turns[kept:]
    elif line.payload and line.type != "response_item":
        # Event records only repeat the items for display.
        session.name = item.thread_name or session.name
    elif item.type == "message":
        session.messages += 1
        if text := _text(item, session, file):
            at = line.timestamp or item.timestamp or (session.meta and session.meta.timestamp)
            turn = ai_chat_turn(file, "Codex", text, is_user=item.role == "user", id=session.messages, at=at)
            session.turns.append(turn)
    else:
        reason = skip_reason(item.type)
        file.skipped["event" if reason == "media" else reason] += 1


def _text(item: _Item, session: _Session, file: File) -> str:
    if session.is_subagent or item.role not in ("user", "assistant"):
        file.skipped["subagent" if session.is_subagent else "hidden context"] += 1
        return ""
    content = _Content.model_validate({"content": item.content}).parts
    parts = [content] if isinstance(content, str) else content
    if item.role == "assistant":
        return without_markdown(speech_text(parts, file.skipped)).strip()
    typed = []
    for part in parts:
        text = speech_text([part], file.skipped)
        if _INJECTED.match(text):
            file.skipped["hidden context"] += 1
            session.cwd = session.cwd or "".join(_CWD.findall(text)[:1])
        else:
            typed.append(agent_logs.typed_text(_REQUEST.split(text, maxsplit=1)[-1], file.skipped))
    return "\n\n".join(filter(None, typed))
