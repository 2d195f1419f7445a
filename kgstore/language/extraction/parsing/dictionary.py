"""What an English word can be, by the WordNet tables in spaCy's lemmatizer."""

from __future__ import annotations

from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

import regex

from kgstore.language.lexicon import NAMES
from kgstore.language.terms import STOP_WORDS

if TYPE_CHECKING:
    from spacy.lookups import Lookups

_CLASSES = ("noun", "verb", "adj", "adv")
_REMEMBERED = 50_000
_CODE = regex.compile(r"[_/]|::|->|^\p{Ll}.*\.\p{L}{2}|^\p{Ll}{2,}+\p{Lu}\p{Ll}")
_JOINT = regex.compile(r"[-./]")


class Spelling(NamedTuple):
    """What a word tells by itself, wherever it stands."""

    lower: str
    plain: str
    """In lower case, with straight apostrophes."""
    is_small: bool
    is_code: bool
    is_known: bool
    """The dictionary has it, or each of its hyphenated parts."""


class Dictionary:
    def __init__(self, lookups: Lookups) -> None:
        lemmas, irregular, rules = map(lookups.get_table, ("lemma_index", "lemma_exc", "lemma_rules"))
        self.lemmas = {name: frozenset(lemmas[name]) for name in _CLASSES}
        self._irregular = {name: frozenset(irregular[name]) for name in _CLASSES}
        self._endings = {name: rules.get(name, ()) for name in _CLASSES}
        self.classes = lru_cache(_REMEMBERED)(self._classes)
        self.spelling = lru_cache(_REMEMBERED)(self._spelling)

    def can_be_noun(self, word: str) -> bool:
        return not (classes := self.classes(word)) or "noun" in classes

    def _classes(self, word: str) -> frozenset[str]:
        """Of any form of a word in lower case: noun, verb, adj, adv or `small`. Jargon has none."""
        if word in STOP_WORDS or word in NAMES["small"]:
            return frozenset({"small"})
        return frozenset(name for name in _CLASSES if self._has(name, word))

    def _spelling(self, text: str) -> Spelling:
        lower = text.lower()
        plain = lower.replace("’", "'")
        is_small = self._is_small(plain)
        is_code = (
            not (text[0].isdigit() or is_small)
            and bool(_CODE.search(text))
            and "adj" not in self.classes(lower.partition("/")[0])  # As in "broken/incomplete".
        )
        return Spelling(lower, plain, is_small, is_code, all(map(self.classes, lower.split("-"))))

    def _is_small(self, word: str) -> bool:
        parts = [word] if word.isalpha() else _JOINT.split(word.partition("'")[0])
        if len(parts) > 1 and word.endswith("."):  # Initials.
            return word in ("e.g.", "i.e.")
        is_small = ("small" in self.classes(part) or (len(part) == 1 < len(parts)) for part in parts)
        return "small" in self.classes(word) or all(is_small)

    def _has(self, name: str, word: str) -> bool:
        lemmas = self.lemmas[name]
        bases = (word.removesuffix(old) + new for old, new in self._endings[name] if word.endswith(old))
        return word in lemmas or word in self._irregular[name] or not lemmas.isdisjoint(bases)
