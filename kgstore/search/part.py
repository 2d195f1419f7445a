"""A view's part of a segment: the rows that it may read and that its filter admits, and their statistics."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from kgstore.graph.read.filter import Filter
from kgstore.graph.sketches import hashes_of
from kgstore.search.segment import Array, Mask, Rows, Segment, Table

OUTSIDE = -1
_NONE = np.zeros(0, np.intp)
_SPARSE = 4
"""Where fewer than one row in so many counts, it is quicker to pick those out than to scan them all."""


@dataclass(frozen=True, eq=False)
class Masked:
    """Some of a table's rows. Nothing that it returns depends on the others."""

    table: Table
    mask: Mask
    counts: Array
    """How many of them have each token."""

    @classmethod
    def whole(cls, table: Table) -> Self:
        return cls(table, np.ones(len(table), bool), np.diff(table.posting_starts).astype(np.int32))

    def masked(self, mask: Mask) -> "Masked":
        """With another mask, at the cost of the rows that differ, or of the new ones if they are fewer."""
        differing, count = np.flatnonzero(mask != self.mask), self.table.count
        if not len(differing):
            return self
        kept = int(np.count_nonzero(mask))
        if min(kept, len(differing)) * _SPARSE > len(mask):  # The postings are in memory for searches anyway.
            starts = self.table.posting_starts[:-1]
            return Masked(
                self.table, mask, np.add.reduceat(mask[self.table.postings], starts, dtype=np.int32)
            )
        if kept < len(differing):
            return Masked(self.table, mask, count(np.flatnonzero(mask)))
        gained = mask[differing]
        return Masked(self.table, mask, self.counts + count(differing[gained]) - count(differing[~gained]))

    @cached_property
    def size(self) -> int:
        return int(np.count_nonzero(self.mask))

    @cached_property
    def few(self) -> Rows | None:
        """Its rows, if they are few."""
        return np.flatnonzero(self.mask) if self.size * _SPARSE < len(self.mask) else None

    def frequencies(self, hashes: Array) -> Array:
        tokens = self.table.find(hashes)
        return (
            np.where(tokens < 0, 0, self.counts[tokens]) if len(self.counts) else np.zeros(len(hashes), int)
        )

    def postings(self, token: int) -> Rows:
        """Ascending."""
        if token < 0 or not self.counts[token]:
            return _NONE
        starts = self.table.posting_starts
        rows = self.table.postings[starts[token] : starts[token + 1]].astype(np.intp)
        return rows if len(rows) == self.counts[token] else rows[self.mask[rows]]

    def having(self, hashes: Array) -> list[Rows]:
        """The postings of each hash."""
        return list(map(self.postings, self.table.find(hashes).tolist()))

    def weighed(self, hashes: Array, weights: Iterable[float]) -> Array:
        """For every row of the table, the weight of the hashes that it has."""
        held = np.zeros(len(self.mask))
        for weight, rows in zip(weights, self.having(hashes), strict=True):
            held[rows] += weight
        return held

    def with_any(self, hashes: Array) -> Mask:
        has = np.zeros(len(self.mask), bool)
        for rows in self.having(hashes):
            has[rows] = True
        return has


def among(rows: Rows, ascending: Rows) -> Mask:
    """Which of `rows` are in `ascending`."""
    if not len(ascending):
        return np.zeros(len(rows), bool)
    found: Mask = ascending.take(ascending.searchsorted(rows), mode="clip") == rows
    return found


def said_by(table: Table, rows: Rows | slice, speakers: Iterable[str]) -> Mask:
    return np.isin(table.heads["speaker"][rows], hashes_of(speakers), kind="sort")


def said_on(table: Table, rows: Rows | slice, days: tuple[date, date]) -> Mask:
    said = table.heads["day"][rows]
    met: Mask = (days[0].toordinal() <= said) & (said <= days[1].toordinal())
    return met


class Circumstances(NamedTuple):
    """The speakers, the days and the conversations that a question names."""

    speakers: Collection[str] = ()
    days: tuple[date, date] | None = None
    conversations: Collection[str] = ()
    """Their keys."""


@dataclass(frozen=True, eq=False)
class Part:
    segment: Segment
    places: Array
    """Of each block's first passage, or `OUTSIDE`. A conversation's passages have consecutive places."""
    passages: Masked
    supports: Masked

    @classmethod
    def of(cls, segment: Segment) -> Self:
        """It is of no use until it has been `changed`."""
        places = np.full(len(segment.digests), OUTSIDE)
        return cls(segment, places, Masked.whole(segment.passages), Masked.whole(segment.supports))

    def changed(self, going: Iterable[int], coming: Mapping[int, int], filter: Filter) -> "Part":
        """Without some blocks, and with others at these places."""
        places = self.places.copy()
        places[list(going)] = OUTSIDE
        places[list(coming)] = list(coming.values())
        inside = places != OUTSIDE
        passages, supports = (
            each.masked(_admitted(each.table, inside, filter)) for each in (self.passages, self.supports)
        )
        return Part(self.segment, places, passages, supports)

    def blocks_of(self, conversations: Collection[str]) -> list[int]:
        held = self.segment.blocks_of
        keys = conversations if len(conversations) < len(held) else filter(conversations.__contains__, held)
        return [number for key in keys for number in held.get(key, ())]

    def met(self, rows: Rows | slice, named: Circumstances) -> Iterable[tuple[str, Mask]]:
        """For each kind of circumstance that is named, its field and which of these passages meet it."""
        table = self.segment.passages
        if named.speakers:
            yield "speakers", said_by(table, rows, named.speakers)
        if named.days:
            yield "days", said_on(table, rows, named.days)
        if named.conversations and (blocks := self.blocks_of(named.conversations)):
            inside = np.zeros(len(self.places), bool)
            inside[blocks] = True
            yield "conversations", inside[table.block[rows]]

    @cached_property
    def length(self) -> int:
        """In terms."""
        return int(self.segment.passages.heads["length"].sum(where=self.passages.mask))

    @cached_property
    def last_day(self) -> int:
        return int(self.segment.passages.heads["day"].max(where=self.passages.mask, initial=0))

    @property
    def bytes(self) -> int:
        """What it adds to its segment's."""
        return sum(each.mask.nbytes + each.counts.nbytes for each in (self.passages, self.supports))


def _admitted(table: Table, blocks: Mask, filter: Filter) -> Mask:
    mask = np.repeat(blocks, np.diff(table.block_starts))
    if filter.speakers is not None:
        mask &= said_by(table, slice(None), filter.speakers)
    if filter.days:
        mask &= said_on(table, slice(None), filter.days)
    return mask
