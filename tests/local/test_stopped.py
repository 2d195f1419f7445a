"""What needs no running server."""

import socket
import subprocess
import sys

import psutil
import pytest

from kgstore.errors import InputError, SetupError
from kgstore.local import process
from kgstore.local.jars import fetch_jar
from kgstore.local.java import installed_java
from kgstore.local.memory import MemoryLimits
from kgstore.local.ports import Ports, free_ports
from tests.local.servers import server_in


def test_status_and_stop_create_nothing(tmp_path):
    server = server_in(tmp_path / "home", cache=tmp_path / "cache")
    assert (server.status(), server.stop()) == (None, False)
    assert list(tmp_path.iterdir()) == []


def test_stop_never_signals_a_process_that_is_not_ours(tmp_path):
    with subprocess.Popen(
        [sys.executable, "-c", "import sys; sys.stdin.read()"], stdin=subprocess.PIPE
    ) as other:
        (tmp_path / "neo4j").mkdir()
        (tmp_path / "neo4j/server.pid").write_text(f"{other.pid} {psutil.Process(other.pid).create_time()}")
        assert (server_in(tmp_path).status(), server_in(tmp_path).stop()) == (None, False)
    assert other.returncode == 0


def test_an_unknown_version_names_the_known_ones(tmp_path):
    with pytest.raises(InputError, match=r"KGSTORE_NEO4J_VERSION to 5\.26\.30 or 2026\.08\.1"):
        server_in(tmp_path, neo4j_version="4.4").start()


def test_a_home_that_is_a_file_is_one_line(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(SetupError, match=r"^Cannot use the local Neo4j in .*set KGSTORE_HOME[^\n]*$"):
        server_in(tmp_path / "file").start()


def test_a_failed_start_gives_the_cause_and_the_log(tmp_path, monkeypatch):
    monkeypatch.setattr(process, "JVM_OPTIONS", ["-Xms1k", "-Xmx1k"])
    with pytest.raises(SetupError) as failure:
        server_in(tmp_path).start()
    assert str(failure.value) == (
        "The local Neo4j did not start: Error occurred during initialization of VM: Too small maximum heap. "
        f"See {tmp_path / 'neo4j/logs/neo4j.log'}."
    )


def test_only_a_taken_port_is_replaced():
    with socket.create_server(("127.0.0.1", 0)) as other:
        preferred = Ports(bolt=other.getsockname()[1], http=free_ports(Ports(0, 0)).http)
        ports = free_ports(preferred)
    assert ports.bolt not in (0, preferred.bolt)
    assert ports.http == preferred.http


@pytest.mark.skipif(sys.platform == "win32", reason="stands a shell script in for Java")
def test_java_home_comes_before_the_path_if_its_version_suits(tmp_path, monkeypatch):
    javas = {version: tmp_path / str(version) / "bin/java" for version in (17, 25)}
    for version, java in javas.items():
        java.parent.mkdir(parents=True)
        properties = f"  java.home = {java.parent.parent}\n  java.specification.version = {version}"
        java.write_text(f"#!/bin/sh\necho '{properties}' >&2")
        java.chmod(0o700)
    monkeypatch.setenv("JAVA_HOME", str(tmp_path / "25"))
    monkeypatch.setenv("PATH", str(javas[17].parent))
    assert [installed_java(versions) for versions in ([17, 25], [17, 21], [21])] == [
        javas[25],
        javas[17],
        None,
    ]


@pytest.mark.slow
def test_a_jar_that_does_not_match_its_pin_is_refused(tmp_path):
    with pytest.raises(SetupError, match="does not match its pinned SHA-256"):
        fetch_jar("org.objenesis:objenesis:3.3", "0" * 64, tmp_path)


@pytest.mark.parametrize(
    ("machine", "heap", "page_cache"), [(1, 307, 128), (2, 614, 256), (16, 2_048, 4_505), (64, 2_048, 16_384)]
)
def test_the_server_is_sized_to_the_machine(machine, heap, page_cache):
    assert MemoryLimits.within(machine * 2**30) == (heap, page_cache)
