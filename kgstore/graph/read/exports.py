"""All the turns, assertions or mentions of a view, in an order that depends on nothing else."""

from collections.abc import Iterator
from datetime import datetime
from typing import NamedTuple

from kgstore.batching import batches
from kgstore.graph.connection import Row
from kgstore.graph.edges import Edge
from kgstore.graph.read.conversations import listings
from kgstore.graph.read.view import ViewReads
from kgstore.graph.rows import moment_from, turn_from
from kgstore.model import Conversation, Listing, MentionKind

BATCH = 5_000
"""How many turns one query reads. A conversation is never split."""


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
    """Sorted by id, each with its turns in order."""
    for listing, turns in _by_conversation(reads, "export_turns"):
        yield Conversation(id=listing.id, title=listing.title, turns=tuple(map(turn_from, turns)))


def edges(reads: ViewReads) -> Iterator[ExportedEdge]:
    """Sorted by conversation, and then by the turn that first asserted them."""
    for listing, rows in _by_conversation(reads, "export_assertions"):
        yield from (ExportedEdge(listing.id, edge, row["turns"]) for row in rows if (edge := reads.edge(row)))


def mentions(reads: ViewReads) -> Iterator[ExportedMention]:
    """Sorted by conversation, and then by turn."""
    for listing, rows in _by_conversation(reads, "export_mentions"):
        for row in rows:
            at = moment_from(row["at"])
            yield ExportedMention(listing.id, row["turn"], row["speaker"], at, row["wording"], row["kind"])


def _by_conversation(reads: ViewReads, query: str) -> Iterator[tuple[Listing, list[Row]]]:
    for batch in batches(((listing, listing.turns) for listing in listings(reads)), BATCH):
        by_key = {reads.keys.conversation(listing.id): listing for listing in batch}
        rows = reads.within(by_key).read(query, wanted=list(by_key))
        items = {row["conversation"]: row["items"] for row in rows}
        yield from ((listing, items[key]) for key, listing in by_key.items() if items.get(key))
