"""Reads a conversation's turns whole: all of them, a thread, or the neighbours of one turn."""

from typing import NamedTuple

from kgstore.errors import InputError, NotFoundError
from kgstore.graph.read.conversations import Heading
from kgstore.graph.read.transcripts import following, in_threads, neighbours
from kgstore.graph.read.view import ViewReads
from kgstore.model import WholeTurn
from kgstore.recall.filters import conversations_called

AROUND = 5
"""How many turns are read on each side of a turn that is in no thread."""
MAX_AROUND = 1_000
_LISTED = 10


class Page(NamedTuple):
    """Some of the turns that would be read: at most `limit`, `after` the one with that id."""

    after: str | None
    limit: int | None


def read(
    reads: ViewReads, conversation: str, turn: str | None, around: int | None, page: Page
) -> tuple[WholeTurn, ...]:
    if around is not None and turn is None:
        raise InputError("around counts from a turn. Name the turn too.")
    if around is not None and not 0 <= around <= MAX_AROUND:
        raise InputError(f"around is {around}. It must be between 0 and {MAX_AROUND:,}.")
    if page.limit is not None and page.limit < 1:
        raise InputError(f"limit is {page.limit}. It must be at least 1.")
    heading = _only_conversation(reads, conversation)
    if turn is None:
        if page.after is not None and not neighbours(reads, heading, page.after, 0):
            raise _no_turn(heading, page.after)
        return following(reads, heading, *page)
    turns = _near(reads, heading, turn, around)
    ids = [None, *(neighbour.id for neighbour in turns)]
    if page.after not in ids:
        raise NotFoundError(f'Turn "{page.after}" is not among those near "{turn}". Go on after one that is.')
    return turns[ids.index(page.after) :][: page.limit]


def _near(reads: ViewReads, heading: Heading, turn: str, around: int | None) -> tuple[WholeTurn, ...]:
    near = neighbours(reads, heading, turn, AROUND if around is None else around)
    centre = next((neighbour for neighbour in near if neighbour.id == turn), None)
    if centre is None:
        raise _no_turn(heading, turn)
    if around is not None:
        return near
    thread = in_threads(reads, heading, {turn, centre.thread or turn})
    return thread if len(thread) > 1 else near


def _only_conversation(reads: ViewReads, name: str) -> Heading:
    first, *others = matches = conversations_called(reads, name)
    if others:
        listed = ", ".join(heading.id for heading in matches[:_LISTED]) + ", …" * (len(matches) > _LISTED)
        raise InputError(f'{len(matches):,} conversations are called "{name}". Name one by its id: {listed}')
    return first


def _no_turn(heading: Heading, turn: str) -> NotFoundError:
    return NotFoundError(
        f'Conversation "{heading.id}" has no turn "{turn}". `kgstore search` shows the ids of turns.'
    )
