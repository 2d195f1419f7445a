"""Words that the asker mistyped, and names that a transcriber misheard."""

from collections.abc import Iterator, Set
from functools import cached_property
from string import ascii_lowercase

import regex

from kgstore.language.sounds import MIN_NAME, sound_alike, sound_the_same
from kgstore.language.terms import STOP_WORDS, fold, stem
from kgstore.recall.corpus import Corpus
from kgstore.recall.respelling.typed import WORD, Found, texts_of

_MAX_WORD, _MAX_UNKNOWN, _MAX_SPELLINGS, _MAX_EXAMPLES = 24, 5, 8, 100
_MIN_TYPO, _MIN_TYPO_IN_NAME = 5, 7
"""In a shorter word, only a swap or a doubled letter is taken for a slip."""
_CAPITALISED = regex.compile(r"\b\p{Lu}\p{L}*+")


def misspelt_words(corpus: Corpus, text: str) -> Iterator[Found]:
    speller, unknown = _Speller(corpus), 0
    matches = [match for match in WORD.finditer(text) if MIN_NAME <= len(match[0]) <= _MAX_WORD]
    frequencies = corpus.index.frequencies(stem(fold(match[0])) for match in matches)
    for match in matches:
        if (word := fold(match[0])) in STOP_WORDS:
            continue
        if frequencies[stem(word)]:
            spellings = speller.misheard(word)
        elif unknown < _MAX_UNKNOWN and not corpus.people.bearing([word]):
            unknown += 1
            spellings = speller.meant_by(match[0])
        else:
            continue
        if spellings:
            yield Found(*match.span(), spellings[:_MAX_SPELLINGS], instead=not frequencies[stem(word)])


class _Speller:
    def __init__(self, corpus: Corpus) -> None:
        self._corpus = corpus

    def misheard(self, word: str) -> list[str]:
        """The other spellings of a name that turns have. Speakers are never taken for anything else."""
        has_it, examples = self._corpus.index.names.sounding_like(word)
        if not (has_it and examples) or self._is_real(word) or self._corpus.people.bearing([word]):
            return []
        names = self._names_in(examples, word)
        return [name for name in names if sound_alike(word, fold(name)) and fold(name) not in self._speakers]

    def meant_by(self, typed: str) -> list[str]:
        """What may be meant by a word that no turn has. A real word is no slip: Iceland is not Ireland."""
        word = fold(typed)
        _, examples = self._corpus.index.names.sounding_like(word)
        if self._is_real(word):
            names = [*self._speakers.values(), *self._names_in(examples, word)] if typed[0].isupper() else []
            return [name for name in names if sound_the_same(word, fold(name))]
        slips = _slips(word, any_letter=len(word) >= (_MIN_TYPO_IN_NAME if typed[0].isupper() else _MIN_TYPO))
        speakers = [name for own, name in self._speakers.items() if own in slips or sound_the_same(word, own)]
        if speakers:
            return speakers if len(speakers) == 1 else []
        names = [name for name in self._names_in(examples, word) if sound_alike(word, fold(name))]
        return [*self._commonest(slips), *names]

    def _is_real(self, word: str) -> bool:
        embedder = self._corpus.embedder()
        return any(map(embedder.has_word, {word, stem(word), word.removesuffix("s")}))

    @cached_property
    def _speakers(self) -> dict[str, str]:
        """The words of the speakers' names, by their folded form."""
        names = sorted({ref.name for ref in self._corpus.totals.speakers})
        return {fold(word): word for name in names for word in WORD.findall(name)}

    def _names_in(self, turns: list[str], word: str) -> list[str]:
        """The capitalised words of these turns, other than `word`, the commonest in the view first."""
        texts = texts_of(self._corpus, turns[:_MAX_EXAMPLES])
        names = {fold(name): name for text in texts for name in _CAPITALISED.findall(text)}
        counts = self._corpus.index.frequencies(map(stem, names))
        others = [name for name in names if stem(name) != stem(word) and name not in STOP_WORDS]
        return [names[name] for name in sorted(others, key=lambda name: (-counts[stem(name)], name))]

    def _commonest(self, slips: Set[str]) -> list[str]:
        """The commonest of these words, if turns have any. Having its stem is not enough: many have that."""
        index = self._corpus.index
        counts = index.frequencies(map(stem, slips - STOP_WORDS))
        for term in sorted(filter(counts.get, counts), key=lambda term: (-counts[term], term))[:2]:
            forms = sorted(slip for slip in slips if stem(slip) == term)
            for text in texts_of(self._corpus, index.turns_having([term])[:10]):
                if written := [word for word in regex.findall(r"\p{L}++", text) if fold(word) in forms]:
                    return written[:1]
            if real := list(filter(self._corpus.embedder().has_word, forms)):
                return real[:1]
        return []


def _slips(word: str, *, any_letter: bool) -> set[str]:
    """The words that are one edit away. People seldom get the first letter wrong."""
    slips = set()
    for at in range(1, len(word) + 1):
        head, tail = word[:at], word[at:]
        slips |= {head + tail[1:2] + tail[:1] + tail[2:], head + head[-1] + tail}
        if any_letter or head[-1] == tail[:1]:
            slips.add(head + tail[1:])
        for letter in ascii_lowercase if any_letter else ():
            slips |= {head + letter + tail, head + letter + tail[1:]}
    return slips - {word}
