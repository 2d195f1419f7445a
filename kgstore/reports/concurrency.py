"""Threads for steps that wait on a language model, and locks that keep builds from running side by side."""

import threading
from collections.abc import Callable, Hashable, Iterable, Iterator
from contextlib import contextmanager
from multiprocessing.pool import ThreadPool
from typing import TypeVar
from weakref import WeakValueDictionary

Item = TypeVar("Item")
Result = TypeVar("Result")

_locks: "WeakValueDictionary[Hashable, threading.RLock]" = WeakValueDictionary()
_locks_guard = threading.Lock()


def lock_for(*key: Hashable) -> "threading.RLock":
    """The process's one lock for `key`. It exists only while somebody holds it or waits for it."""
    with _locks_guard:
        return _locks.setdefault(key, threading.RLock())


@contextmanager
def map_unordered(
    function: Callable[[Item], Result], items: Iterable[Item], threads: int
) -> Iterator[Iterator[Result]]:
    """The results of `function`, as they finish. Leaving the block abandons the rest."""
    if threads <= 1:
        yield map(function, items)
        return
    # Not an executor, whose threads would make Ctrl-C wait for the requests under way.
    with ThreadPool(threads) as pool:
        yield pool.imap_unordered(function, items)
