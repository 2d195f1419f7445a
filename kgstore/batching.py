"""Cuts a sequence into batches of bounded size."""

from collections.abc import Iterable, Iterator
from typing import TypeVar

Item = TypeVar("Item")


def batches(sized: Iterable[tuple[Item, int]], max_size: int) -> Iterator[list[Item]]:
    """Groups consecutive items, each given with its size. An item larger than `max_size` comes alone."""
    batch: list[Item] = []
    total = 0
    for item, size in sized:
        if batch and total + size > max_size:
            yield batch
            batch, total = [], 0
        batch.append(item)
        total += size
    if batch:
        yield batch
