"""Strands: a view's threads and, outside threads, its sittings. A turn is read within its own."""

from collections import defaultdict
from collections.abc import Container, Iterator, Sequence
from typing import NamedTuple

from kgstore.graph.read.report_turns import ReadTurn
from kgstore.language.terms import terms
from kgstore.reports.cleaning import HESITATIONS

Strand = list[int]
"""The positions of its turns, in order."""

_DEEPEST, _MOST_TALK = 120, 2_000
_HESITANT = 2
_BEFORE, _AROUND, _LATE = 4, 10, 5


class Standing(NamedTuple):
    """What a turn's `Setting` is made from."""

    place: int
    talk: int
    before: int
    novel: int
    echoes: int
    amid_speech: bool
    reply: ReadTurn | None


def strands_in(turns: Sequence[ReadTurn]) -> list[Strand]:
    threads = {(turn.conversation, turn.thread) for turn in turns}
    strands: defaultdict[object, Strand] = defaultdict(list)
    for position, turn in enumerate(turns):
        thread = turn.conversation, turn.thread or turn.id
        strands[thread if thread in threads else turn.sitting].append(position)
    return list(strands.values())


def standings(
    turns: Sequence[ReadTurn], strand: Strand, wanted: Container[int]
) -> Iterator[tuple[int, Standing]]:
    """Of the `wanted` turns of `strand`. A new turn changes only those of the few before it."""
    if not any(position in wanted for position in strand):
        return
    held = [frozenset(turns[position].terms.split()) for position in strand]
    seen: set[str] = set()
    talk = 0
    for place, (position, own) in enumerate(zip(strand, held, strict=True)):
        if position in wanted:
            earlier, later = held[max(place - _AROUND, 0) : place], slice(place + 1, place + 1 + _AROUND)
            others = (turns[each] for each in strand[later] if turns[each].speaker != turns[position].speaker)
            standing = Standing(
                place=min(place, _DEEPEST),
                talk=min(round(talk, -2), _MOST_TALK),
                before=sum(map(len, earlier[-_BEFORE:])),
                novel=len(own - seen),
                echoes=len(own.difference(*earlier) & frozenset().union(*held[later])),
                amid_speech=sum(not each.isdisjoint(HESITATIONS) for each in earlier) >= _HESITANT,
                reply=next(others, None) or _late_reply(turns, position, own),
            )
            yield position, standing
        seen |= own
        talk += len(own)


def _late_reply(turns: Sequence[ReadTurn], position: int, own: frozenset[str]) -> ReadTurn | None:
    """One that came after a pause, or outside the thread, is known by a shared word or the speaker's name."""
    turn = turns[position]
    wanted = own.union(terms(turn.speaker))
    others = (
        each
        for each in turns[position + 1 : position + 1 + _LATE]
        if each.conversation == turn.conversation and each.speaker != turn.speaker
    )
    return next((each for each in others if not wanted.isdisjoint(each.terms.split())), None)
