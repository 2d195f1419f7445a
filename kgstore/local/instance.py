"""Starts, finds and stops the server of one home. Whoever starts or stops it holds the home's lock."""

from contextlib import suppress
from pathlib import Path
from urllib.parse import urlencode

from kgstore.local import process
from kgstore.local.endpoint import LocalEndpoint
from kgstore.local.home import USERNAME, Home
from kgstore.local.jars import fetch_jars
from kgstore.local.java import find_java
from kgstore.local.memory import MemoryLimits
from kgstore.local.ports import ANY_PORTS, LOOPBACK, Ports, free_ports
from kgstore.local.process import ServerProcess
from kgstore.local.readiness import PortTakenError, StartError, has_halted, wait_until_ready
from kgstore.local.releases import Release
from kgstore.progress import Progress
from kgstore.settings import Settings


class Instance:
    def __init__(self, root: Path, settings: Settings, progress: Progress) -> None:
        self.home = Home(root)
        self._settings, self._progress = settings, progress

    def staging(self) -> "Instance":
        return Instance(self.home.staging, self._settings, self._progress)

    def ready(self) -> ServerProcess | None:
        """The server that `mark_ready` recorded, if it still runs."""
        return process.recorded(self.home) if self.home.password() else None

    def running(self) -> ServerProcess | None:
        """The server, ready or not."""
        return process.recorded(self.home) or process.search(self.home)

    def adopt(self) -> ServerProcess | None:
        """Takes over a server whose state file was lost, or whose starter was killed before writing it."""
        server = process.search(self.home)
        if server and self.home.password():
            # A dying or broken server is replaced, and that new start reports any lasting fault.
            with suppress(StartError), self._progress("Waiting for Neo4j", None):
                return self._await(server)
        return None

    def launch(self, release: Release, preferred: Ports) -> ServerProcess:
        """Starts a server and waits until it answers. Other commands find it after `mark_ready`."""
        self.stop()
        jars = fetch_jars(release.version, self._settings.cache, self._progress)
        java = find_java(release.java_versions, self._settings.cache, self._progress)
        memory = MemoryLimits.within(process.machine_memory(java))

        def launch_on(preferred: Ports) -> ServerProcess:
            ports = free_ports(preferred)
            self.home.prepare(release.version, ports, memory)
            return self._await(process.launch(self.home, release, java, jars, ports, memory))

        with self._progress("Starting Neo4j", None):
            try:
                return launch_on(preferred)
            except PortTakenError:
                return launch_on(ANY_PORTS)

    def mark_ready(self, server: ServerProcess) -> None:
        process.record(self.home, server)

    def unmark_ready(self) -> None:
        """Makes other commands wait for the lock, where they would have used the server at once."""
        self.home.state_file.unlink(missing_ok=True)

    def stop(self, *, at_once: bool = False) -> bool:
        server = self.running()
        self.unmark_ready()
        if server:
            with self._progress("Stopping Neo4j", None):
                # If a halted server were shut down cleanly once its disk has room again, it would write the
                # rest of the failed transaction, garbled, and could never recover its log.
                server.end(at_once=at_once or self.has_halted(server))
        return server is not None

    def has_halted(self, server: ServerProcess) -> bool:
        return server.is_listening() and has_halted(self.endpoint(server))

    def endpoint(self, server: ServerProcess) -> LocalEndpoint:
        connection = urlencode(
            {"connectURL": f"bolt://{USERNAME}@{LOOPBACK}:{server.ports.bolt}"}, safe=":/@"
        )
        return LocalEndpoint(
            uri=f"bolt://{LOOPBACK}:{server.ports.bolt}",
            username=USERNAME,
            password=self.home.password() or "",
            browser=f"http://{LOOPBACK}:{server.ports.http}/browser/?{connection}",
            pid=server.process.pid,
            version=server.version,
            is_alive=server.is_alive,
        )

    def _await(self, server: ServerProcess) -> ServerProcess:
        try:
            wait_until_ready(self.home, server, self.endpoint(server))
        except StartError:
            server.end(at_once=self.has_halted(server))
            raise
        self.home.mark_finished()
        return server
