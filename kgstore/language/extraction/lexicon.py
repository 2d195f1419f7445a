"""The classes of words that the rules refer to. The lists in `data/` explain each one."""

from collections.abc import Iterable

import regex

from kgstore.wordlists import sections

VERBS = sections("language/verb_classes")
WORDS = sections("language/word_classes")
CHAT = sections("language/chat_words")
NAMES = sections("language/mention_words")

ROLES = WORDS["female_roles"] | WORDS["male_roles"] | WORDS["other_roles"] | WORDS["pets"]
OPINIONS = WORDS["praise"] | WORDS["opinions"]
INTANGIBLE = WORDS["vague"] | WORDS["abstractions"]

SECOND_PERSON = frozenset({"you", "your"})
THIRD_PERSON = {
    **dict.fromkeys(("he", "him", "his"), "he"),
    **dict.fromkeys(("she", "her"), "she"),
    **dict.fromkeys(("they", "them", "their"), "they"),
}


def one_of(words: Iterable[str], ending: str = "") -> str:
    """A pattern for any of `words`, whole and in any case."""
    return rf"(?i:\b(?:{'|'.join(map(regex.escape, sorted(words, reverse=True)))}){ending}(?![\w-]))"
