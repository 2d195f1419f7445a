"""Reads the turns that use a nickname, and the ways in which assertions spell a name."""

from collections.abc import Collection, Iterator
from datetime import datetime
from typing import NamedTuple

from kgstore.graph.read.view import ViewReads
from kgstore.graph.rows import moment_from


class SaidBy(NamedTuple):
    speaker: str
    speaker_id: str | None
    at: datetime | None


class Surrounded(NamedTuple):
    """A turn, with who spoke just before and just after."""

    key: str
    revision: str
    """The revision of its conversation when it was read."""
    text: str
    by: SaidBy
    beside: list[SaidBy]


def surrounded(reads: ViewReads, turns: Collection[str]) -> Iterator[Surrounded]:
    for key, text, speakers, revision in reads.read("name_uses", keys=list(turns))[0]["turns"]:
        by, *beside = (SaidBy(name, speaker_id, moment_from(at)) for name, speaker_id, at in speakers)
        yield Surrounded(key, revision, text, by, beside)


def spellings_of(reads: ViewReads, assertions: Collection[str]) -> list[str]:
    """Every spelling of the subjects and values of the assertions with these keys."""
    return list(reads.read("spellings", keys=list(assertions))[0]["spellings"])
