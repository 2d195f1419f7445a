"""Turns that use names, and the ways in which assertions spell their ends."""

from collections.abc import Collection, Iterator
from datetime import datetime
from typing import NamedTuple

from kgstore.graph.read.view import ViewReads
from kgstore.graph.rows import moment_from


class Speaking(NamedTuple):
    speaker: str
    speaker_id: str | None
    at: datetime | None


class Surrounded(NamedTuple):
    """A turn, with who spoke just before and just after."""

    key: str
    revision: str
    """Of its conversation, when it was read."""
    text: str
    by: Speaking
    beside: list[Speaking]


def surrounded(reads: ViewReads, turns: Collection[str]) -> Iterator[Surrounded]:
    for key, text, speaking, revision in reads.read("name_uses", keys=list(turns))[0]["turns"]:
        by, *beside = (Speaking(name, its_id, moment_from(at)) for name, its_id, at in speaking)
        yield Surrounded(key, revision, text, by, beside)


def spellings_of(reads: ViewReads, assertions: Collection[str]) -> list[str]:
    """Of the subjects and values of the assertions with these keys."""
    return list(reads.read("spellings", keys=list(assertions))[0]["spellings"])
