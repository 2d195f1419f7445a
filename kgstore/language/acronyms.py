"""The acronyms that runs of words may have: "GBQ" for "Google BigQuery"."""

from collections.abc import Iterator

import regex

from kgstore.language.terms import STOP_WORDS

INDEXED_LENGTHS = range(3, 6)
"""Nearly any two letters are the initials of something."""

_PART = regex.compile(r"\p{Lu}?\p{Ll}++|\p{Lu}++(?!\p{Ll})|\p{Lu}")
_RUN = regex.compile(r"\p{L}++(?:[ -]\p{L}++)*+")


def acronyms_in(text: str, length: int) -> Iterator[tuple[str, str]]:
    """Pairs of `length` lower-case initials and their phrase, which may have a stop word only within it."""
    for run in _RUN.findall(text):
        parts = list(_PART.finditer(run))
        for start in range(len(parts) - length + 1):
            span = parts[start : start + length]
            before, phrase, after = (
                run[: span[0].start()],
                run[span[0].start() : span[-1].end()],
                run[span[-1].end() :],
            )
            pieces = phrase.lower().split()
            is_whole = not before[-1:].isalpha() and not after[:1].isalpha()
            if is_whole and STOP_WORDS.isdisjoint((pieces[0], pieces[-1])):
                yield "".join(part[0][0] for part in span).lower(), phrase
