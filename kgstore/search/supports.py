"""Finds a view's assertions by their names, relations and terms. Cypher then reads and tests them."""

from collections.abc import Iterable, Mapping

import numpy as np

from kgstore.graph import tags
from kgstore.graph.read.walk import Start
from kgstore.graph.sketches import hashes_of
from kgstore.language.days import Days
from kgstore.search.best import Scored, cheapest
from kgstore.search.index import Index
from kgstore.search.part import Part, among, said_on
from kgstore.search.segment import Array, Mask, Rows, Table

_UNTIMELY, _ONLY_SAID, _A_TERM = 2.0, 1e-6, 1e-9
"""Costs that order assertions as reach.cypher does: by time, then cover, then foothold, then brevity."""


def with_each(index: Index, *groups: Iterable[str]) -> dict[str, str]:
    """The keys of the assertions that have some token of each group, with those of their conversations."""
    found, hashes = {}, list(map(hashes_of, groups))
    for part in index.parts:
        rows = np.flatnonzero(np.logical_and.reduce([part.supports.with_any(each) for each in hashes]))
        found.update(index.located(part.segment, part.segment.supports, rows))
    return found


def spelt_after(index: Index, word: str) -> dict[int, tuple[dict[str, str], set[str]]]:
    """By the tag of each end that `word` leads: one assertion of it, and all its conversations."""
    found: dict[int, tuple[dict[str, str], set[str]]] = {}
    for part in index.parts:
        segment, table = part.segment, part.segment.supports
        for token in table.family(tags.leading_family(word), tags.SPELLING_BITS):
            if len(rows := part.supports.postings(token)):
                tag, sample = table.vocabulary.item(token), index.located(segment, table, rows[:1])
                blocks = np.unique(table.block[rows]).tolist()
                found.setdefault(tag, (sample, set()))[1].update(
                    map(segment.conversations.__getitem__, blocks)
                )
    return found


def greatest_share(index: Index, weights: Mapping[str, float]) -> float:
    """The most that any assertion has of these terms, by weight."""
    hashes = hashes_of(weights)
    held = (part.supports.weighed(hashes, weights.values()).max(initial=0) for part in index.parts)
    return float(max(held, default=0)) / sum(weights.values())


def within_reach(index: Index, start: Start, least_cover: float, limit: int) -> dict[str, str]:
    """The keys of the `limit` assertions that a walk would put first, with those of their conversations."""
    scored = map(_Reach(start, least_cover).scored, index.parts)
    return {
        index.space + key: segment.conversations[segment.supports.block.item(row)]
        for _, key, segment, row in cheapest(scored, limit)
    }


class _Reach:
    def __init__(self, start: Start, least_cover: float) -> None:
        self._start, self._least = start, least_cover
        self._terms = hashes_of(start.weights)
        self._paraphrases = hashes_of(map(tags.relating, start.paraphrases))
        self._ends = hashes_of(map(tags.reaching, start.anchors))
        self._speakers = hashes_of(map(tags.said_by, start.speakers))
        self._theirs = hashes_of(
            tag(each) for each in start.speakers for tag in (tags.reaching, tags.said_by)
        )

    def scored(self, part: Part) -> Scored:
        start, supports, table = self._start, part.supports, part.segment.supports
        having = dict(zip(start.weights, supports.having(self._terms), strict=True))
        for term, rows in zip(start.paraphrases.values(), supports.having(self._paraphrases), strict=True):
            if term in having:
                having[term] = np.union1d(having[term], rows)
        held = np.zeros(len(table))
        for term, rows in having.items():
            held[rows] += start.weights[term]
        theirs = supports.with_any(self._theirs) if start.speakers else supports.mask
        found = [(np.zeros(0, np.intp), np.zeros(0))]
        for handles, hashes, cost in (
            (start.anchors, self._ends, 0),
            (start.speakers, self._speakers, _ONLY_SAID),
        ):
            for handle, rows in zip(handles, supports.having(hashes), strict=True):
                if len(rows) and (start.anchors[handle].keywords or not cost):
                    rows, covers = self._covers(handle, rows[theirs[rows]], held, having)
                    found.append((rows, cost - covers))
        rows, costs = map(np.concatenate, zip(*found, strict=True))
        costs += _A_TERM * table.heads["length"][rows]
        if start.days:
            costs += _UNTIMELY * ~_is_timely(table, rows, start.days)
        return Scored(part.segment, table, rows, costs)

    def _covers(self, handle: str, rows: Rows, held: Array, having: Mapping[str, Rows]) -> tuple[Rows, Array]:
        """Those of the rows on an anchor that have enough of its focus, and how much."""
        anchor, weights = self._start.anchors[handle], self._start.weights
        if not anchor.keywords:
            return rows, np.ones(len(rows))
        rows = rows[held[rows] > 0]
        shared = held[rows]
        for term in sorted(weights.keys() - anchor.keywords):
            shared -= weights[term] * among(rows, having[term])
        covers = (shared / anchor.weight).round(5)
        return rows[covers > self._least], covers[covers > self._least]


def _is_timely(table: Table, rows: Rows, days: Days) -> Mask:
    """As `Days.hold`."""
    first, last, told = table.heads["first"][rows], table.heads["last"][rows], said_on(table, rows, days.told)
    overlaps = (first <= days.last.toordinal()) & (days.first.toordinal() <= last)
    return told if days.by_saying else np.where(first > 0, overlaps, told)
