"""The best few rows of several segments."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from kgstore.search.segment import Array, Rows, Segment, Table


class Scored(NamedTuple):
    segment: Segment
    table: Table
    rows: Rows | None
    """None stands for all."""
    costs: Array


class Row(NamedTuple):
    cost: float
    key: str
    """Less its space."""
    segment: Segment
    row: int


def keys_of(table: Table, rows: Rows) -> Iterator[str]:
    """Less their space."""
    halves = zip(table.heads["key"][rows].tolist(), table.heads["key_end"][rows].tolist(), strict=True)
    return (f"{start:016x}{end:08x}" for start, end in halves)


def cheapest(scored: Iterable[Scored], limit: int, bar: float = np.inf) -> list[Row]:
    """The cheapest row of each of `limit` keys, ties by key and then by row. None costs more than `bar`."""
    best: list[Row] = []
    for each in scored:
        if found := _cheapest_of(each, limit, bar):
            distinct: dict[str, Row] = {}
            for row in sorted([*best, *found], key=lambda row: row[:2]):
                distinct.setdefault(row.key, row)
            best = list(distinct.values())[:limit]
            bar = best[-1].cost if len(best) == limit else bar
    return best


def _cheapest_of(scored: Scored, limit: int, bar: float) -> list[Row]:
    segment, table, all_rows, all_costs = scored
    near = np.flatnonzero(all_costs <= bar)
    enough = limit
    while True:
        # A long turn, or a fact that is often repeated, has many rows for one key.
        enough *= 2
        picked = near
        if len(near) > enough:
            costs = all_costs[near]
            picked = near[costs <= np.partition(costs, enough)[enough]]
        rows, costs = picked if all_rows is None else all_rows[picked], all_costs[picked]
        keys = table.heads["key"][rows]
        order = np.lexsort((rows, keys, costs))
        order = order[np.sort(np.unique(keys[order], return_index=True)[1])[:limit]]
        if len(order) == limit or len(picked) == len(near):
            columns = zip(
                costs[order].tolist(), keys_of(table, rows[order]), rows[order].tolist(), strict=True
            )
            return [Row(cost, key, segment, row) for cost, key, row in columns]
