"""A part of a question, with the spellings that the turns have for it."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import regex

from kgstore.recall.corpus import Corpus

WORD = regex.compile(r"(?<![\w@/\\#-]|\w[.'’])\p{Latin}++(?![\w@/\\(]|[.:-]\w|['’]t)")
"""A word that stands alone, and is no part of a path, a handle or a name in code."""
SAMPLE = 50


class Found(NamedTuple):
    start: int
    end: int
    spellings: Sequence[str]
    """The likeliest first."""
    instead: bool
    """No turn has it as it was typed."""


def texts_of(corpus: Corpus, keys: Iterable[str]) -> list[str]:
    """In order of key."""
    return [turn.whole.text for _, turn in sorted(corpus.cited(keys).turns.items())]
