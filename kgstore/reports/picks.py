"""The turns that reports read, as rows of one array, and which of them to keep when there are too many."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from kgstore.graph.keys import HASH_BYTES

_HASH = f"S{HASH_BYTES}"
STANDING = [
    ("place", "u1"),
    ("talk", "<u2"),
    ("before", "<u2"),
    ("novel", "<u2"),
    ("echoes", "<u2"),
    ("amid_speech", "?"),
    ("reply", _HASH),
]
PICK = np.dtype(
    [
        ("community", "<u4"),
        ("key", _HASH),
        ("conversation", _HASH),
        ("lot", "<u4"),  # Random, but always the same for a turn.
        ("day", "<u4"),
        ("terms", "<u2"),
        ("is_bare", "?"),  # Its conversation has no mentions.
        *STANDING,
    ]
)
Picks: TypeAlias = NDArray[np.void]
"""In order of arrival."""

_DRAWN, _LATEST = 4_000, 1_000
"""The terms that a report reads of turns that are drawn by lot, and of its latest."""
_SHORT, _LONG = 10, 100
"""A turn counts for no fewer terms than the one, and no more than the other."""


def kept(picks: Picks) -> NDArray[np.bool_]:
    """Which turns the reports of a large view read. One that is dropped is never wanted again."""
    communities, costs = picks["community"], picks["terms"].clip(_SHORT, _LONG).astype(np.int64)
    keep = np.zeros(len(picks), dtype=bool)
    by_lot, by_day = np.lexsort((picks["lot"], communities)), np.lexsort((picks["day"], communities))
    for order, budget in ((by_lot, _DRAWN), (by_day[::-1], _LATEST)):
        keep[order[_spent_before(communities[order], costs[order]) < budget]] = True
    return keep


def _spent_before(groups: NDArray[Any], costs: NDArray[np.int64]) -> NDArray[np.int64]:
    """For each row, the costs of the earlier rows of its group. A group's rows are next to each other."""
    spent: NDArray[np.int64] = np.cumsum(costs) - costs
    is_first = np.diff(groups.astype(np.int64), prepend=-1) != 0
    spent -= np.maximum.accumulate(np.where(is_first, spent, 0))
    return spent
