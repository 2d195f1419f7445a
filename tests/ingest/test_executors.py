"""Turns that are derived elsewhere give the same graph, or a clear error."""

import json
import multiprocessing
import os
import sys
import threading
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import psutil
import pytest

from kgstore.errors import SetupError
from kgstore.graph.rows import EmbeddingModel
from kgstore.inference.models import DEFAULT_MODEL
from kgstore.ingest.derive import derive, rules
from kgstore.ingest.derivers import derive_alike
from tests.chats import chat, graph_of
from tests.faults.commands import write

LONG = chat("c", *(f"Ana: I visited Rome and bought {number} hats." for number in range(12)))


def test_an_executor_gets_many_batches_at_once_and_gives_the_same_graph(
    store, other_store, driver, monkeypatch
):
    store.ingest(LONG)
    everybody = threading.Barrier(12)

    def together(*arguments):
        everybody.wait(60)
        return derive(*arguments)

    monkeypatch.setattr("kgstore.ingest.pipeline.BATCH", 1)
    monkeypatch.setattr("kgstore.ingest.derive.derive", together)
    with ThreadPoolExecutor(12) as executor:
        assert other_store.ingest(LONG, executor=executor).turns == 12
        assert executor.submit(len, "open").result() == 4
    assert graph_of(driver, store) == graph_of(driver, other_store)


@pytest.mark.skipif(sys.platform != "linux", reason="Elsewhere a process pool does not fork.")
def test_a_process_that_is_forked_after_the_model_has_run_gives_the_same_graph(store, other_store, driver):
    store.ingest(LONG)
    with ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as executor:
        assert other_store.ingest(LONG, executor=executor).turns == 12
    assert graph_of(driver, store) == graph_of(driver, other_store)


def test_an_executor_that_fails_is_named_and_loses_nothing(store, monkeypatch):
    with ThreadPoolExecutor(1) as executor, monkeypatch.context() as patch:
        patch.setattr("kgstore.ingest.derive.derive", lambda *_: 1 / 0)
        with pytest.raises(SetupError, match=r"The executor failed \(ZeroDivisionError"):
            store.ingest(LONG, executor=executor)
    with pytest.raises(SetupError, match="after shutdown"):
        store.ingest(LONG, executor=executor)
    assert store.ingest(LONG).turns == 12


def test_a_worker_with_other_rules_or_weights_refuses(endpoint):
    model = EmbeddingModel(DEFAULT_MODEL, "0" * 24)
    with pytest.raises(SetupError, match="other rules"):
        derive_alike("0 0", model, None, [])
    with pytest.raises(SetupError, match="other weights"):
        derive_alike(rules(), model, None, [])


@pytest.mark.parametrize(("address", "message"), [(" ", "--dask"), ("nonsense://x", "Cannot reach a Dask")])
def test_a_bad_address_gets_one_line(run, address, message):
    code, _, messages = run("ingest", "-", "--dask", address)
    assert (code, message in messages) == (1, True)


@pytest.mark.slow
def test_a_dask_cluster_gives_the_same_graph_though_a_worker_is_killed(
    store, other_store, driver, run, tmp_path, monkeypatch
):
    from distributed import Client, LocalCluster
    from distributed.diagnostics.plugin import SchedulerPlugin

    export = write(tmp_path / "export.jsonl", range(120))
    store.ingest(export)
    monkeypatch.setattr("kgstore.ingest.pipeline.BATCH", 10)
    # A job that was derived in this process would fail.
    monkeypatch.delattr("kgstore.inference.models.Models.extractor")
    quiet = {
        "dashboard_address": None,
        "scheduler_kwargs": {"dashboard": False, "dashboard_address": "127.0.0.1:0"},
    }
    with (
        LocalCluster(
            n_workers=2, threads_per_worker=1, host="127.0.0.1", local_directory=tmp_path, **quiet
        ) as cluster,
        Client(cluster) as client,
    ):
        workers, killed = client.run(os.getpid), []

        class Killer(SchedulerPlugin):
            def transition(self, key, start, finish, *_, worker=None, **__):
                if finish == "memory" and not killed:
                    killed.append(len(cluster.scheduler.workers[worker].processing))
                    psutil.Process(workers[worker]).kill()

        cluster.scheduler.add_plugin(Killer())
        code, output, _ = run(
            "ingest", export, "--dask", cluster.scheduler_address, "--space", other_store.space, "--json"
        )
    assert (code, json.loads(output)["turns"]) == (0, 120)
    assert killed[0] > 0, "it should have had jobs in hand"
    assert graph_of(driver, store) == graph_of(driver, other_store)
