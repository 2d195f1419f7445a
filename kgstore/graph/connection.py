"""The one place that opens sessions, runs the queries in `cypher/` and words the driver's errors."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from importlib.resources import files
from typing import Any, NamedTuple, Protocol, Self, TypeVar
from urllib.parse import urlsplit

import neo4j
from neo4j import exceptions

from kgstore.errors import DatabaseError, HaltedError, PasswordError

FORMAT_VERSION = 1


Row = dict[str, Any]
Result = TypeVar("Result")


class Run(Protocol):
    """Runs a query, named by its path under `cypher/`, and returns its rows."""

    def __call__(self, query: str, /, **parameters: object) -> list[Row]: ...


class Keeper(NamedTuple):
    """What is to be done when the server is in trouble."""

    if_unreachable: str = "Run the command again, and if NEO4J_URI is set, check it and that server."
    if_halted: str = "Make room, restart it, and run the command again."
    on_halt: Callable[[], None] = lambda: None


@cache
def query_text(name: str) -> str:
    return (files("kgstore.cypher") / f"{name}.cypher").read_text(encoding="utf-8")


class Database:
    """A Neo4j database. Safe to share between threads."""

    def __init__(
        self,
        driver: neo4j.Driver,
        name: str | None,
        *,
        address: str = "the given driver",
        owned: bool = False,
        keeper: Keeper | None = None,
    ) -> None:
        self._driver, self._name, self._address, self._owned = driver, name, address, owned
        self._keeper = keeper or Keeper()
        # Shared by all sessions, so that a read on a cluster sees this process's earlier writes.
        self._bookmarks = neo4j.GraphDatabase.bookmark_manager()
        self._ready = False

    @classmethod
    def connect(
        cls, uri: str, username: str, password: str | None, name: str | None, keeper: Keeper | None = None
    ) -> Self:
        """The database at `uri`, through a driver that `close` closes."""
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
        database = cls(driver, name, address=address, owned=True, keeper=keeper)
        try:
            with database._worded():
                driver.verify_connectivity()  # Fails at once, where a transaction would retry.
        except DatabaseError:
            driver.close()
            raise
        return database

    def close(self) -> None:
        if self._owned:
            self._driver.close()

    def is_set_up(self) -> bool:
        """Whether our schema is there. A format newer than this code's is an error."""
        if not self._ready:
            self._ready = self._knows(self.unguarded("stored/format", write=False))
        return self._ready

    def read(self, query: str, /, **parameters: object) -> list[Row]:
        """The rows of one query, from any member of a cluster."""
        self._require_set_up()
        return self._read(query, parameters, leader=False)

    def read_latest(self, query: str, /, **parameters: object) -> list[Row]:
        """The rows of one query, from a cluster's leader, which cannot be lagging."""
        self._require_set_up()
        return self._read(query, parameters, leader=True)

    def write(self, work: Callable[[Run], Result]) -> Result:
        """Runs `work` in one transaction, with no other writer at work. It may be run more than once."""

        def locked(run: Run) -> Result:
            self._ready = self._knows(run("write/lock"))
            self._require_set_up()
            return work(run)

        self._require_set_up()
        return self._transact(locked, write=True)

    def unguarded(self, query: str, /, *, write: bool = True, **parameters: object) -> list[Row]:
        """Runs one query whether or not the database is set up: this is how it gets set up."""
        return self._transact(lambda run: run(query, **parameters), write=write)

    def _require_set_up(self) -> None:
        if not self.is_set_up():
            raise DatabaseError(
                f"The database at {self._address} is not set up for kgstore, so nothing was read or written. "
                "Run `kgstore db init` to use it, or unset NEO4J_URI to use the local one."
            )

    def _knows(self, formats: list[Row]) -> bool:
        if formats and formats[0]["version"] > FORMAT_VERSION:
            raise DatabaseError(
                f"The database at {self._address} holds format {formats[0]['version']}, and this kgstore "
                f"knows formats up to {FORMAT_VERSION}. Upgrade kgstore."
            )
        return bool(formats)

    def _read(self, query: str, parameters: Row, *, leader: bool) -> list[Row]:
        # One round trip, where a managed transaction takes three. That is worth it only for its retries.
        with self._worded(), self._session(write=leader) as session:
            try:
                return _rows(session.run(query_text(query), parameters))
            except (exceptions.Neo4jError, exceptions.DriverError) as error:
                if not error.is_retryable():
                    raise
        return self._transact(lambda run: run(query, **parameters), write=leader)

    def _transact(self, work: Callable[[Run], Result], *, write: bool) -> Result:
        def function(transaction: neo4j.ManagedTransaction) -> Result:
            return work(lambda query, /, **parameters: _rows(transaction.run(query_text(query), parameters)))

        with self._worded(), self._session(write=write) as session:
            return session.execute_write(function) if write else session.execute_read(function)

    def _session(self, *, write: bool) -> neo4j.Session:
        return self._driver.session(
            database=self._name,
            default_access_mode=neo4j.WRITE_ACCESS if write else neo4j.READ_ACCESS,
            bookmark_manager=self._bookmarks,
            notifications_min_severity="OFF",
            fetch_size=-1,
        )

    @contextmanager
    def _worded(self) -> Iterator[None]:
        try:
            yield
        except exceptions.AuthError as error:
            raise PasswordError(
                f"Neo4j at {self._address} refused the user name or password. "
                "Check NEO4J_USERNAME and NEO4J_PASSWORD."
            ) from error
        except exceptions.Neo4jError as error:
            if error.code in HaltedError.CODES:
                self._keeper.on_halt()
                raise HaltedError(
                    f"Neo4j at {self._address} has stopped storing, most likely because its disk is full. "
                    f"{self._keeper.if_halted}"
                ) from error
            missing = error.code == "Neo.ClientError.Database.DatabaseNotFound"
            way_out = "Check NEO4J_DATABASE." if missing else "Its log may say more."
            raise DatabaseError(
                f"Neo4j at {self._address} says: {_first_line(error.message)}. {way_out}"
            ) from error
        except exceptions.DriverError as error:
            cause = _first_line(error.__cause__ or error)
            raise DatabaseError(
                f"Cannot reach Neo4j at {self._address}: {cause}. {self._keeper.if_unreachable}"
            ) from error


def _rows(result: neo4j.Result) -> list[Row]:
    columns = result.keys()
    return [dict(zip(columns, tuple.__iter__(record), strict=True)) for record in result]


def _first_line(cause: object) -> str:
    return str(cause).strip().partition("\n")[0].rstrip(".:")
