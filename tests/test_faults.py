"""Kills, Ctrl-C and rival writers: running the command again gives the graph of an undisturbed run."""

import json
import os
import signal
import subprocess
import sys
import time
from datetime import timedelta

import neo4j
import psutil
import pytest

from kgstore import Settings, Store
from kgstore.local import LocalServer
from tests.chats import START, graph_of

pytestmark = [pytest.mark.slow, pytest.mark.skipif(os.name != "posix", reason="sends POSIX signals")]

TURNS = 1_200


def write(path, numbers):
    lines = (
        {
            "conversation": f"channel {number % 2}",
            "id": str(number),
            "speaker": ["Ana", "Ben", "Cy"][number % 3],
            "at": (START + timedelta(minutes=number)).isoformat(),
            "text": f"I fixed printer {number % 50}.",
        }
        for number in numbers
    )
    path.write_text("\n".join(map(json.dumps, lines)), encoding="utf-8")
    return path


@pytest.fixture(scope="module")
def export(tmp_path_factory):
    return write(tmp_path_factory.mktemp("faults") / "export.jsonl", range(TURNS))


@pytest.fixture(scope="module")
def undisturbed(new_store, driver, export):
    """The graph after an ingest, and after Ben is then forgotten."""
    store = new_store()
    store.ingest(export)
    ingested = graph_of(driver, store)
    store.forget(speaker="Ben")
    return ingested, graph_of(driver, store)


def start(store, *arguments, **environment):
    words = [sys.executable, "-m", "kgstore", *map(str, arguments), "--space", store.space]
    return psutil.Popen(
        words, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, env=os.environ | environment
    )


def wait_for_change(store, command):
    """Returns once the command has committed something, and is still at work."""
    before = store.owner_view()._reads(None).revisions
    while store.owner_view()._reads(None).revisions == before:
        assert command.poll() is None, command.communicate()
        time.sleep(0.02)


def test_ingest_and_forget_survive_kills(store, driver, export, undisturbed):
    for arguments, expected in zip(
        [("ingest", export), ("forget", "--speaker", "Ben", "--yes")], undisturbed, strict=True
    ):
        for delay in (0, 0.15):
            command = start(store, *arguments)
            wait_for_change(store, command)
            time.sleep(delay)
            workers = command.children()
            command.kill()
            command.communicate()
            psutil.wait_procs(workers, timeout=30)
            assert not [
                each for each in workers if each.is_running() and each.status() != psutil.STATUS_ZOMBIE
            ]
        assert start(store, *arguments).wait() == 0
        assert graph_of(driver, store) == expected


def test_ctrl_c_says_what_was_stored_and_leaves_no_worker(store, export):
    command = start(store, "ingest", export)
    wait_for_change(store, command)
    workers = command.children()
    command.send_signal(signal.SIGINT)
    _, messages = command.communicate()
    stored = store.owner_view().stats().turns
    assert (command.returncode, messages) == (
        130,
        f"Stopped with {stored:,} turns stored. Run it again for the rest.\n",
    )
    assert not any(worker.is_running() for worker in workers)


def test_ingest_survives_the_death_of_the_server(export, undisturbed, tmp_path):
    settings = Settings(home=tmp_path)
    server = LocalServer(settings)
    try:
        with Store.open("s", settings=settings) as store:
            command = start(store, "ingest", export, KGSTORE_HOME=str(tmp_path))
            wait_for_change(store, command)
            psutil.Process(server.start().pid).kill()
        _, messages = command.communicate()
        assert (command.returncode, messages.count("\n"), messages[:12]) == (1, 1, "Cannot reach")
        assert start(store, "ingest", export, KGSTORE_HOME=str(tmp_path)).wait() == 0
        endpoint = server.start()
        with neo4j.GraphDatabase.driver(endpoint.uri, auth=(endpoint.username, endpoint.password)) as driver:
            assert graph_of(driver, store) == undisturbed[0]
    finally:
        server.stop()


def test_four_processes_ingest_overlapping_parts_while_others_ask_revoke_and_forget(
    store, driver, undisturbed, tmp_path
):
    parts = [write(tmp_path / f"{first}.jsonl", range(first, first + 450)) for first in range(0, 751, 250)]
    commands = [start(store, "ingest", part) for part in parts]
    visits = 0
    while any(command.poll() is None for command in commands):
        visits += 1
        store.add(f"visit {visits}", speaker="Ana", text="I fixed printer 7.", readers="dee")
        assert {each.conversation for each in store.view("dee").ask("What did Ana fix?").evidence} == {
            f"visit {visits}"
        }
        store.revoke("dee", f"visit {visits}")
        assert store.view("dee").ask("What did Ana fix?").evidence == ()
        store.forget(conversation=f"visit {visits}")
        time.sleep(1)
    assert [(command.returncode, command.communicate()[1]) for command in commands] == [(0, "")] * 4
    assert {
        key: each for key, each in graph_of(driver, store).items() if key[0] != "Forgotten"
    } == undisturbed[0]
