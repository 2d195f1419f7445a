"""The one place that opens sessions, runs the queries in `cypher/` and explains the driver's errors."""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import Any, Protocol, TypeVar
from urllib.parse import urlsplit

import neo4j
from neo4j import exceptions

from kgstore.errors import DatabaseError, HaltedError, PasswordError, RightsError
from kgstore.queries import query_text
from kgstore.timing import timed

Row = dict[str, Any]
Result = TypeVar("Result")

_RECHECK_SECONDS = 0.02
"""How long to assume that the server's process is still alive. A check costs a tenth of a short query."""

_log = logging.getLogger(__name__)


class Run(Protocol):
    """Runs a query, named by its path under `cypher/`, and returns its rows."""

    def __call__(self, query: str, /, **parameters: object) -> list[Row]: ...


class Link:
    """A driver, and the database that its sessions use."""

    def __init__(self, driver: neo4j.Driver, database: str | None, address: str, *, owned: bool) -> None:
        self.driver, self.database, self.address, self._owned = driver, database, address, owned
        # Shared by all sessions, so that a read on a cluster sees this process's earlier writes.
        self._bookmarks = neo4j.GraphDatabase.bookmark_manager()

    @cached_property
    def socket(self) -> tuple[str, int]:
        """The IP address and the port that the driver reaches."""
        address = self.driver.get_server_info().address
        return str(address.host), address.port_number

    def session(self, *, write: bool) -> neo4j.Session:
        return self.driver.session(
            database=self.database,
            default_access_mode=neo4j.WRITE_ACCESS if write else neo4j.READ_ACCESS,
            bookmark_manager=self._bookmarks,
            notifications_min_severity="OFF",
            fetch_size=-1,
        )

    def close(self) -> None:
        if self._owned:
            self.driver.close()


class Server(Protocol):
    """A Neo4j server, which either kgstore or somebody else runs."""

    if_unreachable: str
    if_halted: str
    """The advice that ends an error message."""

    def link(self) -> Link:
        """A new link to the server, which is started first if it is ours."""

    def is_lost(self) -> bool:
        """Whether the server behind the last link has ended, so that a new link would reach another."""

    def on_halt(self) -> None: ...

    def note_deletion(self, link: Link) -> bool:
        """Schedules a purge of deleted text from the server's files. Returns False if we cannot."""


def connect(server: Server, uri: str, username: str, password: str | None, database: str | None) -> Link:
    """A link to the server at `uri`, once it has answered."""
    address = uri.rpartition("@")[2]  # A password typed into the address stays out of messages.
    try:
        if urlsplit(uri).username is not None:
            raise ValueError("the user and password go in NEO4J_USERNAME and NEO4J_PASSWORD")
        driver = neo4j.GraphDatabase.driver(
            uri,
            auth=None if password is None else (username, password),
            telemetry_disabled=True,
            connection_timeout=10,
            connection_acquisition_timeout=15,
            liveness_check_timeout=10,
            max_transaction_retry_time=10,
        )
    except (ValueError, exceptions.DriverError) as error:
        cause = str(error).replace(uri, address).rstrip(".")
        raise DatabaseError(
            f"NEO4J_URI ({address}) is not usable: {cause}. It should look like neo4j://localhost:7687."
        ) from None
    try:
        with _explaining_errors(server, address):
            driver.verify_connectivity()  # Fails at once, where a transaction would retry.
    except DatabaseError:
        driver.close()
        raise
    return Link(driver, database, address, owned=True)


class Connection:
    """Queries to a server, which may be restarted meanwhile. Safe to share between threads."""

    def __init__(self, server: Server) -> None:
        self._server, self._link = server, server.link()
        self._relinking = threading.Lock()
        self._closed, self._seen_at = False, 0.0

    def close(self) -> None:
        self._closed = True
        self._link.close()

    def link(self, *, after_failure: bool = False) -> Link:
        """The current link, or a new one if its server has ended: another program may now have that port."""
        with self._relinking:
            if time.monotonic() < self._seen_at + _RECHECK_SECONDS and not after_failure:
                return self._link
            self._seen_at = time.monotonic()
            if not self._closed and self._server.is_lost():
                self._seen_at = 0.0
                lost, self._link = self._link, self._server.link()
                lost.close()
            return self._link

    def note_deletion(self) -> bool:
        return self._using(self._server.note_deletion)

    def read(self, query: str, parameters: Row, *, leader: bool = False) -> list[Row]:
        """The rows of one query. A cluster's `leader` cannot be lagging."""

        def read(link: Link) -> list[Row]:
            # This takes one round trip. A managed transaction takes three, so it is used only to retry.
            with link.session(write=leader) as session:
                try:
                    return _run(session, query, parameters)
                except (exceptions.Neo4jError, exceptions.DriverError) as error:
                    if not error.is_retryable():
                        raise
            return _transact(link, lambda run: run(query, **parameters), write=leader)

        return self._using(read)

    def write(self, work: Callable[[Run], Result]) -> Result:
        """Runs `work` in one transaction. It may be run more than once."""
        return self._using(lambda link: _transact(link, work, write=True))

    def run(self, query: str, /, **parameters: object) -> list[Row]:
        """Runs one query in a transaction of its own."""
        return self.write(lambda run: run(query, **parameters))

    def _using(self, use: Callable[[Link], Result]) -> Result:
        link = self.link()
        with _explaining_errors(self._server, link.address):
            try:
                return use(link)
            except (exceptions.Neo4jError, exceptions.DriverError):
                if self.link(after_failure=True) is link:
                    raise
            return use(self.link())


def _transact(link: Link, work: Callable[[Run], Result], *, write: bool) -> Result:
    def function(transaction: neo4j.ManagedTransaction) -> Result:
        return work(lambda query, /, **parameters: _run(transaction, query, parameters))

    with link.session(write=write) as session:
        return session.execute_write(function) if write else session.execute_read(function)


def _run(runner: neo4j.Session | neo4j.ManagedTransaction, query: str, parameters: Row) -> list[Row]:
    with timed(_log, f"query {query}"):
        return _rows(runner.run(query_text(query), parameters))


def _rows(result: neo4j.Result) -> list[Row]:
    columns = result.keys()
    return [dict(zip(columns, tuple.__iter__(record), strict=True)) for record in result]


@contextmanager
def _explaining_errors(server: Server, address: str) -> Iterator[None]:
    try:
        yield
    except exceptions.AuthError as error:
        raise PasswordError(
            f"Neo4j at {address} refused the user name or password. Check NEO4J_USERNAME and NEO4J_PASSWORD."
        ) from error
    except exceptions.Neo4jError as error:
        if error.code in HaltedError.CODES:
            server.on_halt()
            raise HaltedError(
                f"Neo4j at {address} has stopped storing, most likely because its disk is full. "
                f"{server.if_halted}"
            ) from error
        says = f"Neo4j at {address} says: {_first_line(error.message)}."
        if error.code in RightsError.CODES:
            raise RightsError(f"{says} Use an account that has the right.") from error
        missing = error.code == "Neo.ClientError.Database.DatabaseNotFound"
        raise DatabaseError(
            f"{says} {'Check NEO4J_DATABASE.' if missing else 'Its log may say more.'}"
        ) from error
    except exceptions.DriverError as error:
        cause = _first_line(error.__cause__ or error)
        raise DatabaseError(f"Cannot reach Neo4j at {address}: {cause}. {server.if_unreachable}") from error


def _first_line(cause: object) -> str:
    return str(cause).strip().partition("\n")[0].rstrip(".:")
