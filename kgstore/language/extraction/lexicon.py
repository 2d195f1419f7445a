"""The classes of words that the rules refer to. The lists in `data/` explain each one."""

from collections.abc import Iterable

import regex

from kgstore.language.wordlists import lines, word_set


def _classes(name: str) -> dict[str, frozenset[str]]:
    """The words under each `[heading]` of a list. An underscore stands for a space."""
    classes: dict[str, list[str]] = {}
    for line in lines(name):
        if line.startswith("["):
            members = classes[line.strip("[]")] = []
        else:
            members.extend(word.replace("_", " ") for word in line.split())
    return {heading: frozenset(members) for heading, members in classes.items()}


VERBS = _classes("verb_classes")
WORDS = _classes("word_classes")
CHAT = _classes("chat_words")
FOREIGN = word_set("foreign_words")

ROLES = WORDS["female_roles"] | WORDS["male_roles"] | WORDS["other_roles"] | WORDS["pets"]
OPINIONS = WORDS["praise"] | WORDS["opinions"]

SECOND_PERSON = frozenset({"you", "your"})
THIRD_PERSON = {
    **dict.fromkeys(("he", "him", "his"), "he"),
    **dict.fromkeys(("she", "her"), "she"),
    **dict.fromkeys(("they", "them", "their"), "they"),
}


def one_of(words: Iterable[str]) -> str:
    """A pattern for any of `words`, whole and in any case."""
    return rf"(?i:\b(?:{'|'.join(map(regex.escape, sorted(words, reverse=True)))})(?![\w-]))"
