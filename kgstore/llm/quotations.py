"""Checks a model's quotation against the turn that it is said to come from."""

import unicodedata
from collections.abc import Sequence

import regex

MIN_LETTERS = 7
"""A shorter run of words, such as "yes" or "in the", is in too many turns to prove anything."""

_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Line_Break=Complex_Context}]"
"""Scripts in which a quotation may start or end at any character, because spaces do not part all words."""
_LETTERS_PER_UNSPACED = 2
_MARKS = r"\p{Quotation_Mark}`ʼ"
_ELLIPSIS = r"\[(?:\.{3}|…)\]|\.{3,}|…+"
_LETTER = rf"[\w--{_UNSPACED}--[{_MARKS}]]"
# "can't" and "3.5" are single tokens, so that "we can" and "version 3" are not found in them.
_WORD = rf"{_LETTER}+(?:(?:['’ʼ]|(?<=\d)[.,](?=\d)){_LETTER}+)*"
_TOKEN = regex.compile(rf"(?:[\s{_MARKS}]|{_ELLIPSIS})(*SKIP)(*FAIL)|{_WORD}|\X", regex.V1)


def find_quotation(quotation: str, text: str) -> str | None:
    """The part of `text` that `quotation` quotes, or None if there is none or the quotation is too short.

    Only case, white space, quotation marks and ellipses may differ. The words that an ellipsis leaves out
    are in the result, so it cannot hide a "not".
    """
    pieces = [piece for piece in regex.split(_ELLIPSIS, quotation) if _TOKEN.search(piece)]
    # Transcripts have ellipses of their own, which leave nothing out.
    return _span([quotation], text) or (_span(pieces, text) if len(pieces) > 1 else None)


def _span(pieces: Sequence[str], text: str) -> str | None:
    """The text from the first of the pieces to the last, if it has them all in this order."""
    if max(map(_letters, pieces)) < MIN_LETTERS:
        return None
    tokens = list(_TOKEN.finditer(text))
    folded = _folded([token[0] for token in tokens])
    starts, end = [], 1
    for piece in pieces:
        wanted = _folded(_TOKEN.findall(piece))
        if (start := folded.find(wanted, end - 1)) < 0:
            return None
        starts.append(start)
        end = start + len(wanted)
    first, last = folded.count("\n", 0, starts[0]), folded.count("\n", 0, end) - 2
    return text[tokens[first].start() : tokens[last].end()]


def _folded(tokens: Sequence[str]) -> str:
    """One token on each line, so that a substring search matches whole tokens only."""
    # Turkish pairs İ with i and I with ı, which case folding does not know.
    lines = unicodedata.normalize("NFC", "\n".join(["", *tokens, ""])).replace("İ", "i").replace("ı", "i")
    return regex.sub(f"[{_MARKS}]", "", lines.casefold())


def _letters(text: str) -> int:
    text = unicodedata.normalize("NFC", text)
    return len(regex.findall(r"\w", text)) + (_LETTERS_PER_UNSPACED - 1) * len(regex.findall(_UNSPACED, text))
