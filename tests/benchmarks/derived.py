"""Ingest that derives a text once, on every core, and keeps the result in a file for all benchmarks."""

import math
import os
import sys
import threading
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import partial
from multiprocessing import get_context
from unittest import mock

from kgstore.inference.models import Models
from kgstore.ingest.derive import derive, version
from tests.benchmarks.remembered import memo
from tests.benchmarks.repeats import original, reworded

FILE = "derived.sqlite"
_CORES = os.cpu_count()


@contextmanager
def reusing(home):
    """Yields `ingest(store, *conversations, **options)`.

    Results are kept by their inputs and the derivation's version. If that changes and its version does not,
    delete the file.
    """
    home.mkdir(parents=True, exist_ok=True)
    recall, lock, seen = memo(home / FILE), threading.Lock(), 0

    def reuse(models, embedding_model, job, *_, **__):
        nonlocal seen
        originals = [[original(each) for each in (turn, *context)] for turn, context in job]
        inputs = [tuple(map(_derived_from, each)) for each in originals]

        def compute(missing):
            turns = dict(zip(inputs, originals, strict=True))
            wanted = [(turns[each][0], turns[each][1:]) for each in missing]
            shares = [wanted[core::_CORES] for core in range(_CORES)]
            done = list(pool.map(partial(_derive, models.cache, embedding_model), shares))
            return [done[at % _CORES][at // _CORES] for at in range(len(wanted))]

        with lock:
            seen += len(job)
            found = recall(version(models.embedder(*embedding_model)), inputs, compute)
        return [reworded(turn, each) for (turn, _), each in zip(job, found, strict=True)]

    def ingest(store, *conversations, **options):
        before = seen
        summary = store.ingest(*conversations, **options)
        assert seen - before >= summary.turns, "Some turns were derived elsewhere. Update `_instead`."
        return summary

    with ProcessPoolExecutor(_CORES, get_context("spawn")) as pool, _instead(reuse):
        yield ingest


@contextmanager
def _instead(reuse):
    """Puts `reuse` wherever ingest has imported `derive`, and keeps ingest from starting its own workers."""
    with ExitStack() as stack:
        for module in [each for name, each in sys.modules.items() if name.startswith("kgstore.ingest.")]:
            if getattr(module, "derive", None) is derive:
                stack.enter_context(mock.patch.object(module, "derive", reuse))
            if hasattr(module, "_WORKERS_PAY_OFF"):
                stack.enter_context(mock.patch.object(module, "_WORKERS_PAY_OFF", math.inf))
        yield


def _derived_from(turn):
    return turn.speaker, turn.speaker_id, turn.role, turn.text, turn.assertions, turn.at and turn.at.date()


def _derive(cache, embedding_model, job):
    return derive(Models(cache), embedding_model, job)
