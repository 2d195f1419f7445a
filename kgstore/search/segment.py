"""A segment: the sketches of some blocks, a column at a time, with postings. It never changes.

Views share segments. Each view masks the rows that are not its own: see `part.py`.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from kgstore.graph.read.blocks import Block
from kgstore.graph.sketches import PASSAGE, SAYING, in_words

Array = NDArray[Any]
Rows = NDArray[np.intp]
Mask = NDArray[np.bool_]


def spans(starts: Array, sizes: Array) -> Rows:
    """The numbers from each start on, so many of each."""
    sizes = sizes.astype(np.intp)
    ends = sizes.cumsum()
    found: Rows = np.repeat(starts - (ends - sizes), sizes) + np.arange(ends[-1] if len(ends) else 0)
    return found


class _Unindexed(NamedTuple):
    heads: dict[str, Array]
    tokens: Array
    sizes: Array
    """How many rows each block has."""

    @classmethod
    def of(cls, fields: np.dtype[Any], heads: Sequence[bytes], tokens: Sequence[bytes]) -> Self:
        rows = np.frombuffer(b"".join(heads), fields)
        return cls(
            {name: rows[name].astype(fields[name].newbyteorder("=")) for name in fields.names or ()},
            np.frombuffer(b"".join(tokens), "<u8"),
            np.fromiter(map(len, heads), np.intp) // fields.itemsize,
        )


@dataclass(frozen=True, eq=False)
class Table:
    """Passages or sayings. A token is known by its place in the vocabulary, which is sorted by hash."""

    heads: Mapping[str, Array]
    block: Array
    """Of each row."""
    block_starts: Array
    row_starts: Array
    """In `tokens`. Like the other starts, they end with the total."""
    tokens: Array
    vocabulary: Array
    posting_starts: Array
    postings: Array
    """The rows that have each token, ascending."""

    @classmethod
    def of(cls, pieces: Sequence[_Unindexed]) -> Self:
        heads = {name: np.concatenate([each.heads[name] for each in pieces]) for name in pieces[0].heads}
        sizes = np.concatenate([each.sizes for each in pieces])
        vocabulary, tokens = np.unique(np.concatenate([each.tokens for each in pieces]), return_inverse=True)
        pairs = tokens << 32 | np.repeat(np.arange(len(heads["tokens"])), heads["tokens"])
        pairs.sort()
        return cls(
            heads,
            np.repeat(np.arange(len(sizes), dtype=np.int32), sizes),
            _starts(sizes),
            _starts(heads["tokens"]),
            tokens.astype(np.int32),
            vocabulary,
            _starts(np.bincount(tokens)),
            pairs.astype(np.int32),
        )

    def __len__(self) -> int:
        return len(self.block)

    def find(self, hashes: Array) -> Rows:
        """The token with each hash, or -1."""
        return _places(self.vocabulary, hashes)

    def family(self, first: int, bits: int) -> range:
        """The tokens whose hashes differ from `first` only in their last `bits`."""
        start = self.vocabulary.searchsorted(np.uint64(first))
        return range(start, self.vocabulary.searchsorted(np.uint64(first | (2**bits - 1)), "right"))

    def count(self, rows: Rows) -> Array:
        """How many of these rows have each token."""
        tokens = self.tokens[spans(self.row_starts[rows], self.heads["tokens"][rows])]
        return np.bincount(tokens, minlength=len(self.vocabulary)).astype(np.int32)

    def keeping(self, blocks: Mask) -> _Unindexed:
        rows = blocks[self.block]
        tokens = self.vocabulary[self.tokens[np.repeat(rows, self.heads["tokens"])]]
        heads = {name: column[rows] for name, column in self.heads.items()}
        return _Unindexed(heads, tokens, np.diff(self.block_starts)[blocks])


class Piece(NamedTuple):
    """Some blocks, on their way into a segment."""

    conversations: list[str]
    digests: list[str]
    passages: _Unindexed
    supports: _Unindexed
    signs: Array

    @classmethod
    def of(cls, blocks: Sequence[Block]) -> Self:
        heads, tokens, saying_heads, saying_tokens, signs = zip(
            *(each.sketch for each in blocks), strict=True
        )
        passages = _Unindexed.of(PASSAGE, heads, tokens)
        return cls(
            [each.conversation for each in blocks],
            [each.digest for each in blocks],
            passages,
            _Unindexed.of(SAYING, saying_heads, saying_tokens),
            np.frombuffer(b"".join(signs), np.uint64).reshape(passages.sizes.sum(), -1).T,
        )


@dataclass(frozen=True, eq=False)
class Segment:
    embedder: str
    """The hash of the model that all its signs come from."""
    conversations: Sequence[str]
    digests: Sequence[str]
    """Of each block."""
    passages: Table
    supports: Table
    signs: Array
    """A row for each 64 bits, and a column for each passage."""
    turn_keys: Array
    """Their first 64 bits, sorted."""
    turn_rows: Array
    """The first passage of each of those."""

    @classmethod
    def of(cls, embedder: str, pieces: Sequence[Piece]) -> Self:
        passages = Table.of([each.passages for each in pieces])
        firsts = np.flatnonzero(passages.heads["number"] == 0)
        firsts = firsts[passages.heads["key"][firsts].argsort()]
        return cls(
            embedder,
            [key for each in pieces for key in each.conversations],
            [digest for each in pieces for digest in each.digests],
            passages,
            Table.of([each.supports for each in pieces]),
            np.ascontiguousarray(np.hstack([each.signs for each in pieces])),
            passages.heads["key"][firsts],
            firsts,
        )

    def keeping(self, blocks: Mask) -> Piece:
        return Piece(
            list(compress(self.conversations, blocks)),
            list(compress(self.digests, blocks)),
            self.passages.keeping(blocks),
            self.supports.keeping(blocks),
            self.signs[:, blocks[self.passages.block]],
        )

    def distances(self, signs: bytes, rows: Rows | slice) -> Array:
        """In how many bits the signs of these passages differ from `signs`."""
        words = zip(self.signs, np.frombuffer(in_words(signs), np.uint64), strict=True)
        first, *others = (np.bitwise_count(column[rows] ^ bits) for column, bits in words)
        distances: Array = first.astype(np.int16)
        for each in others:
            distances += each
        return distances

    def first_rows(self, keys: Array) -> Rows:
        """Of the turns whose keys begin with these 64 bits, or -1."""
        places = _places(self.turn_keys, keys)
        return np.where(places < 0, -1, self.turn_rows[places])

    @cached_property
    def sizes(self) -> list[int]:
        """Of each block, in passages."""
        sizes: list[int] = np.diff(self.passages.block_starts).tolist()
        return sizes

    @cached_property
    def blocks_of(self) -> Mapping[str, list[int]]:
        """By conversation."""
        found = defaultdict(list)
        for number, key in enumerate(self.conversations):
            found[key].append(number)
        return dict(found)


def _starts(sizes: Array) -> Array:
    return np.concatenate([[0], sizes.cumsum(dtype=np.intp)])


def _places(ordered: Array, wanted: Array) -> Rows:
    if not len(ordered):
        return np.full(len(wanted), -1)
    places = np.minimum(ordered.searchsorted(wanted), len(ordered) - 1)
    return np.where(ordered[places] == wanted, places, -1)
