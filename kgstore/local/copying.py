"""Copies a whole database, other people's nodes and indexes included, through a file."""

import pickle
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any

from neo4j import GraphDatabase, Session
from neo4j.exceptions import DriverError, Neo4jError

from kgstore.errors import SetupError
from kgstore.local.endpoint import LocalEndpoint
from kgstore.queries import query_text

ERRORS = (DriverError, Neo4jError)

_BATCH_ROWS, _BATCH_BYTES = 5_000, 4 * 2**20


def count(endpoint: LocalEndpoint) -> tuple[int, int]:
    """The numbers of nodes and of relationships."""
    with _session(endpoint) as session:
        return _count(session)


def dump(endpoint: LocalEndpoint, file: IO[bytes]) -> None:
    """Writes a pickle for the counts, one for the schema, then one for each node and each relationship."""
    file.seek(0)
    file.truncate()
    with _session(endpoint) as session:
        pickle.dump(_count(session), file)
        pickle.dump(_schema(session), file)
        for query in ("copy/nodes", "copy/relationships"):
            for *ends, properties, times in session.run(query_text(query)):
                for key, _ in times:
                    del properties[key]
                pickle.dump((*ends, properties, times), file)
            pickle.dump(None, file)


def load(endpoint: LocalEndpoint, file: IO[bytes]) -> None:
    """Loads a dump into an empty database. Indexes come last, since building beats updating them."""
    file.seek(0)
    with _session(endpoint) as session:
        counts, schema = pickle.load(file), pickle.load(file)
        new_ids: dict[str, str] = {}
        for rows in _batches(file):
            new_ids.update(session.run(query_text("copy/create_nodes"), rows=rows).single(strict=True)[0])
        for rows in _batches(file):
            moved = [(new_ids[start], new_ids[end], *rest) for start, end, *rest in rows]
            session.run(query_text("copy/create_relationships"), rows=moved).consume()
        built_in = _schema(session)
        for name in (name for statement, name in built_in.items() if statement not in schema):
            session.run(query_text("copy/drop_index"), name=name).consume()
        for statement in schema.keys() - built_in.keys():
            session.run(statement).consume()
        session.run(query_text("copy/await_indexes")).consume()
        if _count(session) != counts or len(_schema(session)) != len(schema):
            raise SetupError("the copy differs from the database")


@contextmanager
def _session(endpoint: LocalEndpoint) -> Iterator[Session]:
    auth = (endpoint.username, endpoint.password)
    with (
        GraphDatabase.driver(endpoint.uri, auth=auth, telemetry_disabled=True) as driver,
        driver.session(database="neo4j", notifications_min_severity="OFF") as session,
    ):
        yield session


def _count(session: Session) -> tuple[int, int]:
    nodes, relationships = session.run(query_text("copy/count")).single(strict=True)
    return nodes, relationships


def _schema(session: Session) -> dict[str, str]:
    """The names of the constraints and indexes, by the statement that the server gives for creating each."""
    queries = ("copy/constraints", "copy/indexes")
    return {statement: name for query in queries for statement, name in session.run(query_text(query))}


def _batches(file: IO[bytes]) -> Iterator[list[Any]]:
    rows: list[Any] = []
    start = file.tell()
    while (row := pickle.load(file)) is not None:
        rows.append(row)
        if len(rows) == _BATCH_ROWS or file.tell() - start > _BATCH_BYTES:
            yield rows
            rows, start = [], file.tell()
    yield rows
