"""The two kinds of `Server`: the local Neo4j that kgstore manages, and any other."""

from ipaddress import ip_address
from urllib.parse import urlsplit

from neo4j import Driver

from kgstore.errors import PasswordError
from kgstore.graph.connection import Link, connect
from kgstore.local import LocalEndpoint, LocalServer
from kgstore.progress import Progress
from kgstore.settings import Settings


class ManagedServer:
    """The local Neo4j, which is started and repaired as needed."""

    if_unreachable = "Run the command again, and if that fails too, run `kgstore db stop` first."
    if_halted = "Make room, and run the command again."

    def __init__(self, settings: Settings, progress: Progress) -> None:
        self._settings, self._server = settings, LocalServer(settings, progress)
        self._endpoint: LocalEndpoint | None = None

    def link(self) -> Link:
        endpoint = self._server.start()
        try:
            link = connect(self, endpoint.uri, endpoint.username, endpoint.password, "neo4j")
        except PasswordError as error:
            raise PasswordError(
                f"The local Neo4j refused the password in {self._settings.home / 'neo4j' / 'password'}. "
                "Write the right one there, or delete that file to have a new one made."
            ) from error
        self._endpoint = endpoint
        return link

    def is_lost(self) -> bool:
        return not (self._endpoint and self._endpoint.is_alive())

    def on_halt(self) -> None:
        self._server.kill_if_halted()

    def note_deletion(self, link: Link) -> bool:
        self._server.mark_for_purge()
        return True


class ExternalServer:
    """The server in `NEO4J_URI`, or behind the caller's driver. A driver reconnects by itself."""

    if_unreachable = "Run the command again, and if NEO4J_URI is set, check it and that server."
    if_halted = "Make room, restart it, and run the command again."

    def __init__(self, settings: Settings, driver: Driver | None, database: str | None) -> None:
        self._settings, self._driver, self._database = settings, driver, database

    def link(self) -> Link:
        settings = self._settings
        if self._driver:
            return Link(self._driver, self._database, "the given driver", owned=False)
        password = settings.neo4j_password.get_secret_value() if settings.neo4j_password else None
        return connect(self, settings.neo4j_uri or "", settings.neo4j_username, password, self._database)

    def is_lost(self) -> bool:
        return False

    def on_halt(self) -> None:
        pass

    def note_deletion(self, link: Link) -> bool:
        """This server may be the local one after all, reached by the address that `db env` prints."""
        server, (host, port) = LocalServer(self._settings), link.socket
        endpoint = server.status() if ip_address(host).is_loopback else None
        if is_local := bool(endpoint and urlsplit(endpoint.uri).port == port):
            server.mark_for_purge()
        return is_local
