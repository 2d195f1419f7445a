"""Shortens a quotation to the part that was asked about."""

import re
from itertools import takewhile

from kgstore.language.terms import stems

_STEP = 10


def quotation(text: str, length: int, question: str = "", answer: str = "") -> str:
    """At most `length` characters, on one line: the part with the answer, then with most words of both."""
    text = " ".join(text.split())
    if len(text) <= length:
        return text
    answer = " ".join(answer.split())
    verbatim = re.compile(rf"(?<!\w){re.escape(answer[: length // 2])}", re.IGNORECASE)
    wanted = set(stems(answer)), set(stems(question))

    def merit(part: str) -> tuple[int, ...]:
        part_terms = stems(part)
        is_verbatim = bool(wanted[0] and verbatim.search(part))
        return is_verbatim, *(sum(map(len, terms.intersection(part_terms))) for terms in wanted)

    room = length - len("……")
    parts = [_part(text, start, room) for start in (*range(0, len(text) - room, _STEP), len(text) - room)]
    merits = list(map(merit, parts))
    most = max(merits)
    first = merits.index(most)
    # The middle one of equally good parts has context on both sides. The opening and the ending need less.
    equals = len(list(takewhile(most.__eq__, merits[first:])))
    return parts[first and (-1 if first + equals == len(parts) else first + equals // 2)]


def _part(text: str, start: int, room: int) -> str:
    """A part of the text, cut between words if a space is near."""
    end = start + room
    if start and (space := text.find(" ", start - 1, start + 2 * _STEP)) >= 0:
        start = space + 1
    if end < len(text) and (space := text.rfind(" ", end - 2 * _STEP, end + 1)) >= 0:
        end = space
    return "…" * (start > 0) + text[start:end] + "…" * (end < len(text))
