"""Words to terms: the one spelling under which turns, assertions and questions meet."""

import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from itertools import groupby
from typing import Literal

import regex
import Stemmer

from kgstore.wordlists import rows, word_set

STOP_WORDS = word_set("language/stop_words")
MAX_TERM = 64
"""Characters. A longer run is a hash or a dump, and is known by its beginning."""

VERSION_NUMBER = r"(?<![0-9]\.?)[0-9]++(?:\.[0-9]++)++"
TICKET = r"(?<![\p{Latin}0-9])[A-Za-z][A-Za-z0-9]{1,9}+-[A-Za-z]?[0-9]++(?:-[0-9]++)*+(?!\p{Latin})"

_NAME = 100
_BASE_FORMS = {
    form: base
    for base, *forms in (*rows("language/irregular_forms"), *rows("language/irregular_plurals"))
    for form in forms
}
_ACCENTS = regex.compile(r"[\u0300-\u036f\ufe00-\ufe0f\p{Cf}]")
UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}ー]"
_LETTER = rf"[[\p{{L}}\p{{M}}\p{{N}}]--{UNSPACED}]"
_SUFFIX = r"(?<=\b\p{L})(?:\+\+|\#)"  # C++ and C# are not C.
_WORD = regex.compile(rf"({UNSPACED}+)|({_LETTER}+(?:'{_LETTER}+)*(?:{_SUFFIX})?)", regex.VERSION1)
_TOKEN = regex.compile(
    rf"(?:v(?=[0-9]++\.[0-9]))?({_LETTER}++(?:(?:->|::|[-./]|_++){_LETTER}++)*+)", regex.VERSION1
)
_JOINED = regex.compile(r"[-:./_]\w|->")
_EMBEDDED = regex.compile(VERSION_NUMBER), regex.compile(TICKET)
_HAN = regex.compile(r"\p{Han}")
# Matched backwards from the end: a search forwards would start again at each apostrophe.
_CLITICS = regex.compile(r"(?:'(?:s|d|m|ll|re|ve))*", regex.REVERSE)
_SLICE = 256
_MANY_MARKS = regex.compile(r"\p{M}{32,}")


def fold(text: str) -> str:
    """`text` without case, accents or odd spacing: the name of its node."""
    if text.isascii():
        return " ".join(text.lower().split())
    plain = _ACCENTS.sub("", _decomposed("NFKD", text).casefold()).replace("’", "'")
    return " ".join(unicodedata.normalize("NFC", _decomposed("NFD", plain)).split())


def _decomposed(form: Literal["NFD", "NFKD"], text: str) -> str:
    """`unicodedata.normalize`, which by itself takes quadratic time to put a long run of marks in order."""
    if len(text) > _SLICE:
        slices = (text[start : start + _SLICE] for start in range(0, len(text), _SLICE))
        text = _MANY_MARKS.sub(_in_order, "".join(unicodedata.normalize(form, each) for each in slices))
    return unicodedata.normalize(form, text)


def _in_order(marks: regex.Match[str]) -> str:
    runs = groupby(marks[0], key=lambda mark: unicodedata.combining(mark) > 0)
    return "".join(mark for _, run in runs for mark in sorted(run, key=unicodedata.combining))


def words(text: str) -> list[str]:
    """The folded words of `text`. Scripts that have no spaces give overlapping pairs of characters."""
    return list(_words_of_name(text)) if len(text) <= _NAME else _words(text)


def _words(text: str) -> list[str]:
    found: list[str] = []
    for run, word in _WORD.findall(fold(text)):
        if run:
            found.extend(_pairs(run))
        else:
            found.append(_without_clitics(word))
    return found


def _pairs(run: str) -> list[str]:
    return [run[start : start + 2] for start in range(max(len(run) - 1, 1))]


def _without_clitics(word: str) -> str:
    clitics = "'" in word and _CLITICS.match(word)
    return word[: clitics.start()] if clitics else word


# A question goes over the same few hundred names many times.
_words_of_name = lru_cache(maxsize=4_096)(_words)


@lru_cache(maxsize=65_536)
def stem(word: str) -> str:
    """The term of a folded word: "bought", "buys" and "buying" give the same one."""
    # A stemmer holds state, so threads cannot share one.
    stemmed: str = Stemmer.Stemmer("english", 0).stemWord(_BASE_FORMS.get(word, word[:MAX_TERM]))
    return stemmed


def stems(text: str) -> list[str]:
    """The stems of the words of `text` that are not stop words, in order and with repeats."""
    return [stem(word) for word in words(text) if word not in STOP_WORDS]


def tokens(text: str) -> list[str]:
    """Its folded words, with those that punctuation joins as one: `ops-1412`, `string->list`, `0.9.0`.

    A version loses its "v". Scripts that have no spaces give none.
    """
    return _TOKEN.findall(_hyphenated(text))


def terms(text: str) -> list[str]:
    """Its `stems`, and what they are too fine or too coarse to match: `tokens` whole, and Han characters.

    Each stands where it ends, so the terms of a phrase are a run in those of a text that has the phrase.
    """
    folded = _hyphenated(text)
    if not (_JOINED.search(folded) or _HAN.search(folded)):
        return stems(text)
    placed = sorted([*_parts(folded), *_wholes(folded)], key=lambda pair: pair[0])
    return [term for _, term in placed]


def _hyphenated(text: str) -> str:
    return fold(text).replace("\u2010", "-")


def _parts(folded: str) -> Iterator[tuple[int, str]]:
    """The stems and the Han characters, each with the offset of its end."""
    for match in _WORD.finditer(folded):
        if run := match[1]:
            start = match.start()
            yield from ((start + at + len(pair), pair) for at, pair in enumerate(_pairs(run)))
            if len(run) > 1:
                yield from ((start + han.end(), han[0]) for han in _HAN.finditer(run))
        elif (word := _without_clitics(match[2])) not in STOP_WORDS:
            yield match.start() + len(word), stem(word)


def _wholes(folded: str) -> Iterator[tuple[int, str]]:
    """The tokens of several words, and the versions and tickets inside them, as in a link."""
    for match in _TOKEN.finditer(folded):
        if _JOINED.search(token := match[1]):
            found = [(each.end(), each[0]) for pattern in _EMBEDDED for each in pattern.finditer(token)]
            for end, whole in dict.fromkeys([*found, (len(token), token)]):
                if len(whole) <= MAX_TERM:
                    yield match.start(1) + end, whole
