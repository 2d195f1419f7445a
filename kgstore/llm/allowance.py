"""Bounds how many of the model's tokens one caller of a server may use."""

import math
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from time import monotonic

from kgstore.errors import AllowanceError

_HOUR = 3_600

current_allowance: ContextVar["Allowance | None"] = ContextVar("allowance", default=None)
"""What a language model that is opened in this context is charged to."""


class Allowance:
    """A token bucket that holds an hour's tokens, and refills evenly. It is safe to share between threads.

    A request's cost is known only afterwards, so the requests under way may overdraw the bucket.
    """

    def __init__(self, per_hour: int) -> None:
        self._per_hour = per_hour
        self._empty_at = monotonic() - _HOUR
        """When the bucket was empty, had nothing been taken since. It is in the future if overdrawn."""
        self._lock = threading.Lock()

    @contextmanager
    def applied(self) -> Iterator[None]:
        reset = current_allowance.set(self)
        try:
            yield
        finally:
            current_allowance.reset(reset)

    def check(self) -> None:
        if (wait := self._empty_at - monotonic()) > 0:
            raise AllowanceError(math.ceil(wait))

    def charge(self, tokens: int) -> None:
        with self._lock:
            self._empty_at = max(self._empty_at, monotonic() - _HOUR) + _HOUR * tokens / self._per_hour
