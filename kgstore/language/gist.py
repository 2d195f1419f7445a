"""Shortens a passage for the embedding model, whose time grows with the number of tokens."""

from collections.abc import Iterator
from itertools import islice

import regex

from kgstore.language.terms import STOP_WORDS

_LINK = regex.compile(r"https?://\S+")
_LINK_WORD = regex.compile(r"[A-Za-z]{3,}")
_WORD = regex.compile(r"[\p{L}\p{M}\p{N}]++(?:['’]\p{L}++)?|\?")
_LINK_WORDS, _LONGEST, _LONGEST_CODE, _KEYWORDS = 3, 18, 6, 20


def gist(text: str) -> str:
    """`text` without punctuation, without repeats of a content word, and with only the end of each link."""
    return " ".join(_words(text)) or text


def keywords(text: str) -> str:
    """The first few content words. For a passage of an assistant's long reply, they do as well as all."""
    content = (word for word in _words(text) if _is_content(word.lower()))
    return " ".join(islice(content, _KEYWORDS)) or gist(text)


def _words(text: str) -> Iterator[str]:
    seen = set()
    for word in _WORD.findall(_LINK.sub(_end_of_link, text)):
        if _is_content(lowered := word.lower()):
            if lowered in seen:
                continue
            seen.add(lowered)
        # A hash or a long number would be tokenized a character or two at a time.
        yield word[: _LONGEST if word.isalpha() or "'" in word else _LONGEST_CODE] if word.isascii() else word


def _end_of_link(link: regex.Match[str]) -> str:
    return " ".join(_LINK_WORD.findall(link[0])[-_LINK_WORDS:])


def _is_content(word: str) -> bool:
    is_word = len(word) > 1 or (word.isalnum() and not word.isascii())
    return is_word and word.replace("’", "'") not in STOP_WORDS
