"""The other names that the owner has given to a thing. `people/` deals with the aliases of speakers."""

from collections.abc import Iterator

import regex

from kgstore.language.terms import STOP_WORDS, words
from kgstore.people.people import MAX_NAME_WORDS
from kgstore.recall.corpus import Corpus
from kgstore.recall.respelling.typed import Found

_PIECE = regex.compile(r"\w++(?:\+\+|#)?")


def aliased_names(corpus: Corpus) -> set[tuple[str, ...]]:
    """The words of each name that an alias joins to another."""
    joining = (alias for alias in corpus.reads.aliases if not alias.apart)
    return {tuple(words(name)) for alias in joining for name in (alias.name, alias.other)}


def aliased_things(corpus: Corpus, text: str) -> Iterator[Found]:
    """From left to right, the longest name first."""
    names = aliased_names(corpus)
    pieces = list(_PIECE.finditer(text)) if names else []
    for index, first in enumerate(pieces):
        for last in reversed(pieces[index : index + MAX_NAME_WORDS]):
            typed = text[first.start() : last.end()]
            key = tuple(words(typed))
            # The alias "IT" is not the word "it".
            if key not in names or (typed.lower() in STOP_WORDS and not typed.isupper()):
                continue
            people = corpus.people.called(key)
            if len(people) == 1 and not people[0].speaker_refs:
                others = sorted(name for name in people[0].names if tuple(words(name)) != key)
                if others := sorted(filter(corpus.has_terms_of, others), key=len, reverse=True):
                    yield Found(first.start(), last.end(), others, instead=not corpus.has_terms_of(typed))
