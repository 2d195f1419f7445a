"""What the embedding model reads of a passage. Its time goes by the token, and many tell it nothing."""

from collections.abc import Iterator
from itertools import islice

import regex

from kgstore.language.terms import STOP_WORDS

_LINK = regex.compile(r"https?://\S+")
_LINK_WORD = regex.compile(r"[A-Za-z]{3,}")
_WORD = regex.compile(r"[\p{L}\p{M}\p{N}]++(?:['’]\p{L}++)?|\?")
_LINK_WORDS, _LONGEST, _LONGEST_CODE, _KEYWORDS = 3, 18, 6, 20


def gist(text: str) -> str:
    """`text` without punctuation, without a telling word's repeats, and with only the end of each link."""
    return " ".join(_words(text)) or text


def keywords(text: str) -> str:
    """Its first few telling words. They do as well as the whole for a piece of an assistant's long reply."""
    telling = (word for word in _words(text) if _is_telling(word.lower()))
    return " ".join(islice(telling, _KEYWORDS)) or gist(text)


def _words(text: str) -> Iterator[str]:
    seen = set()
    for word in _WORD.findall(_LINK.sub(_end_of_link, text)):
        if _is_telling(lowered := word.lower()):
            if lowered in seen:
                continue
            seen.add(lowered)
        # A hash or a long number would be read a character or two at a time.
        yield word[: _LONGEST if word.isalpha() or "'" in word else _LONGEST_CODE] if word.isascii() else word


def _end_of_link(link: regex.Match[str]) -> str:
    return " ".join(_LINK_WORD.findall(link[0])[-_LINK_WORDS:])


def _is_telling(word: str) -> bool:
    return (len(word) > 1 or (word.isalnum() and not word.isascii())) and (
        word.replace("’", "'") not in STOP_WORDS
    )
