"""The turns that reports read, as rows of one array, and which rows to keep when there are too many."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from kgstore.graph.keys import HASH_BYTES

_HASH = f"S{HASH_BYTES}"
CONTEXT_FIELDS = [
    ("place", "u1"),
    ("talk", "<u2"),
    ("before", "<u2"),
    ("novel", "<u2"),
    ("echoes", "<u2"),
    ("after", "u1"),
    ("voices", "u1"),
    ("is_live", "?"),
    ("amid_speech", "?"),
    ("reply", _HASH),
]
"""The fields of a `TurnContext`."""
TURN_ROW = np.dtype(
    [
        ("community", "<u4"),  # The community's position in `TurnCounts.owned`.
        ("key", _HASH),
        ("conversation", _HASH),
        ("random", "<u4"),  # Taken from the key, so it is always the same for a turn.
        ("day", "<u4"),
        ("terms", "<u2"),
        ("is_bare", "?"),  # The turn's conversation has no mentions.
        *CONTEXT_FIELDS,
    ]
)
"""Partitions store these rows as bytes, so the order and the types of the fields are fixed."""
TurnRows: TypeAlias = NDArray[np.void]
"""In order of arrival."""

_RANDOM_BUDGET, _LATEST_BUDGET = 4_000, 1_000
"""How many terms a report reads of randomly chosen turns, and of its latest turns."""
_MIN_COST, _MAX_COST = 10, 100
"""The bounds on how many terms one turn counts for."""


def within_budget(rows: TurnRows) -> NDArray[np.bool_]:
    """Which turns the reports of a large view read. A turn that is dropped is never wanted again."""
    communities, costs = rows["community"], rows["terms"].clip(_MIN_COST, _MAX_COST).astype(np.int64)
    keep = np.zeros(len(rows), dtype=bool)
    shuffled, by_day = np.lexsort((rows["random"], communities)), np.lexsort((rows["day"], communities))
    for order, budget in ((shuffled, _RANDOM_BUDGET), (by_day[::-1], _LATEST_BUDGET)):
        keep[order[_spent_before(communities[order], costs[order]) < budget]] = True
    return keep


def _spent_before(groups: NDArray[Any], costs: NDArray[np.int64]) -> NDArray[np.int64]:
    """For each row, the costs of the earlier rows of its group. A group's rows are next to each other."""
    spent: NDArray[np.int64] = np.cumsum(costs) - costs
    is_first = np.diff(groups.astype(np.int64), prepend=-1) != 0
    spent -= np.maximum.accumulate(np.where(is_first, spent, 0))
    return spent
