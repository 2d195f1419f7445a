"""Tells English from other languages, by its function words."""

import regex

from kgstore.language.terms import STOP_WORDS
from kgstore.wordlists import sections, word_set

_WORD = regex.compile(r"\p{L}+(?:'\p{L}+)?")
_LATIN = regex.compile(r"\p{Latin}")
_ENGLISH = STOP_WORDS - sections("language/chat_words")["international"]
_FOREIGN = word_set("language/foreign_words")


def englishness(text: str) -> int:
    """The count of English function words minus that of foreign words. Names count as neither."""
    spelled = enumerate(_WORD.findall(text))
    words = [word.lower() for index, word in spelled if index == 0 or word == "I" or not word.istitle()]
    english = sum(word in _ENGLISH or word.partition("'")[0] in ("i", "we", "it") for word in words)
    foreign = sum(word in _FOREIGN or not (word.isascii() or _LATIN.match(word)) for word in words)
    return english - foreign
