"""Selects the best rows of several segments. The result does not depend on how rows are spread over them."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from kgstore.index.segment import Array, Rows, Segment, Table


class ScoredRows(NamedTuple):
    segment: Segment
    table: Table
    rows: Rows | None
    """None means all rows."""
    costs: Array
    """Lower is better."""


class TopRow(NamedTuple):
    cost: float
    key: str
    """The turn's or edge's key, without the space's prefix."""
    segment: Segment
    row: int


def top_k(scored: Iterable[ScoredRows], k: int, max_cost: float = np.inf) -> list[TopRow]:
    """The `k` keys with the lowest costs, each with its best row. Ties go by key, and then by row."""
    best: list[TopRow] = []
    for rows in scored:
        if contenders := _top_k_of(rows, k, max_cost):
            distinct: dict[str, TopRow] = {}
            for row in sorted([*best, *contenders], key=lambda row: row[:2]):
                distinct.setdefault(row.key, row)
            best = list(distinct.values())[:k]
            max_cost = best[-1].cost if len(best) == k else max_cost
    return best


def _top_k_of(scored: ScoredRows, k: int, max_cost: float) -> list[TopRow]:
    segment, table, all_rows, all_costs = scored
    eligible = np.flatnonzero(all_costs <= max_cost)
    wanted = k
    while True:
        # A long turn or a repeated assertion has many rows for one key, so k rows may be too few.
        wanted *= 2
        picked = eligible
        if len(eligible) > wanted:
            costs = all_costs[eligible]
            picked = eligible[costs <= np.partition(costs, wanted)[wanted]]
        rows, costs = picked if all_rows is None else all_rows[picked], all_costs[picked]
        keys = table.heads["key"][rows]
        order = np.lexsort((rows, keys, costs))
        order = order[np.sort(np.unique(keys[order], return_index=True)[1])[:k]]
        if len(order) == k or len(picked) == len(eligible):
            best = zip(costs[order].tolist(), table.keys(rows[order], ""), rows[order].tolist(), strict=True)
            return [TopRow(cost, key, segment, row) for cost, key, row in best]
