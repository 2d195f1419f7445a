"""Keeps each conversation's sketches in blocks, which are read a hundred times faster than its turns.

A block begins at each turn whose key happens to end a certain way. So a conversation has the same
blocks in whatever order its turns came and went, and a change touches only those around it.
"""

import hashlib
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Mapping

from kgstore.graph.connection import Row, Run
from kgstore.graph.sketches import Sketch

_MEAN_TURNS = 128


def rewrite_blocks(run: Run, space: str, changed: Mapping[str, set[str]]) -> None:
    """Brings up to date the blocks around some places of each conversation, once its turns are."""
    spans = [{"conversation": key, "first": min(each), "last": max(each)} for key, each in changed.items()]
    stored = run("stored/blocks", spans=spans)
    blocks = {block["kg_id"]: block | {"space": space} for row in stored for block in _blocks(row)}
    old = {key: digest for row in stored for key, digest in row["blocks"]}
    run(
        "write/blocks",
        rows=[block for key, block in blocks.items() if old.get(key) != block["digest"]],
        gone=sorted(old.keys() - blocks.keys()),
    )


def _blocks(span: Row) -> Iterator[Row]:
    turns = sorted(span["turns"])
    starts = [span["start"], *(place for place, key, *_ in turns if int(key[-4:], 16) % _MEAN_TURNS == 0)]
    # In the middle of a reindex, a stretch of turns has vectors of two models.
    groups: defaultdict[tuple[str, str], list[bytes]] = defaultdict(list)
    for place, _, embedder, sketch in turns:
        groups[starts[bisect_right(starts, place) - 1], embedder].append(sketch)
    for (start, embedder), sketches in groups.items():
        yield {
            "kg_id": f"{span['conversation']}{start} {embedder}",
            "place": start,
            "digest": hashlib.blake2b(b"".join([embedder.encode(), *sketches]), digest_size=12).hexdigest(),
            "embedder": embedder,
            "turns": len(sketches),
            "sketch": Sketch.joined(map(Sketch.unpack, sketches)).pack(),
        }
