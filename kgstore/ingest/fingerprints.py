"""Hashes by which a marker knows a chat or a turn that has no id, when it comes again.

A phone exports its own clock, with no zone. So a timed print holds what no zone changes, the minute
within the quarter of an hour, and a day, of which the days either side are tried too.
"""

from collections.abc import Iterator, Sequence
from itertools import accumulate

from kgstore.graph.keys import content_id, digest, opening_of
from kgstore.ingest.plan import came_without_id
from kgstore.model import Turn

SEVERAL = 3
"""The fewest turns in common that are not taken for chance."""

SAME_DAY, NEARBY_DAYS = (0,), (-1, 0, 1)

_TELLING = 10
_DAY, _ZONE_STEP = 24 * 60, 15


def opening_digests(turns: Sequence[Turn]) -> list[str]:
    """Of the whole of `turns`, then of each shorter opening that is long enough to tell."""
    _, *shorter, whole = accumulate(
        turns, lambda so_far, turn: digest(so_far, turn.id, turn.text), initial=""
    )
    return [whole, *reversed(shorter[SEVERAL - 1 :])]


def opening_print(conversation_id: str, audience: object) -> str:
    return digest("opening", opening_of(conversation_id), audience)


def opening_prints(turns: Sequence[Turn], audience: object) -> list[str]:
    return [opening_print(content_id(each), audience) for each in opening_digests(turns)]


def run_prints(turns: Sequence[Turn], days: Sequence[int]) -> set[str]:
    """Of each few timed turns in a row. None for a chat that has no times to speak of.

    Speakers are left out, since each phone has its own names for them. So are the runs of one speaker, which
    people forward to several chats.
    """
    timed = sorted((turn for turn in turns if turn.at), key=_minute)
    if len(timed) < SEVERAL:
        speakers = [turn.speaker for turn in timed]
        return set(_dated(timed, days, speakers)) if len(timed) == len(turns) else set()
    runs = [timed[start : start + SEVERAL] for start in range(len(timed) - SEVERAL + 1)]
    exchanges = [run for run in runs if any(turn.speaker != run[0].speaker for turn in run)]
    return {each for run in exchanges or runs for each in _dated(run, days, None)}


def turn_prints(turn: Turn, days: Sequence[int]) -> set[str]:
    return set(_dated([turn], days, turn.speaker)) if turn.at and came_without_id(turn) else set()


def nameless_print(turn: Turn) -> set[str]:
    """Only the markers of 0.2.0 hold one. It also matches another chat's "Happy new year!" of that minute."""
    is_telling = turn.at and len(turn.text) >= _TELLING and came_without_id(turn)
    return {digest("said", _minute(turn), turn.text)} if is_telling else set()


def exact_prints(turns: Sequence[Turn]) -> set[str]:
    """Of each timed turn. They know a chat in one zone only, whichever of its other turns have gone."""
    return {digest("forgotten", turn.id) for turn in turns if turn.at and came_without_id(turn)}


def _dated(run: Sequence[Turn], days: Sequence[int], speakers: object) -> Iterator[str]:
    start = _minute(run[0])
    said = digest(speakers, start % _ZONE_STEP, [(_minute(turn) - start, turn.text) for turn in run])
    return (digest(said, start // _DAY + day) for day in days)


def _minute(turn: Turn) -> int:
    return int(turn.at.timestamp() // 60) if turn.at else 0
