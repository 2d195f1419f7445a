"""The local Neo4j of one home."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from urllib.parse import urlencode

from filelock import Timeout

from kgstore.errors import SetupError
from kgstore.local import process
from kgstore.local.endpoint import Endpoint
from kgstore.local.home import USERNAME, Home
from kgstore.local.jars import fetch_jars
from kgstore.local.java import find_java
from kgstore.local.ports import ANY_PORTS, LOOPBACK, USUAL_PORTS, Ports, free_ports
from kgstore.local.process import ServerProcess
from kgstore.local.readiness import PortTakenError, StartError, has_halted, wait_until_ready
from kgstore.local.releases import Release, find_release, is_newer
from kgstore.progress import Progress, silent
from kgstore.settings import Settings


class LocalServer:
    """Holds no state of its own, so any number of threads and processes may share a home."""

    def __init__(self, settings: Settings, progress: Progress = silent) -> None:
        self._settings = settings
        self._progress = progress
        self._home = Home(settings.home)

    def start(self) -> Endpoint:
        """The running server, after whatever fetching, starting or repair that takes."""
        release = find_release(self._settings.neo4j_version)
        with self._file_errors():
            self._refuse_downgrade(release)
            endpoint = self._ready()
            if endpoint is None:
                with self._locked():
                    endpoint = self._ready() or self._adopt() or self._start_afresh(release)
        if endpoint.version != release.version:
            raise SetupError(
                f"The local Neo4j is running as {endpoint.version}, not {release.version}. Set "
                f"KGSTORE_NEO4J_VERSION={endpoint.version}, or run `kgstore db stop` to change version."
            )
        return endpoint

    def status(self) -> Endpoint | None:
        """The server, if it is up. Changes nothing."""
        with self._file_errors():
            if endpoint := self._ready():
                return endpoint
            server = process.search(self._home)
            if server and server.is_listening() and self._home.password() and not self._home.is_unfinished():
                return self._endpoint(server)
            return None

    def stop(self) -> bool:
        """Stops the server and waits until it is gone. Returns whether one was running."""
        with self._file_errors():
            if not self._home.folder.exists():  # Its server may have outlived a deleted home.
                return self._stop()
            with self._locked():
                return self._stop()

    def kill_if_halted(self) -> None:
        """Ends the server if it has given up, so that a shutdown cannot: see `_end`."""
        with self._file_errors(), self._locked():
            server = process.recorded(self._home)
            if server and self._has_halted(server):
                server.end(at_once=True)

    def _end(self, server: ServerProcess) -> None:
        # Stopped in order once its disk has room again, a halted server would write out the rest of the
        # transaction that failed, garbled, and could never recover its log.
        server.end(at_once=self._has_halted(server))

    def _has_halted(self, server: ServerProcess) -> bool:
        return server.is_listening() and has_halted(self._endpoint(server))

    def _stop(self) -> bool:
        server = process.recorded(self._home) or process.search(self._home)
        self._home.state_file.unlink(missing_ok=True)
        if server:
            with self._progress("Stopping Neo4j", None):
                self._end(server)
        return server is not None

    def _ready(self) -> Endpoint | None:
        server = process.recorded(self._home)
        return self._endpoint(server) if server and self._home.password() else None

    def _adopt(self) -> Endpoint | None:
        """Takes over a server whose state file was lost, or whose starter did not live to write it."""
        server = process.search(self._home)
        if server and self._home.password():
            # One that is dying or broken is replaced, and a lasting fault is reported by that start.
            with suppress(StartError), self._progress("Waiting for Neo4j", None):
                return self._await(server)
        return None

    def _start_afresh(self, release: Release) -> Endpoint:
        self._refuse_downgrade(release)  # Again, now that the home is locked.
        self._stop()
        jars = fetch_jars(release.version, self._settings.cache, self._progress)
        java = find_java(release.java_versions, self._settings.cache, self._progress)

        def start_on(preferred: Ports) -> Endpoint:
            ports = free_ports(preferred)
            self._home.prepare(release.version, ports)
            return self._await(process.launch(self._home, release, java, jars, ports))

        with self._progress("Starting Neo4j", None):
            try:
                return start_on(USUAL_PORTS)
            except PortTakenError:
                return start_on(ANY_PORTS)

    def _await(self, server: ServerProcess) -> Endpoint:
        endpoint = self._endpoint(server)
        try:
            wait_until_ready(self._home, server, endpoint)
        except StartError:
            self._end(server)
            raise
        self._home.finish()
        process.record(self._home, server)
        return endpoint

    def _endpoint(self, server: ServerProcess) -> Endpoint:
        connection = urlencode(
            {"connectURL": f"bolt://{USERNAME}@{LOOPBACK}:{server.ports.bolt}"}, safe=":/@"
        )
        return Endpoint(
            uri=f"bolt://{LOOPBACK}:{server.ports.bolt}",
            username=USERNAME,
            password=self._home.password() or "",
            browser=f"http://{LOOPBACK}:{server.ports.http}/browser/?{connection}",
            pid=server.process.pid,
            version=server.version,
        )

    def _refuse_downgrade(self, release: Release) -> None:
        version = self._home.version()
        if version and is_newer(version, release.version):
            raise SetupError(
                f"{self._settings.home} was last opened by Neo4j {version}, which {release.version} cannot "
                f"follow. Set KGSTORE_NEO4J_VERSION={version}, or set KGSTORE_HOME to another folder."
            )

    @contextmanager
    def _locked(self) -> Iterator[None]:
        lock = self._home.lock()
        try:
            held = lock.acquire(blocking=False)
        except Timeout:
            with self._progress("Waiting for another kgstore command", None):
                held = lock.acquire()
        with held:
            yield

    @contextmanager
    def _file_errors(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise SetupError(
                f"Cannot use the local Neo4j in {self._settings.home}: {error}. "
                "Check the disk and the permissions, or set KGSTORE_HOME to another folder."
            ) from error
