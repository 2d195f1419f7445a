"""Bounded concurrency for steps that wait on a model."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from multiprocessing.pool import ThreadPool
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")


@contextmanager
def finishing(
    step: Callable[[Item], Result], items: Iterable[Item], threads: int
) -> Iterator[Iterator[Result]]:
    """The results of `step`, as they finish. Leaving the block abandons the rest."""
    if threads <= 1:
        yield map(step, items)
        return
    # Not an executor, whose threads would make Ctrl-C wait for the requests under way.
    with ThreadPool(threads) as pool:
        yield pool.imap_unordered(step, items)
