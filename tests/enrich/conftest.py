import pytest

from kgstore import Settings, Store
from tests.enrich.reader import faithful


@pytest.fixture
def enriching(new_store, stub, monkeypatch):
    """Opens stores on the stub. A window reads three passages, and has one more as context."""
    monkeypatch.setattr("kgstore.ingest.enrichment.windows.MAX_LINES", 3)
    monkeypatch.setattr("kgstore.ingest.enrichment.windows._CONTEXT_LINES", 1)
    stub.respond = faithful
    return lambda **more: new_store(settings=Settings(**{"llm_url": stub.url, "llm_concurrency": 1} | more))


@pytest.fixture
def store(enriching):
    return enriching()


@pytest.fixture
def offline(store, driver):
    """The same space, with no endpoint."""
    return Store.open(store.space, driver=driver)
