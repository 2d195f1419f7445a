"""The result of comparing stored turns with arriving ones, and the features by which they are compared."""

import re
from collections.abc import Hashable, Iterable, Iterator, Sequence
from typing import NamedTuple

from kgstore.model import Turn

WORD = re.compile(r"[^\W_]+|[\u2600-\u27bf\U0001f000-\U0001faff]")
"""A run of letters and digits, or one emoji."""
DISTINCTIVE_WORDS = 20
"""No two conversations share a text of this many words by chance."""

Pairs = dict[str | None, Turn]
"""By the id of a stored turn, the arriving turn that is another form of it."""


class Alignment(NamedTuple):
    """Where a stored turn and an arriving turn are two forms of one, both sides have the newer form."""

    stored: Sequence[Turn]
    arriving: Sequence[Turn]
    is_same_text: bool = False
    """The words show the two sides to be one conversation, whatever their times."""
    adds_content: bool = False
    """A replacement has words or names that the stored turns lack."""


def with_newer_forms(
    stored: Sequence[Turn], arriving: Sequence[Turn], pairs: Pairs, kept: Iterable[str | None] = ()
) -> Alignment:
    """The arriving turn is the newer of a pair, except for the stored turns whose ids are in `kept`."""
    by_id = {turn.id: turn for turn in stored}
    stored_wins = {pairs[old_id].id: by_id[old_id] for old_id in kept}
    arriving_wins = {old_id: new for old_id, new in pairs.items() if new.id not in stored_wins}
    return Alignment(
        [arriving_wins.get(turn.id, turn) for turn in stored],
        [stored_wins.get(turn.id, turn) for turn in arriving],
        adds_content=any(
            by_id[old_id].speaker != new.speaker or words_of(by_id[old_id].text) != words_of(new.text)
            for old_id, new in arriving_wins.items()
        ),
    )


def clocks_of(turn: Turn) -> Iterator[Hashable]:
    """Yields the turn's instant, and its wall-clock time, which is the same in whatever zone it was read."""
    if turn.at:
        yield turn.at.timestamp()
        yield turn.at.replace(tzinfo=None)


def words_of(*texts: str) -> list[str]:
    return [word for text in texts for word in WORD.findall(text.casefold())]


def is_distinctive(turns: Iterable[Turn]) -> bool:
    return len(words_of(*(turn.text for turn in turns))) >= DISTINCTIVE_WORDS
