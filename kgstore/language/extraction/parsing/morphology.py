"""A tagged word's lemma and part of speech, as the model's attribute ruler and lemmatizer give them.

Those components try every rule on every word, which costs as much as the neural network. Here, a word that
has been seen before costs a lookup.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache, lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from spacy.pipeline import AttributeRuler, Lemmatizer
    from spacy.tokens import Token

_CACHE_SIZE = 20_000


class Analysis(NamedTuple):
    lemma: str
    pos: str
    tag: str
    dep: str


class _Test(NamedTuple):
    """The conditions that a pattern puts on one token."""

    lower: Callable[[str], object]
    tag: Callable[[str], object]
    dep: Callable[[str], object]

    def passes(self, text: str, tag: str, dep: str) -> bool:
        return bool(self.lower(text.lower()) and self.tag(tag) and self.dep(dep))


class _Rule(NamedTuple):
    own: _Test
    neighbours: dict[int, _Test]
    """Keyed by their offset from the word."""
    sets: Mapping[str, Any]


class Morphology:
    def __init__(self, ruler: AttributeRuler, lemmatizer: Lemmatizer) -> None:
        self._rules = list(_rules(ruler.patterns))
        self._lemmatizer = lemmatizer
        self._lemmas: dict[tuple[str, str, str], str] = {}
        self._for_labels = cache(self._rules_for_labels)
        self._for_word = lru_cache(_CACHE_SIZE)(self._rules_for_word)

    def of(self, tokens: Sequence[Token]) -> Iterator[Analysis]:
        """Analyses a sentence that has been tagged and parsed. No token may be white space."""
        words = [(token.text, token.tag_, token.dep_) for token in tokens]
        for index, (text, tag, dep) in enumerate(words):
            attributes: dict[str, str] = {}
            for _, neighbours, sets in self._for_word(text, tag, dep):
                if not neighbours or all(
                    0 <= index + step < len(words) and test.passes(*words[index + step])
                    for step, test in neighbours.items()
                ):
                    attributes.update(sets)
            pos = attributes.get("POS", "")
            lemma = attributes.get("LEMMA") or self._lemma(
                tokens[index], (text, pos, attributes.get("MORPH", ""))
            )
            yield Analysis(lemma, pos, tag, dep)

    def _rules_for_labels(self, tag: str, dep: str) -> list[_Rule]:
        return [rule for rule in self._rules if rule.own.tag(tag) and rule.own.dep(dep)]

    def _rules_for_word(self, text: str, tag: str, dep: str) -> list[_Rule]:
        lower = text.lower()
        return [rule for rule in self._for_labels(tag, dep) if rule.own.lower(lower)]

    def _lemma(self, token: Token, form: tuple[str, str, str]) -> str:
        if form not in self._lemmas:
            if len(self._lemmas) >= _CACHE_SIZE:
                self._lemmas.clear()
                self._lemmatizer.cache.clear()  # A memory zone does not reach it.
            _, token.pos_, features = form
            token.set_morph(features)  # type: ignore[attr-defined]
            self._lemmas[form] = self._lemmatizer.lemmatize(token)[0]
        return self._lemmas[form]


def _rules(entries: Sequence[Mapping[str, Any]]) -> Iterator[_Rule]:
    """The ruler's patterns in order. A later rule overrides an earlier one."""
    for entry in entries:
        for pattern in entry["patterns"]:
            if not any(token.get("IS_SPACE") for token in pattern):
                tests = {
                    position: _Test(*(_condition(token.get(key)) for key in ("LOWER", "TAG", "DEP")))
                    for position, token in enumerate(pattern, -entry["index"])
                }
                yield _Rule(tests.pop(0), tests, entry["attrs"])


def _condition(wanted: str | Mapping[str, Any] | None) -> Callable[[str], object]:
    """Reads as much of the syntax of spaCy's `Matcher` as the pinned model uses."""
    match wanted:
        case None:
            return lambda _: True
        case str():
            return wanted.__eq__
        case {"IN": values}:
            return frozenset(values).__contains__
        case {"NOT_IN": values}:
            return lambda value: value not in values
        case _:
            return re.compile(wanted["REGEX"]).search
