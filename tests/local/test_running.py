"""One server, started by a command that has since ended, in an awkward home and environment."""

import os
import shutil
import signal
import stat
import sys
from contextlib import suppress
from dataclasses import replace
from http.client import HTTPConnection
from urllib.parse import urlsplit

import psutil
import pytest
from neo4j.exceptions import AuthError

from kgstore.errors import SetupError
from kgstore.settings import Settings
from tests.local.servers import query, server_in, start_command

AMBIENT = {
    "JAVA_TOOL_OPTIONS": "-XX:+NoSuchOption",
    "JDK_JAVA_OPTIONS": "-XX:+NoSuchOption",
    "NEO4J_CONF": "/nowhere",
    "NEO4J_HOME": "/nowhere",
    "LC_ALL": "C",
}
posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX modes and sessions")


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    home = tmp_path_factory.mktemp("local") / "Zoë's 日本 $home"
    try:
        command = start_command(home, **AMBIENT)
        command.communicate()  # Would never return if the server held the pipe.
        assert command.returncode == 0
        if sys.platform != "win32":
            with suppress(ProcessLookupError):
                os.killpg(command.pid, signal.SIGINT)  # Ctrl-C in that command's terminal.
        yield home
    finally:
        server_in(home).stop()


@pytest.fixture
def endpoint(home):
    return server_in(home).status()


def setting(endpoint, name):
    return query(endpoint, f"SHOW SETTINGS '{name}' YIELD value")[0]


def test_the_server_outlives_its_command_and_answers(endpoint):
    assert endpoint.version == Settings().neo4j_version
    assert query(endpoint, "RETURN 6 * 7") == [42]


def test_starting_again_finds_the_same_server_without_slow_imports(home, endpoint):
    assert start_command(home).communicate()[0].split() == [str(endpoint.pid)]
    assert server_in(home).start() == endpoint


def test_only_bolt_and_http_listen_and_only_on_loopback(endpoint):
    sockets = psutil.Process(endpoint.pid).net_connections("inet")
    assert {tuple(socket.laddr) for socket in sockets if not socket.raddr} == {
        ("127.0.0.1", urlsplit(endpoint.uri).port),
        ("127.0.0.1", urlsplit(endpoint.browser).port),
    }


def test_neo4js_default_password_is_refused(endpoint):
    with pytest.raises(AuthError):
        query(replace(endpoint, password="neo4j"), "RETURN 1")


def test_the_password_is_in_its_file_and_nowhere_else(home, endpoint):
    process = psutil.Process(endpoint.pid)
    assert endpoint.password not in repr([endpoint, process.cmdline(), process.environ()])
    files = [path for path in home.rglob("*") if path.is_file() and "lock" not in path.name]
    assert [path.name for path in files if endpoint.password.encode() in path.read_bytes()] == ["password"]


@posix_only
def test_the_home_is_private(home):
    paths = [home, home / "neo4j", home / "neo4j/password"]
    assert [stat.S_IMODE(path.stat().st_mode) for path in paths] == [0o700, 0o700, 0o600]


@posix_only
def test_the_server_has_no_terminal_to_lose(endpoint):
    assert os.getsid(endpoint.pid) == endpoint.pid


def test_a_new_home_is_small(home):
    assert sum(path.stat().st_size for path in home.rglob("*")) < 10_000_000


def test_nothing_is_reported(endpoint):
    names = ["dbms.usage_report.enabled", "client.allow_telemetry", "server.bolt.telemetry.enabled"]
    assert [setting(endpoint, name) for name in names] == ["false"] * 3


def test_browser_is_served_and_may_connect_only_to_this_server(endpoint):
    address, port = urlsplit(endpoint.browser), urlsplit(endpoint.uri).port
    assert address.query == f"connectURL=bolt://neo4j@127.0.0.1:{port}"
    connection = HTTPConnection(address.netloc)
    connection.request("GET", address.path)
    response = connection.getresponse()
    assert b"<title>Neo4j Browser</title>" in response.read()
    connection.close()
    policy = response.headers["Content-Security-Policy"].split("; ")
    assert "default-src 'self'" in policy
    assert f"connect-src 'self' ws://127.0.0.1:{port} ws://localhost:{port} http://127.0.0.1:{port}" in policy


@pytest.mark.parametrize("damage", [None, b"", b"\xff\x00 junk", b"-1 0", b"99999999999999999999 0"])
def test_a_lost_or_corrupt_state_file_does_not_lose_the_server(home, endpoint, damage):
    state = home / "neo4j/server.pid"
    before = state.read_text()
    state.unlink()
    if damage is not None:
        state.write_bytes(damage)
    assert server_in(home).status() == endpoint
    assert server_in(home).start() == endpoint
    assert state.read_text() == before


def test_a_wrong_password_is_named_and_the_server_left_running(home, endpoint):
    (home / "neo4j/server.pid").unlink()
    file = home / "neo4j/password"
    file.write_text("mistaken")
    try:
        with pytest.raises(SetupError, match=r"refuses the password in .*password\. Write the right one"):
            server_in(home).start()
    finally:
        file.write_text(endpoint.password)
    assert server_in(home).start() == endpoint


def test_a_copy_of_the_home_does_not_claim_its_server(home, endpoint, tmp_path):
    shutil.copytree(home, tmp_path / "copy", ignore=shutil.ignore_patterns("data"))
    assert server_in(tmp_path / "copy").status() is None
    assert server_in(tmp_path / "copy").stop() is False
    assert server_in(home).status() == endpoint


def test_a_running_server_is_not_upgraded_behind_its_users(home, endpoint):
    if endpoint.version != "5.26.30":
        pytest.skip("there is no newer release")
    with pytest.raises(SetupError, match=r"running as 5\.26\.30, not 2026\.08\.1.*kgstore db stop"):
        server_in(home, neo4j_version="2026.08.1").start()
    assert server_in(home).status() == endpoint
