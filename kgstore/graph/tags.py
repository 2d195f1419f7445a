"""The tokens by which the index finds turns and assertions, besides their terms. No term has a space."""

from functools import lru_cache

from kgstore.graph.sketches import hash_of
from kgstore.language.terms import fold, words

CLAIM = "claims a nickname"
"""Of a turn in which somebody may be saying what to call them."""
MAX_TIMES = 4
NAME_BITS, SPELLING_BITS = 8, 32
"""How many of a hash's last bits tell the members of a family apart. So a family is a range of hashes."""


TIMES, FIRST, TOPIC, SAID = 7, 8, 16, 32
"""The last bits of a name's tag: how often the name stands by itself in the turn, up to `MAX_TIMES`; and
whether it is the turn's first, a common noun, or the speaker's."""


def calling(nickname: str) -> str:
    """Of a turn that calls somebody by this folded word, or objects to it."""
    return f"calls {nickname}"


def reaching(handle: str) -> str:
    """Of an assertion that has the name at either end, or something of theirs."""
    return f"on {handle}"


def said_by(handle: str) -> str:
    return f"by {handle}"


def relating(relation: str) -> str:
    """Finds a relation exactly, also one such as "be" that has no terms."""
    return f"relation {relation}"


def name_family(name: str) -> int:
    """Of the turns that mention a name, or that its speaker said."""
    return hash_of(f"name {fold(name)}") >> NAME_BITS << NAME_BITS


def leading_family(word: str) -> int:
    """Of the ends in which another word follows `word`: "Sam Lee", and not all that Sam has said."""
    return hash_of(f"leading {word}") >> SPELLING_BITS << SPELLING_BITS


@lru_cache(maxsize=4_096)
def spelling_tags(end: str) -> tuple[int, ...]:
    """An end as it is spelt, in the family of each word that leads. The "Ana" of "Ana's sister" does not."""
    leading = (part for part in fold(end).split()[:-1] if not part.endswith("'s"))
    spelling = hash_of(f"spelt {end}") >> (64 - SPELLING_BITS)
    return tuple(leading_family(word) | spelling for part in leading for word in words(part)[-1:])
