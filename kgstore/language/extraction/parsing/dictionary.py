"""Looks up a word's possible parts of speech, in the WordNet tables of spaCy's lemmatizer."""

from __future__ import annotations

from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

import regex

from kgstore.language.lexicon import NAMES
from kgstore.language.terms import STOP_WORDS

if TYPE_CHECKING:
    from spacy.lookups import Lookups

_CLASSES = ("noun", "verb", "adj", "adv")
_CACHE_SIZE = 50_000
_CODE = regex.compile(r"[_/]|::|->|^\p{Ll}.*\.\p{L}{2}|^\p{Ll}{2,}+\p{Lu}\p{Ll}")
_JOINT = regex.compile(r"[-./]")


class WordFeatures(NamedTuple):
    """The features of a word that do not depend on its context."""

    lower: str
    plain: str
    """In lower case, with straight apostrophes."""
    is_function_word: bool
    is_code: bool
    is_known: bool
    """Whether the dictionary has the word, or each of its hyphenated parts."""


class Dictionary:
    def __init__(self, lookups: Lookups) -> None:
        lemmas, irregular, rules = map(lookups.get_table, ("lemma_index", "lemma_exc", "lemma_rules"))
        self.lemmas = {name: frozenset(lemmas[name]) for name in _CLASSES}
        self._irregular = {name: frozenset(irregular[name]) for name in _CLASSES}
        self._endings = {name: rules.get(name, ()) for name in _CLASSES}
        self.classes = lru_cache(_CACHE_SIZE)(self._classes)
        self.features = lru_cache(_CACHE_SIZE)(self._features)

    def can_be_noun(self, word: str) -> bool:
        return not (classes := self.classes(word)) or "noun" in classes

    def _classes(self, word: str) -> frozenset[str]:
        """Which of noun, verb, adj and adv a lower-case word can be, or else "function". Jargon has none."""
        if word in STOP_WORDS or word in NAMES["function_words"]:
            return frozenset({"function"})
        return frozenset(name for name in _CLASSES if self._has(name, word))

    def _features(self, text: str) -> WordFeatures:
        lower = text.lower()
        plain = lower.replace("’", "'")
        is_function_word = self._is_function_word(plain)
        is_code = (
            not (text[0].isdigit() or is_function_word)
            and bool(_CODE.search(text))
            and "adj" not in self.classes(lower.partition("/")[0])  # As in "broken/incomplete".
        )
        return WordFeatures(lower, plain, is_function_word, is_code, all(map(self.classes, lower.split("-"))))

    def _is_function_word(self, word: str) -> bool:
        """Contractions count, and so do compounds of function words, such as "and/or"."""
        parts = [word] if word.isalpha() else _JOINT.split(word.partition("'")[0])
        if len(parts) > 1 and word.endswith("."):  # Initials.
            return word in ("e.g.", "i.e.")
        return "function" in self.classes(word) or all(
            "function" in self.classes(part) or (len(part) == 1 and len(parts) > 1) for part in parts
        )

    def _has(self, name: str, word: str) -> bool:
        lemmas = self.lemmas[name]
        bases = (word.removesuffix(old) + new for old, new in self._endings[name] if word.endswith(old))
        return word in lemmas or word in self._irregular[name] or not lemmas.isdisjoint(bases)
