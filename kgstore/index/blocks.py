"""Blocks: the joined index records of about 128 turns, which load a hundred times faster than the turns.

A block begins at every turn whose key happens to be a multiple of 128. So a conversation has the same blocks
in whatever order its turns came and went, and a change touches only the blocks around it.
"""

import hashlib
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

from kgstore.index.records import join_records

_MEAN_TURNS = 128


class Block(NamedTuple):
    conversation: str
    digest: str
    embedder: str
    """The hash of the model that made its embeddings."""
    record: bytes


class Manifest(NamedTuple):
    """One conversation's speakers and list of blocks, as stored. Views share it."""

    revision: str | None
    """None if the conversation changed while it was read, or some of its blocks are missing."""
    id: str
    speakers: Sequence[str]
    speaker_ids: Sequence[str]
    speaker_turns: Sequence[int]
    digests: Sequence[str]
    """The digests of its blocks, in order."""


Fetch = Callable[[Collection[str], Collection[str]], Iterable[tuple[str, Manifest, list[Block]]]]
"""Reads conversations from the database, given their keys and the digests of the blocks already loaded.

For every conversation that is still stored, it yields the key, the manifest and some of the missing blocks.
"""


def cut_into_blocks(
    conversation: str, start: str, turns: Iterable[tuple[str, str, str, bytes]]
) -> Iterator[tuple[str, int, Block]]:
    """Yields each block with its first place and its number of turns.

    `turns` run from the block boundary `start`. Each is a place, a key, an embedder's hash and a record.
    """
    turns = sorted(turns)
    starts = [start, *(place for place, key, *_ in turns if int(key[-4:], 16) % _MEAN_TURNS == 0)]
    # In the middle of a reindex, neighbouring turns have embeddings from two models.
    groups: defaultdict[tuple[str, str], list[bytes]] = defaultdict(list)
    for place, _, embedder, record in turns:
        groups[starts[bisect_right(starts, place) - 1], embedder].append(record)
    for (place, embedder), records in groups.items():
        digest = hashlib.blake2b(b"".join([embedder.encode(), *records]), digest_size=12).hexdigest()
        yield place, len(records), Block(conversation, digest, embedder, join_records(records))
