import pytest

from tests.reports.chats import secret, team


@pytest.fixture(scope="session")
def ingested(new_store):
    store = new_store()
    store.ingest(team(), readers="ben")
    store.ingest(secret(), readers="ana")
    return store


@pytest.fixture
def shared(ingested, driver):
    """Both chats with no report yet, for the tests that change no turn and no grant."""
    query = "MATCH (node:Report|Partition {space: $space}) DETACH DELETE node"
    driver.execute_query(query, space=ingested.space)
    return ingested


@pytest.fixture
def view(shared):
    return shared.view("ben")
