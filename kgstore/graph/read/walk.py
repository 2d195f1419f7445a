"""The two queries of the one-hop walk: `reach.cypher` and `fit.cypher`."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from kgstore.graph.edges import Edge
from kgstore.graph.read.view import ViewReads
from kgstore.index import AssertionHit, WalkQuery


class Hop(NamedTuple):
    """A step from an anchor to an assertion, before its fit is known."""

    key: str
    anchor: str
    stands_on: str
    """What the anchor is to the assertion: "subject", "value" or "speaker"."""
    far: list[str]
    """The terms of the relation and of the other end."""
    shared: float
    """The weight of the keywords among those terms."""
    cover: float
    timely: bool


def reach(reads: ViewReads, query: WalkQuery, hits: Sequence[AssertionHit], limit: int) -> list[Hop]:
    """The first `limit` hops, in the order of `hits`. An anchor at both ends of an assertion gives two."""
    (row,) = reads.read(
        "reach",
        hits=[{"key": hit.key, "anchor": hit.anchor, "timely": hit.is_timely} for hit in hits],
        anchors={hit.anchor: query.anchors[hit.anchor]._asdict() for hit in hits},
        speakers_terms=query.speakers_terms,
        weights=query.weights,
        paraphrases=query.paraphrases,
        limit=limit,
    )
    return [Hop(**hop) for hop in row["hops"]]


def fit(
    reads: ViewReads,
    hops: Sequence[Hop],
    weights: Mapping[str, float],
    discounts: Mapping[str, float],
    *,
    negated: bool,
) -> list[list[tuple[Edge, float, float, str]]]:
    """Each assertion with its fit, cover and anchor, grouped by relation, best first.

    `weights` are those of the hops' `far` terms. `negated` is whether the question is.
    """
    rows = reads.read(
        "fit",
        hops=[hop._asdict() for hop in hops],
        weights={"": 0.0, **weights},
        negated=negated,
        discounts=discounts,
    )
    return [
        [
            (edge, step["fit"], step["cover"], step["anchor"])
            for step in row["steps"]
            if (edge := reads.edge(step["assertion"]))
        ]
        for row in rows
    ]
