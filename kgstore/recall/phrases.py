"""Exact matches in a search: its quoted phrases, or the whole of a text that was pasted."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Self

import regex

from kgstore.language.passages import Quotable, passages
from kgstore.language.sentences import is_question
from kgstore.language.terms import fold, stems, words
from kgstore.model import MAX_QUOTED
from kgstore.recall.corpus import Corpus
from kgstore.recall.rank.hits import Hit

_QUOTED = regex.compile(r'(?<!\w)["“„]([^"“”„]+)["”“]')
_PASTED = regex.compile(r'\w: [^"“„]|[\n\[\]{}=<>\\]|\w\(|(?i:error|exception|warning):')
"""If this matches outside the quotation marks, they belong to pasted program output and mark no phrase."""
_SPACED = r"[\p{Latin}\p{Cyrillic}\p{Greek}\p{N}]"
_EDGE = regex.compile(rf"(?<!{_SPACED})|(?!{_SPACED})")
_STRAIGHT = str.maketrans("“”„‘", '"""\'')
_BATCH = 200
"""How many turns are read at a time. A search that neither quotes nor pastes reads only one batch."""
_EXACT_BONUS = 100.0
"""It is more than any other signal adds."""


@dataclass(frozen=True)
class Phrases:
    texts: tuple[str, ...] = ()
    """The phrases, folded. An exact match has all of them."""
    are_required: bool = False
    """If false, exact matches only come first."""
    were_pasted: bool = False

    @classmethod
    def of(cls, text: str) -> Self:
        text = text.strip()
        if _PASTED.search(_QUOTED.sub('""', text)):
            return cls((_normalised(text),), were_pasted=True)
        if quoted := tuple(filter(None, map(_normalised, _QUOTED.findall(text)))):
            return cls(quoted, are_required=True)
        is_phrase = len(words(text)) > 1 and stems(text) and not is_question(text)
        return cls((_normalised(text).rstrip("."),)) if is_phrase else cls()

    def are_in(self, text: str) -> bool:
        plain = _normalised(text)
        return all(_has_phrase(plain, phrase) for phrase in self.texts)

    def passage_of(self, turn: Quotable) -> str | None:
        """The passage that has the first phrase, or else the one with most of its words."""
        if not self.texts:
            return None
        text, first = turn.whole.text, self.texts[0]
        pieces = passages(text) if len(text) > MAX_QUOTED else [text]
        whole = (piece for piece in pieces if _has_phrase(_normalised(piece), first))
        return next(whole, None) or turn.about(first).text


def exact_first(corpus: Corpus, phrases: Phrases, hits: Sequence[Hit], k: int) -> list[Hit]:
    """The turns that have the phrases, as `hits` rank them and then the latest first. Then the other hits."""
    if not phrases.texts:
        return list(hits)
    ranked = {hit.turn: hit for hit in hits}
    least = min((hit.score for hit in hits), default=0.0)
    possible = corpus.index.with_terms([term for phrase in phrases.texts for term in stems(phrase)])
    possible.sort(key=lambda key: -ranked[key].score if key in ranked else float("inf"))
    if not (phrases.are_required or phrases.were_pasted):
        del possible[max(_BATCH, k) :]
    exact = {
        key: _promoted(ranked.get(key) or Hit(key, least), turn, phrases)
        for key, turn in islice(_with_phrases(corpus, phrases, possible), k)
    }
    others = () if phrases.are_required else (hit for hit in hits if hit.turn not in exact)
    return [*exact.values(), *others][:k]


def _with_phrases(corpus: Corpus, phrases: Phrases, keys: Sequence[str]) -> Iterator[tuple[str, Quotable]]:
    for start in range(0, len(keys), _BATCH):
        batch = keys[start : start + _BATCH]
        turns = corpus.cited(batch).turns
        yield from (
            (key, turns[key]) for key in batch if key in turns and phrases.are_in(turns[key].whole.text)
        )


def _promoted(hit: Hit, turn: Quotable, phrases: Phrases) -> Hit:
    passage = phrases.passage_of(turn)
    return replace(
        hit, score=hit.score + _EXACT_BONUS, signals=hit.signals | {"exact": _EXACT_BONUS}, passage=passage
    )


def _has_phrase(text: str, phrase: str) -> bool:
    """Whether `text` has `phrase`, other than as part of a longer word."""
    start = text.find(phrase)
    while start >= 0 and not (_EDGE.match(text, start) and _EDGE.match(text, start + len(phrase))):
        start = text.find(phrase, start + 1)
    return start >= 0


def _normalised(text: str) -> str:
    return fold(text).translate(_STRAIGHT)
