"""One real Neo4j for the whole run, in a temporary home. Each test gets spaces of its own."""

import io
import os
import signal
import sys
import uuid
from contextlib import redirect_stderr, redirect_stdout

import neo4j
import pytest
from hypothesis import HealthCheck
from hypothesis import settings as hypothesis_settings

from kgstore import Settings, Store
from kgstore.cli import main
from kgstore.local import LocalServer
from tests.llm.stub import Stub

hypothesis_settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
hypothesis_settings.load_profile("seeded")

# A shell's background job ignores Ctrl-C, and so would every command that a test starts from it.
signal.signal(signal.SIGINT, signal.default_int_handler)

KEPT = {"KGSTORE_CACHE", "KGSTORE_NEO4J_VERSION"}


@pytest.fixture(scope="session", autouse=True)
def home(tmp_path_factory):
    """Hides the user's own store and servers from every test and every command that one runs."""
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            if name.upper().startswith(("NEO4J_", "KGSTORE_")) and name not in KEPT:
                patch.delenv(name)
        folder = tmp_path_factory.mktemp("home")
        patch.setenv("KGSTORE_HOME", str(folder))
        server = LocalServer(Settings())
        yield folder
        server.stop()


@pytest.fixture(scope="session")
def endpoint(home):
    with Store.open(uuid.uuid4().hex) as store:
        store.add("first", speaker="Ana", text="This fetches the models, so that no test prints of it.")
        store.owner_view().ask("Why are the models fetched?")
    return LocalServer(Settings()).start()


@pytest.fixture(scope="session")
def driver(endpoint):
    auth = (endpoint.username, endpoint.password)
    with neo4j.GraphDatabase.driver(endpoint.uri, auth=auth, notifications_min_severity="OFF") as driver:
        driver.verify_connectivity()  # While a client is connected, `kgstore forget` restarts no server.
        yield driver


@pytest.fixture(scope="session")
def new_store(driver):
    """Opens a store on a space that nothing else uses."""
    return lambda **options: Store.open(uuid.uuid4().hex, driver=driver, **options)


@pytest.fixture
def store(new_store):
    return new_store()


@pytest.fixture
def other_store(new_store):
    return new_store()


@pytest.fixture
def stub():
    """An endpoint for `Settings(llm_url=stub.url)`. Set `stub.respond`, or call `stub.first`."""
    with Stub() as server:
        yield server
        server.shutdown()


@pytest.fixture(scope="session")
def llama(tmp_path_factory):
    """The URL of a real llama-server, with a tiny model and a context of 4,096. Only for slow tests."""
    from tests.llm.llama import llama_server

    with llama_server(tmp_path_factory.mktemp("llama") / "server.log") as url:
        yield url


@pytest.fixture(scope="session")
def run(driver):
    """Runs a command in this process. Returns its exit code, its output and its messages."""

    def run(*arguments, stdin=b""):
        out, err = io.StringIO(), io.StringIO()
        with pytest.MonkeyPatch.context() as patch, redirect_stdout(out), redirect_stderr(err):
            patch.setattr(sys, "argv", ["kgstore", *map(str, arguments)])
            patch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin), encoding="utf-8"))
            with pytest.raises(SystemExit) as stop:
                main()
        return stop.value.code, out.getvalue(), err.getvalue()

    return run
