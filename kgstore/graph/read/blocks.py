"""The blocks of sketches of a view's conversations."""

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from kgstore.graph.read.view import ViewReads
from kgstore.graph.sketches import Sketch

_BLOCKS = 200
"""Of one conversation, in one query."""


class Block(NamedTuple):
    conversation: str
    digest: str
    embedder: str
    """The hash of the model that the signs come from."""
    sketch: Sketch


class Contents(NamedTuple):
    """Of a conversation."""

    revision: str | None
    """None if it changed during the request."""
    id: str
    speakers: Sequence[str]
    speaker_ids: Sequence[str]
    speaker_turns: Sequence[int]
    digests: Sequence[str]
    """Of its blocks, in order."""


def contents(reads: ViewReads, held: Collection[str]) -> Iterator[tuple[str, Contents, list[Block]]]:
    """Of each conversation that is still stored, by key, with some of its blocks that are not `held`."""
    for row in reads.read("sketches", held=list(held), limit=_BLOCKS):
        its = row["conversation"]
        # A commit may come in the middle of the query, and shows its revision a moment before its blocks.
        listed, is_whole = reads.catalog.get(its["key"]), row["sketched"] == sum(its["speaker_turns"])
        revision = its["revision"] if is_whole and listed and listed.revision == its["revision"] else None
        cast = its["speakers"], its["speaker_ids"], its["speaker_turns"]
        blocks = [
            Block(its["key"], digest, embedder, Sketch.unpack(sketch))
            for digest, embedder, sketch in row["new"]
            if sketch
        ]
        yield its["key"], Contents(revision, its["id"], *cast, row["digests"]), blocks
