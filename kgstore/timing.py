"""Logs how long a step takes. A step's name must never hold users' text."""

import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def timed(log: logging.Logger, what: str) -> Iterator[None]:
    start = time.perf_counter()
    try:
        yield
    finally:
        log.debug("%s: %.1f ms", what, 1000 * (time.perf_counter() - start))
