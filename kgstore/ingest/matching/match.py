"""What comes of comparing stored turns with arriving ones, and the terms in which they are compared."""

import re
from collections.abc import Hashable, Iterable, Iterator, Sequence
from typing import NamedTuple

from kgstore.model import Turn

WORD = re.compile(r"[^\W_]+|[\u2600-\u27bf\U0001f000-\U0001faff]")
DISTINCTIVE = 20
"""Words that no two conversations share by chance."""

Pairs = dict[str | None, Turn]
"""By the id of a stored turn, the arriving turn that is another form of it."""


class Match(NamedTuple):
    held: Sequence[Turn]
    """The stored turns, with the arriving form in place of each that it replaces."""
    arriving: Sequence[Turn]
    """The arriving turns, with the stored form in place of each that is older than that."""
    is_same_text: bool = False
    """Their words show them to be one conversation, whatever their times."""
    tells_more: bool = False
    """A replacement has words or names that the stored turns lack."""


def swapped(
    held: Sequence[Turn], arriving: Sequence[Turn], pairs: Pairs, kept: Iterable[str | None]
) -> Match:
    """`kept` are the ids of the stored turns that are the newer of their pair."""
    stored = {turn.id: turn for turn in held}
    older = {pairs[name].id: stored[name] for name in kept}
    newer = {name: new for name, new in pairs.items() if new.id not in older}
    return Match(
        [newer.get(turn.id, turn) for turn in held],
        [older.get(turn.id, turn) for turn in arriving],
        tells_more=any(
            stored[name].speaker != new.speaker or words_of(stored[name].text) != words_of(new.text)
            for name, new in newer.items()
        ),
    )


def clocks_of(turn: Turn) -> Iterator[Hashable]:
    """Its instant, and what the clock showed, which is the same whatever zone it was placed in."""
    if turn.at:
        yield turn.at.timestamp()
        yield turn.at.replace(tzinfo=None)


def said(turn: Turn) -> tuple[str, str]:
    return turn.speaker, turn.text


def words_of(*texts: str) -> list[str]:
    return [word for text in texts for word in WORD.findall(text.casefold())]
