"""Whatever the program that calls us is like, and whatever becomes of its files."""

import os
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import psutil
import pytest

from kgstore.errors import IngestInterrupt, SetupError
from kgstore.inference.models import Models
from kgstore.ingest import derive
from kgstore.ingest.worker import Worker
from tests.chats import chat
from tests.faults.commands import write

SCRIPT = """
import asyncio, sys
from kgstore import Store
from kgstore.ingest import derivers, pipeline

pipeline.BATCH, derivers._WORKERS_PAY_OFF = 5, 0
print("once")

async def notebook(store):
    return store.ingest(sys.argv[2]).turns

with Store.open(sys.argv[1]) as store:
    print(asyncio.run(asyncio.to_thread(lambda: asyncio.run(notebook(store)))))
"""
LIMITED = """
import resource
from kgstore.cli import main

resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))
main()
"""
posix = pytest.mark.skipif(os.name != "posix", reason="uses POSIX signals and limits")


def test_a_script_with_no_main_guard_ingests_from_a_thread_with_an_event_loop(store, tmp_path):
    script = tmp_path / "script.py"
    script.write_text(SCRIPT, encoding="utf-8")
    words = [sys.executable, script, store.space, write(tmp_path / "turns.jsonl", range(40))]
    done = subprocess.run(words, capture_output=True, text=True, check=False)
    assert (done.returncode, done.stdout, done.stderr) == (0, "once\n40\n", "")


def test_a_dead_worker_gives_our_own_error(tmp_path):
    others = set(psutil.Process().children())
    with closing(Worker(tmp_path, ("model", "digest"))) as worker:
        [process] = set(psutil.Process().children()) - others
        process.kill()
        with pytest.raises(SetupError, match="A worker process died"):
            worker([])


@posix
def test_ctrl_c_does_not_wait_for_the_batch_in_hand(store, monkeypatch):
    shutdown, derived, leaving = ThreadPoolExecutor.shutdown, [], threading.Event()
    extract = Models.extract

    def interrupting(models, turns):
        derived.extend(turns)
        signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
        leaving.wait(60)
        return extract(models, turns)

    monkeypatch.setattr(Models, "extract", interrupting)
    monkeypatch.setattr(
        ThreadPoolExecutor, "shutdown", lambda *given, **how: leaving.set() or shutdown(*given, **how)
    )
    with pytest.raises(IngestInterrupt) as interrupt:
        store.ingest(chat("c", *["Ana: I like tea."] * 200))
    assert len(derived) == derive._TURNS_AT_A_TIME
    assert interrupt.value.summary.turns == store.owner_view().stats().turns == 0


@posix
@pytest.mark.parametrize(
    ("arguments", "message"),
    [(["export", "backup.jsonl"], "Cannot write backup.jsonl"), (["ingest", "-"], "stdin: cannot be copied")],
)
def test_a_full_disk_gets_one_line_and_leaves_no_file(store, tmp_path, arguments, message):
    store.ingest(chat("c", *["Ana: I like tea."] * 20))
    done = subprocess.run(
        [sys.executable, "-B", "-c", LIMITED, *arguments, "--space", store.space],
        input="Ana: I like rum.\n" * 100,
        cwd=tmp_path,
        env=os.environ | {"TMPDIR": str(tmp_path)},
        capture_output=True,
        text=True,
        check=False,
    )
    assert (done.returncode, done.stderr.count("\n"), done.stderr[: len(message)]) == (1, 1, message)
    assert list(tmp_path.iterdir()) == []
