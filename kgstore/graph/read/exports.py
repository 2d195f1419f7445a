"""All the turns, assertions or mentions of a view, in an order that depends on nothing else."""

from collections.abc import Iterator
from datetime import datetime
from typing import NamedTuple

from kgstore.graph.connection import Row
from kgstore.graph.edges import Edge
from kgstore.graph.read.conversations import listings
from kgstore.graph.read.view import ViewReads
from kgstore.graph.rows import moment_from, turn_from
from kgstore.model import Conversation, Listing, MentionKind

BATCH = 5_000
"""Turns whose conversations are fetched together. A conversation is never split."""


class ExportedEdge(NamedTuple):
    conversation_id: str
    edge: Edge
    turn_ids: list[str]


class ExportedMention(NamedTuple):
    conversation_id: str
    turn: str
    speaker: str
    at: datetime | None
    wording: str
    kind: MentionKind


def conversations(reads: ViewReads) -> Iterator[Conversation]:
    """By id, each with its turns in order."""
    for listing, turns in _by_conversation(reads, "export_turns"):
        yield Conversation(id=listing.id, title=listing.title, turns=tuple(map(turn_from, turns)))


def edges(reads: ViewReads) -> Iterator[ExportedEdge]:
    """By conversation, in the order they were first made."""
    for listing, rows in _by_conversation(reads, "export_assertions"):
        yield from (ExportedEdge(listing.id, edge, row["turns"]) for row in rows if (edge := reads.edge(row)))


def mentions(reads: ViewReads) -> Iterator[ExportedMention]:
    """By conversation, in order."""
    for listing, rows in _by_conversation(reads, "export_mentions"):
        for row in rows:
            at = moment_from(row["at"])
            yield ExportedMention(listing.id, row["turn"], row["speaker"], at, row["wording"], row["kind"])


def _by_conversation(reads: ViewReads, query: str) -> Iterator[tuple[Listing, list[Row]]]:
    for batch in _batches(reads):
        items = {
            row["conversation"]: row["items"] for row in reads.within(batch).read(query, wanted=list(batch))
        }
        yield from ((listing, items[key]) for key, listing in batch.items() if items.get(key))


def _batches(reads: ViewReads) -> Iterator[dict[str, Listing]]:
    batch: dict[str, Listing] = {}
    turns = 0
    for listing in listings(reads):
        if batch and turns + listing.turns > BATCH:
            yield batch
            batch, turns = {}, 0
        batch[reads.keys.conversation(listing.id)] = listing
        turns += listing.turns
    if batch:
        yield batch
