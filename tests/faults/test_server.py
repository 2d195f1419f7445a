"""A server that dies, hangs or runs out of disk costs one clear line, and nothing that was stored."""

from contextlib import contextmanager

import neo4j
import psutil
import pytest

from kgstore import Settings, Store
from kgstore.errors import DatabaseError, HaltedError
from kgstore.graph import connection
from kgstore.local import LocalServer
from tests.chats import chat, graph_of
from tests.faults.commands import BATCH, SLOW, start, wait_for_commit
from tests.local.servers import kill
from tests.reports.chats import team
from tests.serve.clients import over_http, serving

pytestmark = SLOW


class Victim:
    """A space on a server that no other module uses."""

    def __init__(self, home, space):
        self.home, self.space = home, space
        self.settings = Settings(home=home)

    def process(self):
        return psutil.Process(LocalServer(self.settings).start().pid)

    @contextmanager
    def opened(self):
        """After whatever repair it takes, with a driver that does not wait for a server to come back."""
        Store.open(settings=self.settings).close()
        endpoint = LocalServer(self.settings).start()
        auth = (endpoint.username, endpoint.password)
        with neo4j.GraphDatabase.driver(endpoint.uri, auth=auth, max_transaction_retry_time=0) as driver:
            yield Store.open(self.space, driver=driver), driver


@pytest.fixture(scope="module")
def own_home(tmp_path_factory):
    home = tmp_path_factory.mktemp("victim")
    yield home
    LocalServer(Settings(home=home)).stop()


@pytest.fixture
def victim(own_home, store):
    """Its space has the name of `store`'s, which is on the server that nothing happens to."""
    return Victim(own_home, store.space)


def test_a_hang_ends_an_ingest_in_one_line_and_a_kill_then_loses_nothing(victim, export, undisturbed):
    server = victim.process()
    command = start(victim, "ingest", export, commits=2, KGSTORE_HOME=str(victim.home))
    wait_for_commit(command)
    server.suspend()
    try:
        _, messages = command.communicate(timeout=120)
    finally:
        kill(server)
    assert (command.returncode, messages.count("\n"), messages[:12]) == (1, 1, "Cannot reach")
    with victim.opened() as (store, driver):
        assert store.owner_view().stats().turns >= BATCH
        store.ingest(export)
        assert graph_of(driver, store) == undisturbed[0]


@pytest.mark.parametrize(
    ("work", "query"),
    [
        (lambda store: store.forget(speaker="Ben"), "write/blocks"),
        (lambda store: store.owner_view().build_reports(), "write/reports"),
    ],
    ids=["forget", "reports build"],
)
def test_a_kill_in_mid_write_is_made_good_by_running_again(victim, store, driver, monkeypatch, work, query):
    store.ingest(team())
    work(store)
    server, text_of, calls = victim.process(), connection.query_text, []

    def fatal(name):
        calls.append(name)
        if name == query and (query == "write/reports" or calls.count(query) == 2):
            kill(server)
        return text_of(name)

    with victim.opened() as (harmed, _), monkeypatch.context() as patch:
        harmed.ingest(team())
        patch.setattr("kgstore.ingest.pipeline.BATCH", 10)
        patch.setattr(connection, "query_text", fatal)
        with pytest.raises(DatabaseError, match="Cannot reach Neo4j"):
            work(harmed)
    with victim.opened() as (harmed, its_driver):
        work(harmed)
        assert graph_of(its_driver, harmed) == graph_of(driver, store)


@pytest.mark.skipif(not psutil.LINUX, reason="limits another process's files")
@pytest.mark.parametrize("filled_by", ["kgstore", "another program"])
def test_a_full_disk_is_named_and_loses_nothing_though_the_server_is_then_stopped(
    victim, store, driver, filled_by
):
    first, second = chat("first", "Ana: I live in Oslo."), team(250)
    store.ingest(first, second)
    server = victim.process()
    with victim.opened() as (by_driver, _), Store.open(victim.space, settings=victim.settings) as by_home:
        harmed = by_home if filled_by == "kgstore" else by_driver
        harmed.ingest(first)
        logs = victim.home.glob("neo4j/data/transactions/neo4j/neostore.*")
        size = max(logs, key=lambda log: int(log.suffix[1:])).stat().st_size
        server.rlimit(psutil.RLIMIT_FSIZE, (size + 100_000, psutil.RLIM_INFINITY))
        with pytest.raises(HaltedError, match="its disk is full"):
            harmed.ingest(second)
    if filled_by == "kgstore":
        assert LocalServer(victim.settings).status() is None
    else:
        server.rlimit(psutil.RLIMIT_FSIZE, (psutil.RLIM_INFINITY, psutil.RLIM_INFINITY))
        assert LocalServer(victim.settings).stop()
    with victim.opened() as (harmed, its_driver):
        assert harmed.owner_view().stats().turns == 1
        harmed.ingest(second)
        assert graph_of(its_driver, harmed) == graph_of(driver, store)


def test_the_http_server_outlives_a_restart(victim):
    with Store.open(victim.space, settings=victim.settings) as store, serving(store) as url:
        store.ingest(chat("a", "Ana: I like tea."), readers="ben")
        with over_http(url, store.create_token("ben")) as client:
            before = client.post("/v1/search", json={"text": "tea"}).json()
            LocalServer(victim.settings).stop()
            assert client.post("/v1/search", json={"text": "tea"}).json() == before
            assert [each["text"] for each in before["evidence"]] == ["I like tea."]
