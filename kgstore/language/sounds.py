"""How a name sounds in English, so that the spelling of one who only heard it can be matched."""

from difflib import SequenceMatcher
from functools import lru_cache

import regex

MIN_NAME = 4
"""Shorter names have too many others that sound like them."""

_RULES = [
    (regex.compile(pattern), sound)
    for pattern, sound in (
        ("ph", "f"),
        ("[cs]h", "ʃ"),
        ("c(?=[eiy])|z", "s"),
        ("[cq]", "k"),
        ("x", "ks"),
        ("y|ie$", "i"),
        ("(?<=.)h", ""),
        (r"([^aeou])\1+", r"\1"),
        ("o$", "u"),
    )
]
_VOWELS = regex.compile("[aeiou]+")
_KEY_LENGTH, _LONG_NAME, _MIN_SIMILARITY = 4, 6, 0.8


@lru_cache(maxsize=16_384)
def pronounced(word: str) -> str:
    """A folded word with one letter for each sound: the same for "prysm" and "prism"."""
    for pattern, sound in _RULES:
        word = pattern.sub(sound, word)
    return word


def sound_key(word: str) -> str:
    """The first consonants, as in Metaphone. Words that `sound_alike` share it. It is in stored records."""
    outline = _outline(pronounced(word))
    return (outline[:1] + outline[1:].replace("a", ""))[:_KEY_LENGTH]


def sound_alike(word: str, other: str) -> bool:
    """Whether one may be the other, misheard. Long words may differ in their vowels or their endings."""
    first, second = pronounced(word), pronounced(other)
    if first == second:
        return True
    if min(len(word), len(other)) < _LONG_NAME or sound_key(word) != sound_key(other):
        return False
    return (
        _outline(first) == _outline(second) or SequenceMatcher(None, first, second).ratio() >= _MIN_SIMILARITY
    )


def sound_the_same(word: str, other: str) -> bool:
    """Only a vowel deep inside may differ: Katharine is Katherine, but Maria is not Mario, nor Mira."""
    first, second = pronounced(word), pronounced(other)
    if len(first) != len(second) or _outline(first) != _outline(second):
        return False
    differing = [at for at in range(len(first)) if first[at] != second[at]]
    return not differing or (len(differing) == 1 and 2 < differing[0] < len(first) - 3)


def _outline(sounds: str) -> str:
    return _VOWELS.sub("a", sounds)
