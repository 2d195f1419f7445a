"""Parses a person's name into its first name, its surnames and the other parts that identify them."""

from collections.abc import Iterator
from functools import lru_cache

import regex

from kgstore.language.lexicon import TITLES, WORDS
from kgstore.language.terms import STOP_WORDS, fold, words
from kgstore.wordlists import sections, word_set

NameKey = tuple[str, ...]
"""A name without case, accents or punctuation."""

NAME_WORDS = sections("language/name_words")
_NOT_PEOPLE = word_set("language/not_people")
_NOT_SURNAMES = STOP_WORDS | WORDS["times"]
_PART = regex.compile(r"[^\s._]+")
_CAPITALISED = regex.compile(r"\p{Lu}[\p{L}\p{M}-]*(?:['’]\p{Lu}[\p{L}\p{M}]+)?")
_PARTICLE_WORDS = ("da", "de", "del", "der", "di", "la", "van", "von", "bin")
_PARTICLES = rf"(?:(?:{'|'.join(_PARTICLE_WORDS)}) )*"
_NO_PARTS = TITLES | {*_PARTICLE_WORDS, "jr", "sr", "ii", "iii", "am", "mp"}
# The brackets of a handle such as "Sa[i]nT" have no space beside them.
_DECORATION = regex.compile(r"^[(\[][^)\]]*[)\]] |(?: ?[(|·•]| [\[@/–—-] ?).*", regex.DOTALL)
_HANDLE = regex.compile(r"\(@([^()]+)\)$")
_POSSESSIVE = regex.compile(r"\w['’]s ")
_RUN = regex.compile(rf"\b{_CAPITALISED.pattern}(?:\.? {_PARTICLES}{_CAPITALISED.pattern})+")


@lru_cache(maxsize=16_384)
def key_of(name: str) -> NameKey:
    return tuple(words(name)) or (fold(name),)


def first_name(name: str) -> str | None:
    """The "Sam" of "Sam", "Dr. Sam Lee", "sam.lee" and "Lee, Sam". "Dr. Lee" and "Speaker 2" have none."""
    name = _plain(name)
    surname, comma, forenames = name.partition(", ")
    parts = _PART.findall(f"{forenames} {surname}" if comma and " " not in surname else name)
    if parts and fold(parts[0]) == "right" and "hon" in key_of(name):
        del parts[0]
    if parts and fold(parts[0]) in TITLES:
        parts = parts[1:] if len(parts) > 2 else []
    if not parts or not _is_personal(name):
        return None
    letters = "".join(words(parts[0]))
    return parts[0] if len(letters) > 1 and letters.isalpha() else None


def name_parts(name: str) -> frozenset[str]:
    """The words that a question may call a speaker by, including the handle of "Ana Ruiz (@bunny)"."""
    plain = _plain(name)
    parts = key_of(plain) if _is_personal(plain) or is_role(key_of(plain)) else ()
    return frozenset((*parts, *words(" ".join(_HANDLE.findall(name)))))


def distinctive_parts(name: str) -> set[str]:
    """The `name_parts` that are enough alone: not a title or an initial, and for a role only its noun."""
    parts = name_parts(name)
    roles = NAME_WORDS["roles"] & parts
    if is_role(key_of(_plain(name))):
        return set(roles)
    return {part for part in parts - _NO_PARTS if len(part) > 1 and not part.isdigit()} | roles


def is_role(name: NameKey) -> bool:
    """True for "Project Manager" and "Grad A", but not for "Professor Lee"."""
    spelt = [word for word in name if len(word) > 1 and not word.isdigit()]
    return bool(spelt) and spelt[-1] in NAME_WORDS["roles"]


def _plain(name: str) -> str:
    """The "Ana Silva" of "Ana Silva (she/her)" and "Ana Silva | Acme"."""
    return _DECORATION.sub("", name) or name


def _is_personal(name: str) -> bool:
    key = key_of(name)
    return _NOT_PEOPLE.isdisjoint(key) and not is_role(key) and not _POSSESSIVE.search(name)


def full_names(text: str, first: NameKey) -> Iterator[str]:
    """The capitalised names in `text` that begin with `first` and go on: "Mel Chen" in "friend Mel Chen"."""
    for run in _RUN.findall(text):
        parts = run.split()
        for index, part in enumerate(parts[:-1]):
            if key_of(part) == first and key_of(parts[-1])[0] not in _NOT_SURNAMES:
                yield " ".join(parts[index:])


def surnames(name: str) -> set[str]:
    """What another form of `name` may end in: "Mel Ortiz" and "Melanie O" are forms of "Melanie Ortiz"."""
    return {form for word in key_of(_plain(name))[1:] for form in (word, word[:1])}
