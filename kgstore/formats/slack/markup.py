"""Converts a Slack message's markup and blocks to plain text."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

from kgstore.formats.shared.markup import as_quotation, link, struck, with_long_quotation, without_emphasis
from kgstore.formats.slack.workspace import Workspace

_SPECIAL = re.compile(r"<([@#!]|(?=[a-z]{2,20}:))([^<>|]*+)(?:\|([^<>]*+))?>")
_PROSE = ("pretext", "title", "text", "value", "fields", "elements", "blocks")
_MAX_MESSAGE = 40_000
"""Slack's limit on the characters in a message."""
_INLINE = {"user": "<@{user_id}>", "channel": "<#{channel_id}>", "link": "<{url}>", "broadcast": "<!{range}>"}


def plain_words(text: str, workspace: Workspace) -> str:
    text = without_emphasis(_SPECIAL.sub(lambda match: _mention_or_link(match, workspace), text))
    return with_long_quotation(text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")).strip()


def with_details(text: str, parts: Sequence[object], workspace: Workspace) -> str:
    """Joins a bot's text, which is often only for notifications, with the lines that `parts` add."""
    details = [plain_words(line, workspace) for line in block_lines(list(parts))]
    said = " ".join(text[:_MAX_MESSAGE].split())
    if len(text) <= _MAX_MESSAGE and said in " ".join(" ".join(details).split()):
        return "\n".join(filter(None, details))
    return "\n".join([text, *(line for line in details if " ".join(line.split()) not in said)])


def shared_messages(attachments: Iterable[Mapping[str, object]], workspace: Workspace) -> Iterator[str]:
    """Quotes the messages that a person forwarded. A person's other attachments are link previews."""
    for attachment in attachments:
        if attachment.get("is_share") and isinstance(text := attachment.get("text"), str):
            author = f"{attachment['author_name']}: " if attachment.get("author_name") else ""
            yield as_quotation(author + plain_words(text, workspace))


def block_lines(part: object) -> Iterator[str]:
    """The lines of blocks or attachments, still marked up. Buttons and images have none."""
    if isinstance(part, str):
        yield part
    elif isinstance(part, list):
        for item in part:
            yield from block_lines(item)
    elif isinstance(part, dict):
        kind = str(part.get("type"))
        if kind == "rich_text_section":
            yield "".join(block_lines(part.get("elements")))
        elif kind == "rich_text_quote":
            yield as_quotation("".join(block_lines(part.get("elements"))))
        elif kind == "text" and isinstance(style := part.get("style"), dict) and style.get("strike"):
            yield struck(str(part.get("text", "")))
        elif kind in _INLINE:
            yield str(part.get("text") or _INLINE[kind].format_map(defaultdict(lambda: None, part)))
        elif kind not in ("actions", "button", "image"):
            lines = list(block_lines([part.get(key) for key in _PROSE]))
            yield from lines or block_lines(part.get("fallback"))


def _mention_or_link(match: re.Match[str], workspace: Workspace) -> str:
    sign, target, label = match[1], match[2], match[3] or ""
    match sign:
        case "@":
            return workspace.name(target) if target in workspace.users else label or workspace.name(target)
        case "#":
            channel = workspace.channel(target)
            return f"#{label or (channel and channel.name) or target}"
        case "!":
            return label or f"@{target.partition('^')[0]}"
        case _:
            return link(label, target.removeprefix("mailto:"))
