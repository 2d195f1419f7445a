"""Which conversation an export with no id is: a stored one, or its own."""

from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

from kgstore.graph.keys import content_id, digest
from kgstore.graph.space import Space
from kgstore.ingest.markers import Markers
from kgstore.model import Turn

SEVERAL = 3
"""The fewest turns in common that are not taken for chance."""


class Identity(NamedTuple):
    id: str
    turns: Sequence[Turn]
    """The turns that belong there: not those that another part of the same chat already holds."""
    partial: bool = False
    """The stored conversation has turns that the export has not."""


def opening_ids(turns: Sequence[Turn]) -> list[str]:
    """The id that each opening of `turns` would have, from the first turn alone to them all."""
    hashes = accumulate(turns, lambda so_far, turn: digest(so_far, turn.id, turn.text), initial="")
    return [content_id(each) for each in hashes][1:]


def identify(space: Space, markers: Markers, turns: Sequence[Turn]) -> Identity:
    """The conversation that `turns` continue, repeat or overlap, else a new one named by their content."""
    *shorter, own = opening_ids(turns)
    openings = [own, *reversed(shorter[SEVERAL - 1 :])]
    stored = space.conversations(map(space.keys.conversation, openings))
    found = [each.id for each in stored.values()]
    timed = [turn.id or "" for turn in turns if turn.at]
    if len(timed) >= SEVERAL:
        found += space.overlapping(timed, SEVERAL)

    joined: list[tuple[str, set[str | None]]] = []
    for candidate in dict.fromkeys(found):
        held = [each.turn for each in space.turns(space.keys.conversation(candidate))]
        kept = [turn for turn in turns if not markers.matching(candidate, turn)]
        if candidate == own or _overlaps(held, kept) or (candidate in openings and _nested(held, kept)):
            joined.append((candidate, {turn.id for turn in held}))
    if not joined:
        return Identity(markers.forgotten_chat(openings, turns) or own, turns)
    (chosen, its_own), *others = joined
    elsewhere = set().union(*(ids for _, ids in others)) - its_own
    return Identity(
        chosen,
        [turn for turn in turns if turn.id not in elsewhere],
        bool(its_own - {turn.id for turn in turns}),
    )


def retells(held: Sequence[Turn], arriving: Sequence[Turn]) -> bool:
    """Whether turns with neither id nor time are the stored ones again, rather than what was said next."""
    known = {turn.id for turn in held}
    shared = sum(turn.id in known for turn in arriving)
    overlaps = len(arriving) >= SEVERAL and all(turn.id in known for turn in arriving[:SEVERAL])
    return overlaps or 2 * shared > min(len(held), len(arriving))


def _nested(held: Sequence[Turn], arriving: Sequence[Turn]) -> bool:
    """Whether one is the opening of the other. Two chats that part ways after one opening are not."""
    return all(one.id == other.id for one, other in zip(held, arriving, strict=False))


def _overlaps(held: Sequence[Turn], arriving: Sequence[Turn]) -> bool:
    """Whether two exports tell the same story for the time that both cover.

    Turns in common are not enough: people forward a run of messages to several chats, and greet
    the new year in all of them.
    """
    sides = [{turn.id: (turn.at, turn.speaker) for turn in side if turn.at} for side in (held, arriving)]
    shared = sides[0].keys() & sides[1].keys()
    if len(shared) < SEVERAL:
        return False
    start = max(min(at for at, _ in side.values()) for side in sides)
    end = min(max(at for at, _ in side.values()) for side in sides)
    covered = [sum(start <= at <= end for at, _ in side.values()) for side in sides]
    monologue = len({sides[0][turn_id][1] for turn_id in shared}) == 1
    voices = {speaker for side in sides for _, speaker in side.values()}
    return 2 * len(shared) > min(covered) and (not monologue or len(voices) == 1)
