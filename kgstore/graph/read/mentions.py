"""The `MENTIONS` of a view: from turns to names, and back."""

from collections.abc import Collection, Iterable, Iterator
from heapq import nlargest
from operator import attrgetter
from typing import NamedTuple

from kgstore.graph.read.view import ViewReads
from kgstore.graph.rows import moment_from
from kgstore.model import MentionKind, Role, Talker

_LATEST, _LATEST_OF_EACH, _COMPANIONS = 1_000, 300, 100


class Leads(NamedTuple):
    """Where one can go from a turn."""

    turn: str
    names: list[tuple[str, MentionKind]]
    """The wording and the kind of each that it mentions."""
    before: list[str]
    after: list[str]


def leads(reads: ViewReads, turns: Collection[str], names: int) -> Iterator[Leads]:
    """With at most so many `names` each."""
    for turn in reads.read("mentions", turns=list(turns), each=names):
        beside = [
            (key, is_after)
            for key, is_after, who, at in turn["beside"]
            if reads.filter.admits(who, moment_from(at))
        ]
        before, after = ([key for key, is_after in beside if is_after == side] for side in (False, True))
        yield Leads(turn["key"], turn["names"], before, after)


class Naming(NamedTuple):
    """A turn that mentions a name, with what tells whether it is worth reading."""

    turn: str
    place: str
    wording: str
    kind: MentionKind
    times: int
    number: int
    """Of the mention among the turn's, from 0."""
    sitting: str
    role: Role
    length: int
    asks: bool


class Companion(NamedTuple):
    """Another name in those turns."""

    wording: str
    turns: int
    proper: int
    """In how many of them it is no common noun, nor a person, who is mostly only spoken to."""


class Talk(NamedTuple):
    talkers: list[Talker]
    turns: list[Naming]
    """The latest, latest first."""
    companions: list[Companion]


def talk_of(reads: ViewReads, names: Iterable[str]) -> Talk:
    keys = sorted(set(map(reads.keys.name, names)))
    rows = reads.read("mentioned", names=keys, latest=_LATEST_OF_EACH)
    talkers = [
        Talker(
            speaker=row["speaker"],
            turns=row["turns"],
            first_at=moment_from(row["first"]),
            last_at=moment_from(row["last"]),
        )
        for row in sorted(rows, key=lambda row: (-row["turns"], row["speaker"]))
    ]
    turns = nlargest(
        _LATEST, (Naming(*each) for row in rows for each in row["latest"]), key=attrgetter("place", "turn")
    )
    others = reads.read("companions", turns=[each.turn for each in turns], limit=_COMPANIONS) if turns else []
    return Talk(talkers, turns, [Companion(**row) for row in others])
