"""Cuts a long turn into passages, each short enough for a model to read whole."""

from collections.abc import Iterator, Set
from functools import cached_property

import regex

from kgstore.language.sentences import sentences
from kgstore.language.terms import STOP_WORDS, fold, words
from kgstore.model import MAX_QUOTED, Source

SIZE = 500
"""In bytes of UTF-8, which track a model's tokens better than characters do. About 80 English words."""
_SPARE = 150
"""The last passage may be this much longer, so that no tiny passage follows it."""
_WORD = regex.compile(rf"[!-~]{{1,{SIZE}}}+(?!\S)|\S{{1,100}}")
"""A link or a path stays whole if a passage can hold it. Any 100 characters fit in one."""
_NOT_WORD = regex.compile(r"\W+")


def passages(text: str) -> list[str]:
    """All of `text`, in order, cut between paragraphs, else between sentences, else between words."""
    if _size(text) <= SIZE + _SPARE:
        return [text]
    spans: list[tuple[int, int]] = []
    for start, end in _pieces(text):
        if spans:
            first, last = spans[-1]
            is_paragraph = text.count("\n", last, start) > 1 and last - first > SIZE // 2
            is_scrap = len(text) - start < _SPARE
            if _size(text[first:end]) <= SIZE + _SPARE * is_scrap and (is_scrap or not is_paragraph):
                spans[-1] = first, end
                continue
        spans.append((start, end))
    # Some control characters count as space here, yet a turn may consist of them.
    return [text[start:end] for start, end in spans] or [text[:1]]


def _pieces(text: str) -> Iterator[tuple[int, int]]:
    end = 0
    for sentence in sentences(text):
        start = text.index(sentence, end)
        end = start + len(sentence)
        if _size(sentence) <= SIZE:
            yield start, end
        else:
            yield from (word.span() for word in _WORD.finditer(text, start, end))


def _size(text: str) -> int:
    return len(text.encode())


class Quotable:
    """A turn to cite. A short turn is cited whole, and a long one by an excerpt of one passage."""

    def __init__(self, whole: Source) -> None:
        self.whole = whole

    def by(self, passage: str) -> Source:
        if len(self.whole.text) <= MAX_QUOTED:
            return self.whole
        return self.whole.model_copy(update={"text": passage, "excerpt": True})

    def about(self, subject: str) -> Source:
        """Cites the first of the passages that best match the words of `subject`."""
        if len(self.whole.text) <= MAX_QUOTED:
            return self.whole
        wanted = set(words(subject)) - STOP_WORDS
        return self.by(max(self._folded, key=lambda passage: _overlap(wanted, self._folded[passage])))

    @cached_property
    def _folded(self) -> dict[str, str]:
        """Maps each passage to its folded words, with a space on both sides of every word."""
        return {passage: f" {_NOT_WORD.sub(' ', fold(passage))} " for passage in passages(self.whole.text)}


def _overlap(wanted: Set[str], folded: str) -> int:
    """The total length of the wanted words in a passage. A whole word counts twice, and a substring once."""
    return sum(len(word) * (1 + (f" {word} " in folded)) for word in wanted if word in folded)
