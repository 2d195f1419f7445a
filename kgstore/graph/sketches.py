"""Sketches: a few bytes a turn, few enough to search a whole view for a vector's neighbours.

A vector index cannot be used: its top k depend on turns that the reader may not read. A sketch
holds a turn's key, its day, a hash of its speaker, and the sign of each component of its vector.
"""

import struct
import zlib
from collections.abc import Collection
from dataclasses import dataclass
from datetime import date

import numpy as np
from numpy.typing import NDArray

from kgstore.model import Turn

_KEY_BYTES = 12
_HEAD = struct.Struct(f"<{_KEY_BYTES}sII")


def sketch_of(key: str, turn: Turn, signs: bytes) -> bytes:
    day = turn.at.toordinal() if turn.at else 0
    head = _HEAD.pack(bytes.fromhex(key)[-_KEY_BYTES:], day, _speaker(turn.speaker))
    return head + _in_words(signs)


@dataclass(frozen=True)
class Sketches:
    space: str
    packed: bytes

    def nearest(
        self,
        signs: bytes,
        limit: int,
        speakers: Collection[str],
        days: tuple[date, date] | None,
        bonus: float,
    ) -> list[str]:
        """The keys of the turns whose signs differ least from `signs`, ties by key.

        A turn by one of `speakers`, or on one of `days`, is let off the share `bonus` of its bits.
        """
        wanted = np.frombuffer(_in_words(signs), dtype=np.uint64)
        layout = [
            ("key", f"V{_KEY_BYTES}"),
            ("day", "<u4"),
            ("speaker", "<u4"),
            ("signs", "u8", wanted.shape),
        ]
        rows = np.frombuffer(self.packed, dtype=layout)
        distance: NDArray[np.int64] = np.zeros(len(rows), dtype=np.int64)
        for word, bits in enumerate(wanted):
            distance += np.bitwise_count(rows["signs"][:, word] ^ bits)
        relief = round(bonus * 8 * len(signs))
        distance -= relief * np.isin(rows["speaker"], [_speaker(name) for name in speakers])
        if days:
            distance -= relief * ((days[0].toordinal() <= rows["day"]) & (rows["day"] <= days[1].toordinal()))
        cut = np.partition(distance, limit)[limit] if len(rows) > limit else np.inf
        near = np.flatnonzero(distance <= cut)
        ranked = sorted(zip(distance[near].tolist(), rows["key"][near].tolist(), strict=True))
        return [self.space + key.hex() for _, key in ranked[:limit]]


def _speaker(name: str) -> int:
    return zlib.crc32(name.encode())


def _in_words(signs: bytes) -> bytes:
    return signs + bytes(-len(signs) % 8)
