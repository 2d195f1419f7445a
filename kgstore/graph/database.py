"""A database that holds our schema, in the format of this version."""

import threading
from collections.abc import Callable, Collection
from typing import Self

from neo4j import Driver

from kgstore.errors import DatabaseError, HaltedError, RightsError
from kgstore.graph import migrations, schema
from kgstore.graph.connection import Connection, Link, Result, Row, Run
from kgstore.graph.keys import Keys
from kgstore.graph.locks import NotAloneError, beside_others, lock_keys
from kgstore.graph.migrations import StoredFormat
from kgstore.graph.servers import ExternalServer, ManagedServer
from kgstore.progress import Progress
from kgstore.settings import Settings


class Database:
    """Safe to share between threads. Its first query brings an older format up to date."""

    def __init__(self, connection: Connection, progress: Progress, *, is_local: bool) -> None:
        self._connection, self._progress, self._is_local = connection, progress, is_local
        self._preparing = threading.RLock()
        self._prepared: Link | None = None

    @classmethod
    def open(cls, settings: Settings, driver: Driver | None, name: str | None, progress: Progress) -> Self:
        """The database on `driver`, else on `NEO4J_URI`, else the local one, which is set up as needed."""
        if driver or settings.neo4j_uri:
            return cls(Connection(ExternalServer(settings, driver, name)), progress, is_local=False)
        database = cls(Connection(ManagedServer(settings, progress)), progress, is_local=True)
        try:
            try:
                database._prepare()
            except HaltedError:  # The halted server has just been killed, and this starts it again.
                database._prepare()
        except BaseException:
            database.close()
            raise
        return database

    def close(self) -> None:
        self._connection.close()

    def set_up(self) -> None:
        """Creates whatever is missing of our schema, and runs the migrations that are due."""
        stored = self._format()
        schema.create(self._connection)
        if stored is None:
            migrations.start_new(self._connection)
        elif stored.due():
            with self._progress("Upgrading the store", None):
                migrations.migrate(self._connection, stored)

    def read(self, query: str, /, **parameters: object) -> list[Row]:
        """The rows of one query, from any member of a cluster."""
        self._prepare()
        return self._connection.read(query, parameters)

    def read_latest(self, query: str, /, **parameters: object) -> list[Row]:
        """The rows of one query, from a cluster's leader, which cannot be lagging."""
        self._prepare()
        return self._connection.read(query, parameters, leader=True)

    def write(
        self, keys: Keys, work: Callable[[Run], Result], conversations: Collection[str] | None = None
    ) -> Result:
        """Runs `work` in one transaction, with no other writer in its space. It may be run more than once.

        Given the keys of the `conversations` that it changes, it first tries to run beside other writers.
        """

        def locked(run: Run) -> Result:
            nonlocal conversations
            # A commit locks nodes in an order of its own, so it can deadlock. A second attempt is made alone.
            only, conversations = conversations, None
            stored = StoredFormat.of(run("write/lock", keys=lock_keys(keys, only)))
            if stored is None or stored.due():  # Another database has taken the place of the one we knew.
                self._prepared = None
                raise DatabaseError("The database was replaced while it was in use. Run the command again.")
            return work(beside_others(run) if only else run)

        self._prepare()
        try:
            return self._connection.write(locked)
        except NotAloneError:
            return self._connection.write(locked)

    def note_deletion(self) -> bool:
        """Schedules a purge of deleted text from the server's files. Returns False if we cannot."""
        return self._connection.note_deletion()

    def _format(self) -> StoredFormat | None:
        return StoredFormat.of(self._connection.read("stored/format", {}))

    def _prepare(self) -> None:
        link = self._connection.link()
        with self._preparing:
            if self._prepared is link:
                return
            stored = self._format()
            if stored is None and not self._is_local:
                raise DatabaseError(
                    f"The database at {link.address} is not set up for kgstore, so nothing was read or "
                    "written. Run `kgstore db init` to use it, or unset NEO4J_URI to use the local one."
                )
            try:
                if stored is None or stored.due():
                    self.set_up()
            except RightsError as error:
                raise RightsError(
                    f"The database at {link.address} holds an older format, and this account may not upgrade "
                    "it. Run `kgstore db init` as one that may create indexes and write."
                ) from error
            self._prepared = link
