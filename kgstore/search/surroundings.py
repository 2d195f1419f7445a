"""What the talk around a passage has of a question. Much of a discussion lacks its topic's words."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from kgstore.graph.sketches import hashes_of
from kgstore.search.part import OUTSIDE, Part, among, said_by
from kgstore.search.segment import Array, Mask, Rows, spans

PLACE_BITS = 32
"""A passage's place is its conversation's number, then in so many bits its own number in the conversation."""
REACH = 24
"""In passages."""
_STEPS = 2**30
"""Lengths are summed as whole numbers, so that no rounding depends on the order of the conversations."""
_OFFSETS = np.arange(-REACH, REACH + 1)
_KERNELS = np.exp(-np.abs(_OFFSETS) / [[5], [2], [2]]) * [np.abs(_OFFSETS) >= 0, _OFFSETS < 0, _OFFSETS > 0]
"""What a passage counts for at each offset: for `terms`, `terms_before` and `terms_after`."""


class Sought(NamedTuple):
    terms: Mapping[str, float]
    """With their weights."""
    people: Sequence[Collection[str]] = ()
    """The names of each."""


class Surroundings(NamedTuple):
    """What the passages near one have of what is sought, from 0 to 1. Nearer ones count for more."""

    terms: float
    terms_before: float
    terms_after: float
    people: float
    length: float
    """By how much it is longer than they are, as a logarithm."""
    position: float
    """How many passages of its conversation come before it."""


def around(places: Array, reach: int) -> Array:
    """The places within `reach` of any of these, ascending. No passage need have them."""
    ends = np.sort(places) + reach + 1
    sizes = np.minimum(np.diff(ends, prepend=-(2**PLACE_BITS)), 2 * reach + 1)
    return spans(ends - sizes, sizes)


class Layout:
    """Finds passages by their places. A conversation's blocks may lie in several segments."""

    def __init__(self, parts: Sequence[Part]) -> None:
        self._parts = parts
        columns = []
        for number, part in enumerate(parts):
            blocks, starts = np.flatnonzero(part.places != OUTSIDE), part.segment.passages.block_starts
            columns.append(
                [part.places[blocks], starts[blocks], starts[blocks + 1], np.full(len(blocks), number)]
            )
        joined = np.hstack(columns)
        self._places, self._starts, self._ends, self._part = joined[:, joined[0].argsort(kind="stable")]

    def rows(self, places: Array) -> Iterator[tuple[Part, Rows, Rows]]:
        """For each part: which of `places` are those of its admitted passages, and their rows."""
        blocks = self._places.searchsorted(places, "right") - 1
        rows = places - self._places[blocks] + self._starts[blocks]
        held = np.flatnonzero((blocks >= 0) & (rows < self._ends[blocks]))
        owners = self._part[blocks[held]]
        for number, part in enumerate(self._parts):
            its = held[owners == number]
            if len(its := its[part.passages.mask[rows[its]]]):
                yield part, its, rows[its]


def measure(layout: Layout, places: Array, sought: Sought) -> Array:
    """A row of `Surroundings` for each of `places`."""
    strip, hashes = around(places, REACH), hashes_of(sought.terms)
    has = np.zeros((len(hashes) + len(sought.people), len(strip)), bool)
    is_held, lengths = np.zeros((2, len(strip)), int)
    for part, at, rows in layout.rows(strip):
        table = part.segment.passages
        is_held[at], lengths[at] = 1, _STEPS * np.log1p(table.heads["length"][rows])
        for number, postings in enumerate(part.passages.having(hashes)):
            if len(postings):
                has[number, at] = among(rows, postings)
        for number, names in enumerate(sought.people, len(hashes)):
            has[number, at] = said_by(table, rows, names)
    centres, found = strip.searchsorted(places), np.zeros((len(places), len(Surroundings._fields)))
    total = sum(sought.terms.values())
    for weight, row in zip(sought.terms.values(), has, strict=False):
        if row.any():
            found[:, :3] += weight / total * _felt(row, centres, _KERNELS)
    for row in has[len(hashes) :]:
        found[:, 3:4] += _felt(row, centres, _KERNELS[:1]) / len(sought.people)
    usual = _within_reach(lengths, centres) / np.maximum(_within_reach(is_held, centres), 1)
    found[:, 4], found[:, 5] = (lengths[centres] - usual) / _STEPS, places & (2**PLACE_BITS - 1)
    return found.round(9)


def _felt(has: Mask, centres: Rows, kernels: Array) -> Array:
    """How much each centre feels of the passages that have something, by each kernel."""
    having = np.flatnonzero(has)
    feeling = (having[:, None] + (REACH - _OFFSETS)).ravel()
    sums = [
        np.bincount(feeling, np.tile(each, len(having)), len(has) + REACH)[centres + REACH]
        for each in kernels
    ]
    felt: Array = np.tanh(sums).T
    return felt


def _within_reach(values: Array, centres: Rows) -> Array:
    sums = np.concatenate([[0], values.cumsum()])
    found: Array = sums[centres + REACH + 1] - sums[centres - REACH]
    return found
