"""All the turns or assertions of a view, in an order that depends on nothing else."""

from collections.abc import Iterator
from typing import NamedTuple

from kgstore.graph.connection import Row
from kgstore.graph.edges import Edge
from kgstore.graph.records import turn_from
from kgstore.graph.view import ViewReads
from kgstore.language.terms import fold
from kgstore.model import Conversation

BATCH = 5_000
"""Turns whose conversations are fetched together. A conversation is never split."""


class AssertionRow(NamedTuple):
    """An edge, flat. It is worded as its first turn has it, and stands as its last turn left it."""

    subject: str
    relation: str
    value: str
    conversation: str
    turns: list[str]
    speakers: list[str]
    first_at: str
    last_at: str
    tense: str
    when: str
    ended: bool


class Names:
    """Numbers the nodes as they are met. Each is called what it was called first."""

    def __init__(self) -> None:
        self._numbers: dict[str, int] = {}
        self.wordings: list[str] = []

    def number(self, name: str) -> int:
        number = self._numbers.setdefault(fold(name), len(self.wordings))
        if number == len(self.wordings):
            self.wordings.append(name)
        return number


def conversations(reads: ViewReads) -> Iterator[Conversation]:
    """By id, each with its turns in order."""
    for listing, turns in _by_conversation(reads, "export_turns"):
        yield Conversation(id=listing["id"], title=listing["title"], turns=tuple(map(turn_from, turns)))


def assertions(reads: ViewReads) -> Iterator[AssertionRow]:
    """By conversation, in the order they were first made."""
    for listing, rows in _by_conversation(reads, "export_assertions"):
        for row in rows:
            edge = Edge.from_row(row, None)
            times = [saying.at.isoformat() for saying in edge.sayings if saying.at] or [""]
            last = edge.sayings[-1]
            yield AssertionRow(
                subject=edge.subject,
                relation=edge.relation,
                value=edge.value,
                conversation=listing["id"],
                turns=row["turns"],
                speakers=list(dict.fromkeys(saying.speaker for saying in edge.sayings)),
                first_at=times[0],
                last_at=times[-1],
                tense=last.tense,
                when=f"{last.when.start}/{last.when.end}" if last.when else "",
                ended=last.ended,
            )


def _by_conversation(reads: ViewReads, query: str) -> Iterator[tuple[Row, list[Row]]]:
    for batch in _batches(reads):
        items = {row["conversation"]: row["items"] for row in reads.read(query, wanted=list(batch))}
        yield from ((listing, items[key]) for key, listing in batch.items() if items[key])


def _batches(reads: ViewReads) -> Iterator[dict[str, Row]]:
    batch: dict[str, Row] = {}
    turns = 0
    for listing in reads.read("conversations", owner=False):
        if batch and turns + listing["turns"] > BATCH:
            yield batch
            batch, turns = {}, 0
        batch[reads.keys.conversation(listing["id"])] = listing
        turns += listing["turns"]
    if batch:
        yield batch
