"""Converts a message's HTML to the plain text that the sender's mail program would have written."""

import re
from collections.abc import Mapping

from kgstore.formats.shared.markup import link, struck

_HIDDEN_TAGS = {"head", "style", "script", "title", "template"}
_LINE_TAGS = {"br", "div", "li", "tr", "pre", "blockquote", "table", "ul", "ol", "dt", "dd", "section"}
_PARAGRAPH_TAGS = {"p", "hr", "h1", "h2", "h3", "h4", "h5", "h6"}
_STRUCK_TAGS = {"s", "strike", "del"}
_SIGNATURE = re.compile(
    r"gmail_signature|moz-signature|protonmail_signature|(?:^| )(?:x_)?signature", re.IGNORECASE
)
_INVISIBLE = re.compile(r"display: ?none", re.IGNORECASE)
_FILLER = re.compile("[\u200b\u200c\u034f\u00ad\ufeff]{2,}|(?: [\u200c\u034f]){2,}")


def html_to_text(html: str) -> str:
    from lxml import etree

    parser = etree.HTMLParser(target=_TextCollector(), huge_tree=True)  # type: ignore[call-overload]
    parser.feed(html or " ")
    return str(parser.close())


class _TextCollector:
    """A target for lxml's parser, which calls it for each tag and each run of text."""

    def __init__(self) -> None:
        self._lines: list[str] = []
        self._line: list[str] = []
        self._open: list[tuple[str, str]] = []
        """The kind of each open tag, with a link's address."""
        self._depth = dict.fromkeys(("hidden", "blockquote", "struck", "pre"), 0)
        self._label_start = 0

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        if tag in _LINE_TAGS or tag in _PARAGRAPH_TAGS:
            self._break(blank=tag in _PARAGRAPH_TAGS or (tag == "br" and not "".join(self._line).strip()))
        names = f"{attributes.get('class', '')} {attributes.get('id', '')}"
        is_hidden = _SIGNATURE.search(names) or _INVISIBLE.search(attributes.get("style", ""))
        kind = "hidden" if is_hidden or tag in _HIDDEN_TAGS else "struck" if tag in _STRUCK_TAGS else tag
        self._open.append((kind, attributes.get("href", "")))
        if kind in self._depth:
            self._depth[kind] += 1
        elif kind == "a":
            self._label_start = len(self._line)
        self.data("- " if tag == "li" else " " if tag in ("td", "th") else "")

    def end(self, tag: str) -> None:
        if tag != "br" and (tag in _LINE_TAGS or tag in _PARAGRAPH_TAGS):
            self._break(blank=tag in _PARAGRAPH_TAGS)
        kind, address = self._open.pop() if self._open else ("", "")
        if kind in self._depth:
            self._depth[kind] -= 1
        elif kind == "a" and len(address) <= 200:  # A longer address is a tracking link.
            label = "".join(self._line[self._label_start :])
            if label.strip():
                self._line[self._label_start :] = [link(label, address)]
                self._label_start = len(self._line)

    def data(self, text: str) -> None:
        if self._depth["hidden"] or not text:
            return
        first, *more = text.split("\n") if self._depth["pre"] else [text]
        self._line.append(struck(first) if self._depth["struck"] else first)
        for line in more:
            self._break(blank=not self._line)
            self._line.append(line)

    def close(self) -> str:
        self._break(blank=False)
        return "\n".join(self._lines)

    def _break(self, *, blank: bool) -> None:
        prefix = "> " * bool(self._depth["blockquote"])
        if line := " ".join(_FILLER.sub("", "".join(self._line)).split()):
            self._lines.append(prefix + line)
        if blank and self._lines and self._lines[-1].strip("> "):
            self._lines.append(prefix.strip())
        self._line, self._label_start = [], 0
