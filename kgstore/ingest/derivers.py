"""Where turns are derived: on this machine's cores."""

import logging
import os
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from queue import SimpleQueue

from kgstore.graph.write.batch import EmbeddingModel
from kgstore.graph.write.records import Derived
from kgstore.inference.models import Models
from kgstore.ingest import derive
from kgstore.ingest.derive import Job
from kgstore.ingest.worker import Worker
from kgstore.timing import timed

_WORKERS_PAY_OFF = 1_000
"""Turns to derive, after which more processes are worth their start-up."""
_MAX_CORES = 8
_UNBROKEN = 50
"""Turns that this process parses before it looks whether it is to stop. A worker is simply killed."""

_log = logging.getLogger(__name__)


class Cores:
    """This process, and a worker for each further core once there is enough to do."""

    def __init__(self, models: Models, model: EmbeddingModel | None, go_on: Callable[[], None]) -> None:
        self._models, self._model, self._go_on = models, model, go_on
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
        self._cores = min(cores or 1, _MAX_CORES)
        self.batches = 2 + self._cores // 2
        self._workers: list[Worker] = []
        self._idle: SimpleQueue[Callable[[Job], list[Derived]]] = SimpleQueue()
        self._idle.put(self._derive_here)
        self._threads = ThreadPoolExecutor(self._cores)

    def expect(self, turns: int) -> None:
        while self._model and turns > _WORKERS_PAY_OFF and len(self._workers) < self._cores - 1:
            self._workers.append(Worker(self._models.cache, self._model))
            self._idle.put(self._workers[-1])

    def submit(self, job: Job) -> Future[list[Derived]]:
        self._models.extractor()  # Loaded on the caller's thread, the only one that Ctrl-C can interrupt.
        return self._threads.submit(self._derive, job)

    def close(self) -> None:
        for worker in self._workers:
            worker.close()
        self._threads.shutdown(wait=False, cancel_futures=True)

    def _derive(self, job: Job) -> list[Derived]:
        deriver = self._idle.get()
        try:
            self._go_on()
            with timed(_log, f"derive {len(job)} turns"):
                return deriver(job)
        finally:
            self._idle.put(deriver)

    def _derive_here(self, job: Job) -> list[Derived]:
        assert self._model, "turns are derived with an embedding model"
        results = []
        for start in range(0, len(job), _UNBROKEN):
            results += derive.derive(self._models, self._model, job[start : start + _UNBROKEN], self._go_on)
        return results
