"""Sketches: about 120 bytes a turn, few enough to hold a whole view's and search them in memory.

An index of the server's cannot do this work: its counts and its top k depend on turns that the reader
may not read. A sketch holds a turn's key, day and length, hashes of its speaker and its terms, and the
sign of each component of its vector.
"""

import struct
import zlib
from collections.abc import Collection, Iterable, Mapping, Sequence
from datetime import date
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from kgstore.model import Turn

_KEY_BYTES = 12
_HEAD = struct.Struct(f"<{_KEY_BYTES}sIIII")
_FIELDS = [("key", f"V{_KEY_BYTES}"), *((name, "<u4") for name in ("day", "speaker", "length", "terms"))]
_ROW = np.uint64(2**32 - 1)


def sketch_of(key: str, turn: Turn, terms: Sequence[str], signs: bytes) -> bytes:
    hashes = sorted(set(map(_hash, terms)))
    day = turn.at.toordinal() if turn.at else 0
    head = _HEAD.pack(bytes.fromhex(key)[-_KEY_BYTES:], day, _hash(turn.speaker), len(terms), len(hashes))
    return head + struct.pack(f"<{len(hashes)}I", *hashes) + _in_words(signs)


class Block(NamedTuple):
    """The sketches of some turns, a column at a time."""

    embedder: str
    """The hash of the model that the signs come from."""
    heads: bytes
    terms: bytes
    signs: bytes

    @property
    def turns(self) -> int:
        return len(self.heads) // _HEAD.size

    @classmethod
    def of(cls, embedder: str, sketches: Iterable[bytes]) -> Self:
        columns = []
        for sketch in sketches:
            signs_at = _HEAD.size + 4 * _HEAD.unpack_from(sketch)[-1]
            columns.append((sketch[: _HEAD.size], sketch[_HEAD.size : signs_at], sketch[signs_at:]))
        return cls(embedder, *map(b"".join, zip(*columns, strict=True)))


class Circumstances(NamedTuple):
    """Who a question names, and the days that it names."""

    speakers: Collection[str]
    days: tuple[date, date] | None


class Sketches:
    """Those of a view's turns, up to the end of the day `until`. No result depends on the blocks' order."""

    def __init__(self, space: str, blocks: Sequence[Block], until: date | None) -> None:
        self._space, self._blocks = space, blocks
        self._heads = heads = np.frombuffer(b"".join(block.heads for block in blocks), dtype=_FIELDS)
        self._counts = (heads["day"] > 0) & (heads["day"] <= until.toordinal()) if until else None
        hashes = np.frombuffer(b"".join(block.terms for block in blocks), dtype="<u4")
        rows = np.repeat(np.arange(len(heads), dtype=np.uint64), heads["terms"])
        postings = hashes.astype(np.uint64) << np.uint64(32) | rows
        self._postings = postings if self._counts is None else postings[self._counts[rows]]
        self._postings.sort()
        self._signed: dict[str, tuple[NDArray[np.intp], NDArray[np.uint64]]] = {}

    def frequencies(self, terms: Sequence[str]) -> dict[str, int]:
        """How many turns hold each term."""
        starts, ends = self._bounds(terms)
        return dict(zip(terms, (ends - starts).tolist(), strict=True))

    def matching(
        self, weights: Mapping[str, float], mean_length: float, named: Circumstances, boost: float, limit: int
    ) -> list[str]:
        """The keys of the turns that hold the most weight of terms for their length, ties by key.

        Each of the circumstances that a turn meets multiplies that by `boost`.
        """
        held = np.zeros(len(self._heads))
        for weight, start, end in zip(weights.values(), *self._bounds(list(weights)), strict=True):
            held[self._postings[start:end] & _ROW] += weight
        rows = np.flatnonzero(held)
        scores = held[rows] / (3 + self._heads["length"][rows] / mean_length)
        for met in self._met(rows, named):
            scores[met] *= boost
        return self._least(rows, -scores, limit)

    def nearest(
        self, embedder: str, signs: bytes, named: Circumstances, bonus: float, limit: int
    ) -> list[str]:
        """The keys of the turns whose signs, by this model, differ least from `signs`, ties by key.

        Each of the circumstances that a turn meets lets it off the share `bonus` of its bits.
        """
        wanted = np.frombuffer(_in_words(signs), dtype=np.uint64)
        rows, columns = self._signs(embedder, len(wanted))
        distances = np.zeros(len(rows))
        for column, bits in zip(columns, wanted, strict=True):
            distances += np.bitwise_count(column ^ bits)
        for met in self._met(rows, named):
            distances -= round(bonus * 8 * len(signs)) * met
        return self._least(rows, distances, limit)

    def _bounds(self, terms: Sequence[str]) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        lowest = np.array([_hash(term) << 32 for term in terms], dtype=np.uint64)
        return self._postings.searchsorted(lowest), self._postings.searchsorted(lowest | _ROW, "right")

    def _signs(self, embedder: str, words: int) -> tuple[NDArray[np.intp], NDArray[np.uint64]]:
        """The rows with signs of this model, and each word of those signs."""
        if embedder not in self._signed:
            is_its = np.array([block.embedder == embedder for block in self._blocks], dtype=bool)
            sizes = np.array([block.turns for block in self._blocks], dtype=np.intp)
            rows = np.flatnonzero(np.repeat(is_its, sizes))
            packed = b"".join(block.signs for block in self._blocks if block.embedder == embedder)
            signs = np.frombuffer(packed, dtype=np.uint64).reshape(len(rows), words)
            if self._counts is not None:
                rows, signs = rows[self._counts[rows]], signs[self._counts[rows]]
            self._signed[embedder] = rows, signs.T.copy()
        return self._signed[embedder]

    def _met(self, rows: NDArray[np.intp], named: Circumstances) -> Iterable[NDArray[np.bool_]]:
        if named.speakers:
            yield np.isin(self._heads["speaker"][rows], list(map(_hash, named.speakers)), kind="sort")
        if named.days:
            days = self._heads["day"][rows]
            yield (named.days[0].toordinal() <= days) & (days <= named.days[1].toordinal())

    def _least(self, rows: NDArray[np.intp], costs: NDArray[np.float64], limit: int) -> list[str]:
        near = costs <= (np.partition(costs, limit)[limit] if len(rows) > limit else np.inf)
        ranked = sorted(zip(costs[near].tolist(), self._heads["key"][rows[near]].tolist(), strict=True))
        return [self._space + key.hex() for _, key in ranked[:limit]]


def _hash(text: str) -> int:
    """About one pair among 100,000 terms share a hash. That adds to their counts, never to a turn's score."""
    return zlib.crc32(text.encode())


def _in_words(signs: bytes) -> bytes:
    return signs + bytes(-len(signs) % 8)
