"""Stores the blocks of index records, as `:Sketches` nodes."""

from collections.abc import Mapping

from kgstore.graph.connection import Run
from kgstore.graph.edges import name_hashes_of, terms_of
from kgstore.graph.keys import name_hash
from kgstore.index import IndexedSupport, cut_into_blocks
from kgstore.model import Period


def indexed_support(
    subject: str, relation: str, value: str, when: Period | None, speaker: str
) -> IndexedSupport:
    """A support for the index, with the same terms and name hashes as its edge."""
    terms, end_hashes = terms_of(subject, relation, value), (*name_hashes_of(subject), *name_hashes_of(value))
    return IndexedSupport(subject, relation, value, when, terms, end_hashes, name_hash(speaker))


def rewrite_blocks(run: Run, space: str, changed: Mapping[str, set[str]]) -> None:
    """Rebuilds the blocks around the `changed` places of each conversation. Write the turns first."""
    spans = [
        {"conversation": key, "first": min(places), "last": max(places)} for key, places in changed.items()
    ]
    stored = run("stored/blocks", spans=spans)
    old_digests = {key: digest for span in stored for key, digest in span["blocks"]}
    rows = [
        {
            "kg_id": f"{block.conversation}{place} {block.embedder}",
            "space": space,
            "place": place,
            "digest": block.digest,
            "embedder": block.embedder,
            "turns": turns,
            "sketch": block.record,
        }
        for span in stored
        for place, turns, block in cut_into_blocks(span["conversation"], span["start"], span["turns"])
    ]
    run(
        "write/blocks",
        rows=[row for row in rows if old_digests.get(row["kg_id"]) != row["digest"]],
        gone=sorted(old_digests.keys() - {row["kg_id"] for row in rows}),
    )
