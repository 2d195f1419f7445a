"""What the talk around a passage has of a question. Much of a discussion lacks its topic's words."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from kgstore.graph.sketches import hashes_of
from kgstore.search.part import OUTSIDE, Part, among, said_by
from kgstore.search.segment import Array, Rows

PLACE_BITS = 32
"""A passage's place is its conversation's number, then in so many bits its own number in the conversation."""
REACH = 24
"""In passages."""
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
    near = np.sort((places[:, None] + np.arange(-reach, reach + 1)).ravel())
    return near[np.diff(near, prepend=near[:1] - 1) > 0]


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
    is_held, lengths = np.zeros(len(strip)), np.zeros(len(strip))
    for part, at, rows in layout.rows(strip):
        table = part.segment.passages
        is_held[at], lengths[at] = 1, np.log1p(table.heads["length"][rows])
        for number, postings in enumerate(part.passages.having(hashes)):
            if len(postings):
                has[number, at] = among(rows, postings)
        for number, names in enumerate(sought.people, len(hashes)):
            has[number, at] = said_by(table, rows, names)
    centres = strip.searchsorted(places)

    def windows(values: Array) -> Array:
        found: Array = sliding_window_view(values.astype(float), len(_OFFSETS))[centres - REACH]
        return found

    terms, people, total = (
        np.zeros((len(places), len(_KERNELS))),
        np.zeros(len(places)),
        sum(sought.terms.values()),
    )
    for weight, row in zip(sought.terms.values(), has, strict=False):
        if row.any():
            terms += weight / total * np.tanh(windows(row) @ _KERNELS.T)
    for row in has[len(hashes) :]:
        people += np.tanh(windows(row) @ _KERNELS[0]) / len(sought.people)
    usual = windows(lengths).sum(axis=1) / np.maximum(windows(is_held).sum(axis=1), 1)
    return np.column_stack([terms, people, lengths[centres] - usual, places & (2**PLACE_BITS - 1)]).round(9)
