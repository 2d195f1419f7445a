"""The word classes that several modules share. The lists in `data/` explain each class."""

from collections.abc import Iterable

import regex

from kgstore.wordlists import rows, sections, word_set

VERBS = sections("language/verb_classes")
WORDS = sections("language/word_classes")
CHAT = sections("language/chat_words")
NAMES = sections("language/mention_words")
TITLES = word_set("language/titles")
SHORT_FORMS = {name: forms for name, *forms in rows("language/short_forms")}

ROLES = WORDS["female_roles"] | WORDS["male_roles"] | WORDS["other_roles"] | WORDS["pets"]
OPINIONS = WORDS["praise"] | WORDS["opinions"]
INTANGIBLE = WORDS["vague"] | WORDS["abstractions"]

FIRST_PERSON = regex.compile(r"\b(?:i|im|ive|me|my|mine|we|our)\b", regex.IGNORECASE)
"""Finds the first person in raw text, however casually it is typed."""
SPEAKER_PRONOUNS = frozenset({"i", "me", "my", "we", "us", "our"})
"""The pronouns that extraction replaces with the speaker's name."""
SECOND_PERSON = frozenset({"you", "your"})


def one_of(words: Iterable[str], ending: str = "") -> str:
    """A pattern for any of `words`, whole and in any case."""
    return rf"(?i:\b(?:{'|'.join(map(regex.escape, sorted(words, reverse=True)))}){ending}(?![\w-]))"
