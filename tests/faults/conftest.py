import pytest

from tests.chats import graph_of
from tests.faults.commands import TURNS, write


@pytest.fixture(scope="session")
def export(tmp_path_factory):
    return write(tmp_path_factory.mktemp("faults") / "export.jsonl", range(TURNS))


@pytest.fixture(scope="session")
def undisturbed(new_store, driver, export):
    """The graph after an ingest, and after Ben is then forgotten."""
    store = new_store()
    store.ingest(export)
    ingested = graph_of(driver, store)
    store.forget(speaker="Ben")
    return ingested, graph_of(driver, store)
