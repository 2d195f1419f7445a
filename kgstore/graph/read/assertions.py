"""The assertions on some names."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

from kgstore.graph.edges import Edge
from kgstore.graph.read.view import ViewReads
from kgstore.language.terms import fold

Located = Mapping[str, str]
"""The keys of some turns or assertions, each with that of its conversation."""


def assertions_on(
    reads: ViewReads, among: Located, handles: Collection[str], limit: int, inside: str | None
) -> list[Edge]:
    """Those on the names and on what they own, best attested first. Then on longer names with `inside`."""
    wanted = {"names": sorted(handles), "inside": inside and f" {fold(inside)} ", "limit": limit}
    return reads.edges(reads.within(among.values()).read("assertions_on", keys=list(among), **wanted))


class PlacedEdge(NamedTuple):
    edge: Edge
    places: dict[str, str]
    """Where each of its turns stands in its conversation, by key."""


def placed_edges(reads: ViewReads, wanted: Located) -> list[PlacedEdge]:
    """Earliest first."""
    rows = reads.within(wanted.values()).read("claims", keys=list(wanted)) if wanted else []
    return [
        PlacedEdge(
            edge,
            {doc: place or "" for doc, place in zip(row["assertion"]["docs"], row["places"], strict=True)},
        )
        for row in reversed(rows)
        if (edge := reads.edge(row["assertion"]))
    ]
