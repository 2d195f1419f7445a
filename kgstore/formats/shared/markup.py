"""Turns chat markup into plain words. Code keeps its backticks, which tell extraction to leave it alone."""

import html
import re
from collections.abc import Callable

_CODE = re.compile(r"(```(?s:.*?)(?:```|\Z)|`[^`\n]*+`)")
_EMPHASIS = re.compile(
    r"(?=[*~|_])(?<![\w*~|/\\])(\*{1,3}+|~~?+|\|\||_)(?=[^\s|])(?!(?<=\*)\*|(?<=~)~)((?:(?!\1).){1,500}+)"
    r"(?<=\S)\1(?![\w/])"
)
_LINK = re.compile(r"!?\[([^\[\]\n]{1,500})\]\(((?:https?|sandbox|mailto):[^\s()]{1,2000})\)")
_ID = re.compile(r"[\w@][\w.-]{0,100}", re.ASCII)
_REST_QUOTED = re.compile(r"^>>> ?", re.MULTILINE)
_WORDS_OF_LINE = re.compile(r"\S(?:.*\S)?")
_COLOURS = re.compile(r"\x1b\[[\d;]{0,30}m|\x03(?:\d\d?(?:,\d\d?)?)?|[\x02\x0f\x11\x16\x1d\x1e\x1f]")
_HEADING = re.compile(r"^#{1,6} ", re.MULTILINE)


def outside_code(text: str, change: Callable[[str], str]) -> str:
    return "".join(part if index % 2 else change(part) for index, part in enumerate(_CODE.split(text)))


def without_emphasis(text: str) -> str:
    """Removes bold, italic and spoiler marks. Struck-out text stays marked, as `~~text~~`."""

    def unmarked(match: re.Match[str]) -> str:
        inner = _EMPHASIS.sub(unmarked, match[2])
        return struck(inner) if match[1].startswith("~") else inner

    return outside_code(text, lambda prose: _EMPHASIS.sub(unmarked, prose))


def without_markdown(text: str) -> str:
    def unlinked(prose: str) -> str:
        return _LINK.sub(lambda match: link(match[1], match[2]), _HEADING.sub("", prose))

    return without_emphasis(outside_code(text, unlinked))


def link(label: str, address: str) -> str:
    """The label, followed by the address if that is a web address that the label does not repeat."""
    if not label:
        return address
    return f"{label} ({address})" if address.startswith("http") and label not in address else label


def permalink(template: str, *ids: str | None) -> str | None:
    """The URL of a message in its service, or None if an id is missing or malformed."""
    return template.format(*ids) if all(_ID.fullmatch(part or "") for part in ids) else None


def fenced(document: str) -> str:
    """Puts a document in a code fence, where search finds it but extraction takes no assertions from it."""
    body = document.strip().replace("```", "'''")
    return f"\n```\n{body}\n```\n"


def as_quotation(text: str) -> str:
    """Marks somebody else's words, from which extraction takes no assertions."""
    return "\n".join(f"> {line}".rstrip() for line in text.strip().split("\n")) if text.strip() else ""


def with_long_quotation(text: str) -> str:
    """In Slack and Discord, `>>>` quotes all the rest of a message."""
    own, *rest = _REST_QUOTED.split(text, maxsplit=1)
    return text if own.count("```") % 2 else own + as_quotation("".join(rest))


def struck(text: str) -> str:
    """Marks words that were struck out, from which extraction takes no assertions either."""
    return _WORDS_OF_LINE.sub(r"~~\g<0>~~", text)


def without_colours(line: str) -> str:
    """Removes terminal and IRC colour codes from a line, and replaces non-breaking spaces."""
    return _COLOURS.sub("", line).replace("\xa0", " ")


def unescaped(text: str) -> str:
    """Decodes HTML entities that end in `;`. `html.unescape` would also take the `&copy` of `?a=1&copy=2`."""
    return re.sub(r"&#?\w{1,10};", lambda entity: html.unescape(entity[0]), text)
