"""Measures time and memory, and prints figures."""

import threading
import time
from contextlib import contextmanager, suppress
from itertools import cycle, islice
from statistics import median

import numpy as np
import psutil

from tests.benchmarks.speed.text import WARM_UP

_WARM_UP_SECONDS = 5


def seconds(call, *given, **more):
    start = time.perf_counter()
    call(*given, **more)
    return time.perf_counter() - start


def warm_up(call, times=100):
    """Asks so many questions, or fewer if they are slow. Returns the seconds that the first one took."""
    first = seconds(call, WARM_UP[-1])
    end = time.monotonic() + _WARM_UP_SECONDS
    for question in islice(cycle(WARM_UP), times):
        if time.monotonic() < end:
            call(question)
    return first


@contextmanager
def watched(pid):
    """Yields a list of the bytes that a process and its children hold, which grows ten times a second."""
    samples, over = [0], threading.Event()

    def watch():
        while not over.wait(0.1):
            with suppress(psutil.Error):
                process = psutil.Process(pid)
                samples.append(sum(each.memory_info().rss for each in [process, *process.children(True)]))

    threading.Thread(target=watch).start()
    try:
        yield samples
    finally:
        over.set()


def show(title, figure):
    print(f"  {title:46}{figure}", flush=True)


def show_times(title, times):
    """Returns their median and p95."""
    middle, high = median(times), np.percentile(times, 95)
    show(title, f"{1000 * middle:.1f} ms, p95 {1000 * high:.1f} ms, of {len(times)}")
    return middle, high
