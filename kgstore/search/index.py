"""Finds a view's passages by their terms and their vectors, from their sketches.

An index of the server's cannot do this work: its counts and its top k depend on turns that the reader may
not read, and so does its time.
"""

import math
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property
from typing import NamedTuple

import numpy as np

from kgstore.graph.read.filter import Filter
from kgstore.graph.sketches import hashes_of
from kgstore.search.best import Scored, cheapest, keys_of
from kgstore.search.part import OUTSIDE, Circumstances, Part
from kgstore.search.segment import Array, Rows, Segment, Table
from kgstore.search.surroundings import PLACE_BITS, Layout, Sought, Surroundings, measure

_FAR = 2**14
"""More bits than any signs have."""
_REMEMBERED = 50_000
"""Terms whose frequencies are kept."""

Blocks = Sequence[tuple[Segment, int]]
"""A conversation's, in order, each as its segment and its number there."""


class Best(NamedTuple):
    """A turn, and the passage by which it was found."""

    turn: str
    passage: int


@dataclass(frozen=True, eq=False)
class Index:
    """Of the turns that the filter admits. No result depends on how they are spread over the segments."""

    space: str
    filter: Filter
    parts: Sequence[Part] = ()
    _numbered: int = 0
    """How many conversations have been given places."""
    _frequencies: dict[str, int] = field(default_factory=dict)

    def changed(self, conversations: Mapping[str, Blocks]) -> "Index":
        """Another, in which these conversations have these blocks. One that has gone has none."""
        coming: defaultdict[Segment, dict[int, int]] = defaultdict(dict)
        for number, blocks in enumerate(conversations.values(), self._numbered + 1):
            place = number << PLACE_BITS
            for segment, block in blocks:
                coming[segment][block] = place
                place += segment.sizes[block]
        held = {part.segment for part in self.parts}
        parts = []
        for part in (*self.parts, *(Part.of(segment) for segment in coming if segment not in held)):
            going = part.blocks_of(conversations) if part.segment in held else []
            if going or part.segment in coming:
                part = part.changed(going, coming.get(part.segment, {}), self.filter)
            if (part.places != OUTSIDE).any():
                parts.append(part)
        parts.sort(key=lambda part: -part.passages.size)  # The largest sets the bar for the others.
        return Index(self.space, self.filter, parts, self._numbered + len(conversations))

    def conversations_outside(self, segments: Collection[Segment]) -> set[str]:
        """Those with a block in any other segment."""
        return {
            part.segment.conversations[block]
            for part in self.parts
            if part.segment not in segments
            for block in np.flatnonzero(part.places != OUTSIDE).tolist()
        }

    @cached_property
    def passages(self) -> int:
        return sum(part.passages.size for part in self.parts)

    @cached_property
    def mean_length(self) -> float:
        """Of a passage, in terms."""
        return max(sum(part.length for part in self.parts) / max(self.passages, 1), 1.0)

    @cached_property
    def last_day(self) -> date | None:
        day = max((part.last_day for part in self.parts), default=0)
        return date.fromordinal(day) if day else None

    def frequencies(self, terms: Iterable[str]) -> dict[str, int]:
        """How many passages hold each term."""
        found = {term: self._frequencies.get(term, -1) for term in terms}
        if new := [term for term, count in found.items() if count < 0]:
            hashes = hashes_of(new)
            order, counts = hashes.argsort(), np.zeros(len(new), int)  # Hashes in order are found faster.
            counts[order] = sum(part.passages.frequencies(hashes[order]) for part in self.parts)
            if len(self._frequencies) > _REMEMBERED:
                self._frequencies.clear()
            found.update(zip(new, counts.tolist(), strict=True))
            self._frequencies.update(found)
        return found

    def weights(self, terms: Iterable[str]) -> dict[str, float]:
        """How much each term tells: ln((N + 1) / (df + 1)), kept above zero for a term in every passage."""
        found = self.frequencies(terms)
        weight = {df: max(math.log((self.passages + 1) / (df + 1)), 0.1) for df in set(found.values())}
        return {term: weight[df] for term, df in found.items()}

    def idf(self, terms: Iterable[str]) -> dict[str, float]:
        """BM25's weight of each term that some turn has."""
        found = self.frequencies(terms)
        return {
            term: math.log(1 + (self.passages - df + 0.5) / (df + 0.5)) for term, df in found.items() if df
        }

    def matching(
        self, weights: Mapping[str, float], named: Circumstances, boost: float, limit: int
    ) -> list[Best]:
        """The turns with a passage that holds the most weight of terms for its length, ties by key.

        Each of the circumstances that a turn meets multiplies that by `boost`.
        """
        hashes = hashes_of(weights)

        def scored(part: Part) -> Scored:
            table = part.segment.passages
            held = part.passages.weighed(hashes, weights.values())
            rows = np.flatnonzero(held > 0)
            scores = self.for_its_length(held[rows], table, rows)
            for _, met in part.met(rows, named):
                scores[met] *= boost
            return Scored(part.segment, table, rows, -scores)

        return self.best(map(scored, self.parts), limit)

    def for_its_length(self, held: Array, table: Table, rows: Rows) -> Array:
        scores: Array = held / (3 + table.heads["length"][rows] / self.mean_length)
        return scores

    def nearest(
        self, embedder: str, signs: bytes, named: Circumstances, bonus: float, limit: int
    ) -> list[Best]:
        """The turns with a passage whose signs, by this model, differ least from `signs`, ties by key.

        Each of the circumstances that a turn meets lets it off the share `bonus` of its bits.
        """
        let_off = np.int16(round(bonus * 8 * len(signs)))

        def scored(part: Part) -> Scored:
            few = part.passages.few
            rows = slice(None) if few is None else few
            distances = part.segment.distances(signs, rows)
            if few is None and part.passages.size < len(distances):
                distances += ~part.passages.mask * np.int16(_FAR)
            for _, met in part.met(rows, named):
                distances -= let_off * met
            return Scored(part.segment, part.segment.passages, few, distances)

        parts = (part for part in self.parts if part.segment.embedder == embedder)
        return self.best(map(scored, parts), limit, _FAR // 2)

    def surroundings(self, passages: Iterable[tuple[str, int]], sought: Sought) -> list[Surroundings]:
        """Of each passage, given as a turn's key and a number. One that the index lacks has none."""
        places = self.places(passages)
        found = np.zeros((len(places), len(Surroundings._fields)))
        if (held := places != OUTSIDE).any():
            found[held] = measure(self.layout, places[held], sought)
        return list(map(Surroundings._make, found.tolist()))

    def holding(self, terms: Iterable[str]) -> list[str]:
        """The keys of the turns whose passages have all of `terms`: the latest day first, ties by key."""
        found: list[tuple[int, str]] = []
        hashes = hashes_of(set(terms))
        for part in self.parts:
            table = part.segment.passages
            turns, *others = [
                np.unique(rows - table.heads["number"][rows]) for rows in part.passages.having(hashes)
            ] or [np.flatnonzero(part.passages.mask & (table.heads["number"] == 0))]
            for other in others:
                turns = np.intersect1d(turns, other, assume_unique=True)
            found += zip(
                (-table.heads["day"][turns].astype(int)).tolist(), keys_of(table, turns), strict=True
            )
        return [self.space + key for _, key in sorted(found)]

    def covers(self, turns: Collection[str], weights: Mapping[str, float]) -> dict[str, float]:
        """The share of the terms, by weight, that each turn has."""
        held, terms = np.zeros(len(turns)), sorted(weights)
        for part, at, firsts in self.first_rows(turns) if terms else ():
            numbers = part.segment.passages.heads["number"]
            for term, rows in zip(terms, part.passages.having(hashes_of(terms)), strict=True):
                if len(rows):  # A turn's passages are together, so the next row with the term tells.
                    following = rows.take(rows.searchsorted(firsts), mode="clip")
                    held[at] += weights[term] * (following - numbers[following] == firsts)
        return dict(zip(turns, (held / (math.fsum(weights.values()) or 1.0)).tolist(), strict=True))

    def conversations_of(self, turns: Collection[str]) -> dict[str, str]:
        """By turn, for those that the index has."""
        keys, found = list(turns), {}
        for part, at, rows in self.first_rows(keys):
            blocks = zip(at.tolist(), part.segment.passages.block[rows].tolist(), strict=True)
            found.update({keys[number]: part.segment.conversations[block] for number, block in blocks})
        return found

    def located(self, segment: Segment, table: Table, rows: Rows) -> dict[str, str]:
        """The keys of some rows, each with that of its conversation."""
        pairs = zip(keys_of(table, rows), table.block[rows].tolist(), strict=True)
        return {self.space + key: segment.conversations[block] for key, block in pairs}

    def first_rows(self, turns: Iterable[str]) -> Iterator[tuple[Part, Rows, Rows]]:
        """For each part: which of `turns` it has, and the rows of their first passages."""
        keys = np.frombuffer(bytes.fromhex("".join([key[-24:-8] for key in turns])), ">u8").astype(np.uint64)
        for part in self.parts:
            rows = part.segment.first_rows(keys)
            if len(at := np.flatnonzero((rows >= 0) & part.passages.mask[rows])):
                yield part, at, rows[at]

    def places(self, passages: Iterable[tuple[str, int]]) -> Array:
        """`OUTSIDE` for a passage that was stored after the index was made."""
        pairs = list(passages)
        numbers, places = np.array([number for _, number in pairs], int), np.full(len(pairs), OUTSIDE)
        for part, at, firsts in self.first_rows(key for key, _ in pairs):
            table = part.segment.passages
            rows = np.minimum(firsts + numbers[at], len(table) - 1)
            blocks = table.block[rows]
            its = part.places[blocks] + rows - table.block_starts[blocks]
            places[at] = np.where(table.heads["number"][rows] == numbers[at], its, OUTSIDE)
        return places

    @cached_property
    def layout(self) -> Layout:
        return Layout(self.parts)

    def best(self, scored: Iterable[Scored], limit: int, bar: float = np.inf) -> list[Best]:
        return [
            Best(self.space + key, segment.passages.heads["number"].item(row))
            for _, key, segment, row in cheapest(scored, limit, bar)
        ]
