"""A process that derives turns, so that parsing is not held to one core by the interpreter's lock.

It is a plain child on two pipes, and ends when its input does. `multiprocessing` would run the caller's
script again. Both it and loky leave workers behind when the parent is killed, and loky's resource tracker
then warns of leaked semaphores on the user's terminal.
"""

import gc
import os
import pickle
import subprocess
import sys
from contextlib import suppress
from importlib import import_module
from pathlib import Path

from kgstore.errors import KgstoreError, SetupError
from kgstore.graph.rows import EmbeddingModel
from kgstore.graph.write.records import Derived
from kgstore.inference.models import Models
from kgstore.ingest.derive import Job, derive


class Worker:
    def __init__(self, cache: Path, embedding_model: EmbeddingModel) -> None:
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", "kgstore.ingest.worker", cache, *embedding_model],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path), "OPENBLAS_NUM_THREADS": "1"},
            start_new_session=True,  # Ctrl-C is the parent's to handle.
        )

    def __call__(self, job: Job) -> list[Derived]:
        jobs, results = self._process.stdin, self._process.stdout
        assert jobs
        assert results
        try:
            pickle.dump(job, jobs)
            jobs.flush()
            result: list[Derived] | Exception = pickle.load(results)
        except (OSError, EOFError, ValueError, pickle.UnpicklingError) as error:
            raise SetupError(
                "A worker process died, perhaps for lack of memory. Run the command again for the rest."
            ) from error
        if isinstance(result, Exception):
            raise result
        return result

    def close(self) -> None:
        self._process.kill()
        with suppress(OSError), self._process:
            pass


def serve(cache: str, model_name: str, digest: str) -> None:
    results, sys.stdout = sys.stdout.buffer, sys.stderr
    gc.set_threshold(100_000)  # The default threshold keeps the collector searching the models.
    import_module("spacy")  # The parent is importing it too, and has no job to send yet.
    models, embedding_model = Models(Path(cache)), EmbeddingModel(model_name, digest)
    while sys.stdin.buffer.peek(1):  # type: ignore[union-attr]
        job = pickle.load(sys.stdin.buffer)
        try:
            pickle.dump(derive(models, embedding_model, job), results)
        except KgstoreError as error:
            pickle.dump(error, results)
        results.flush()


if __name__ == "__main__":
    serve(*sys.argv[1:])
