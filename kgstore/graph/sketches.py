"""Sketches: what the index holds of some turns, in few enough bytes to search a whole view's in memory.

A sketch has two tables, of passages and of sayings. A row of either is a head and the hashes of some
tokens. Last come the signs of the components of each passage's vector.
"""

import hashlib
import struct
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

VERSION = 1
"""Of this layout and of the tags. Raise it with the migration that changes either."""

_SHARED = [("key", ">u8"), ("key_end", ">u4"), ("speaker", "<u8"), ("day", "<u4"), ("length", "<u4")]
"""The key is a turn's or an edge's, less its space. The length is in terms. Day 0 is none."""
PASSAGE = np.dtype([*_SHARED, ("tokens", "<u4"), ("number", "<u4"), ("account", "<u4"), ("names", "<u4")])
"""A turn's first passage also has the turn's tags, of which the last few are its `names`."""
SAYING = np.dtype([*_SHARED, ("tokens", "<u4"), ("first", "<u4"), ("last", "<u4")])
"""With the first and the last day on which it happened, if the turn tells."""

_SIZES = struct.Struct("<4I")


class Sketch(NamedTuple):
    """Of a turn, or of a block of turns."""

    passages: bytes
    passage_tokens: bytes
    supports: bytes
    saying_tokens: bytes
    signs: bytes

    @classmethod
    def unpack(cls, packed: bytes) -> Self:
        first, second, third, fourth = _SIZES.unpack_from(packed)
        return cls(
            packed[_SIZES.size : first],
            packed[first:second],
            packed[second:third],
            packed[third:fourth],
            packed[fourth:],
        )

    @classmethod
    def joined(cls, sketches: Iterable["Sketch"]) -> Self:
        return cls(*map(b"".join, zip(*sketches, strict=True)))

    def pack(self) -> bytes:
        ends = [_SIZES.size]
        for column in self[:-1]:
            ends.append(ends[-1] + len(column))
        return b"".join([_SIZES.pack(*ends[1:]), *self])


def signs_in(packed: bytes, passages: int, dimensions: int) -> list[bytes]:
    """Of each of a turn's passages. A sketch of any format ends with them."""
    size = 8 * -(-dimensions // 64)
    return [packed[start : start + size] for start in range(len(packed) - size * passages, len(packed), size)]


@lru_cache(maxsize=65_536)
def hash_of(token: str) -> int:
    """Among ten million different tokens, any two share these 64 bits once in 300,000 stores."""
    return int.from_bytes(hashlib.blake2b(token.encode(), digest_size=8).digest())


def hashes_of(tokens: Iterable[str]) -> NDArray[np.uint64]:
    return np.fromiter(map(hash_of, tokens), dtype=np.uint64)


def account_of(speaker_id: str | None) -> int:
    """Tells apart the namesakes of one conversation."""
    return hash_of(speaker_id or "") >> 32


def in_words(signs: bytes) -> bytes:
    return signs + bytes(-len(signs) % 8)
