"""The two queries of the one-hop walk: `reach.cypher` and `fit.cypher`."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from kgstore.graph.connection import Row
from kgstore.graph.edges import Edge
from kgstore.graph.read.view import ViewReads
from kgstore.language.days import Days


class Anchor(NamedTuple):
    """A name in the question, on which the walk stands."""

    name: str
    terms: list[str]
    keywords: list[str]
    """The terms of the question that are left without it."""
    weight: float
    """Of those terms, in all."""


@dataclass(frozen=True)
class Start:
    """Where a walk begins, and what it looks for."""

    anchors: Mapping[str, Anchor]
    """By handle."""
    weights: Mapping[str, float]
    """Of each term of the focus."""
    speakers: Sequence[str]
    """The handles of the speakers named."""
    speakers_terms: Sequence[str]
    days: Days | None
    negated: bool
    discounts: Mapping[str, float]
    paraphrases: Mapping[str, str] = field(default_factory=dict)
    """By relation, the term of the focus that it stands for."""


class Reached(NamedTuple):
    """An assertion one hop from an anchor, before it is weighed."""

    key: str
    anchor: str
    stands_on: str
    far: list[str]
    """The terms of its relation and its far end."""
    shared: float
    cover: float
    timely: bool


class Weighed(NamedTuple):
    edge: Edge
    fit: float
    cover: float
    anchor: str


def reach(reads: ViewReads, start: Start, among: Iterable[str], limit: int) -> list[Reached]:
    """Those that cover most of the focus come first."""
    (row,) = reads.read("reach", keys=list(among), limit=limit, **_reach_parameters(start))
    return [Reached(**each) for each in row["reached"]]


def weigh(
    reads: ViewReads, start: Start, reached: Sequence[Reached], weights: Mapping[str, float]
) -> list[list[Weighed]]:
    """A relation at a time, best first. `weights` are those of the terms in `reached`."""
    rows = reads.read("fit", reached=[each._asdict() for each in reached], **_fit_parameters(start, weights))
    return [
        [
            Weighed(edge, step["fit"], step["cover"], step["anchor"])
            for step in row["steps"]
            if (edge := reads.edge(step["assertion"]))
        ]
        for row in rows
    ]


def _reach_parameters(start: Start) -> Row:
    return {
        "anchors": {key: anchor._asdict() for key, anchor in start.anchors.items()},
        "speakers": start.speakers,
        "speakers_terms": start.speakers_terms,
        "weights": start.weights,
        "period": start.days and _period(start.days),
        "paraphrases": start.paraphrases,
    }


def _period(days: Days) -> Row:
    bounds = map(str, (days.first, days.last, *days.told))
    return dict(zip(("from", "to", "told_from", "told_to"), bounds, strict=True), by_saying=days.by_saying)


def _fit_parameters(start: Start, weights: Mapping[str, float]) -> Row:
    return {"weights": {"": 0.0, **weights}, "negated": start.negated, "discounts": start.discounts}
