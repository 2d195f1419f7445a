"""The decisions and action items that `enrich` has stored."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

from kgstore.graph.edges import Edge, Support
from kgstore.graph.read.assertions import edges_of_kinds
from kgstore.graph.read.view import ViewReads
from kgstore.language.passages import Quotable
from kgstore.model import AssertionKind, Source


class Item(NamedTuple):
    edge: Edge
    support: Support
    place: str
    """The place of its turn, which sorts as the turn's time does."""

    def source(self, turns: Mapping[str, Quotable]) -> Source:
        return turns[self.support.turn].about(self.support.quote)


def stored_items(reads: ViewReads, kinds: Collection[AssertionKind]) -> list[Item]:
    """All that the filter admits, the latest first. One that is repeated within a day is given once."""
    items = {
        (edge.key, support.kind, support.at and support.at.date()): Item(edge, support, places[support.turn])
        for edge, places in edges_of_kinds(reads, kinds)
        for support in edge.supports
        if support.kind in kinds
    }
    return sorted(items.values(), key=lambda item: (item.place, item.edge.key), reverse=True)
