"""Waiting for a server to be ready, and saying why one is not."""

import re
from pathlib import Path
from typing import Any

from tenacity import RetryError, Retrying, retry_if_result, stop_after_delay, wait_fixed

from kgstore.errors import HaltedError, SetupError
from kgstore.local.endpoint import LocalEndpoint
from kgstore.local.home import Home, read
from kgstore.local.process import ServerProcess

START_SECONDS = 300  # Recovery after a crash, on a busy machine, is slow.


class StartError(SetupError):
    """The server is dead, or of no use."""


class PortTakenError(StartError):
    """Another program took a port between our choosing it and the server's binding it."""


def wait_until_ready(home: Home, server: ServerProcess, endpoint: LocalEndpoint) -> None:
    """Returns once the server has answered a query under our password."""
    waiting = Retrying(
        retry=retry_if_result(bool), wait=wait_fixed(0.1), stop=stop_after_delay(START_SECONDS)
    )
    try:
        waiting(lambda: server.is_alive() and not server.is_listening())
    except RetryError:
        raise _failure(f"it was not listening after {START_SECONDS} seconds", home.log) from None
    if not server.is_alive():
        raise _failure(_cause(read(home.log)), home.log)
    _query(home, endpoint)


def has_halted(endpoint: LocalEndpoint) -> bool:
    """Whether the server refuses all transactions, as it does after it failed to write to its disk."""
    from neo4j.exceptions import DriverError, Neo4jError

    try:
        _probe(endpoint, connection_acquisition_timeout=5)
    except (DriverError, Neo4jError) as error:
        return getattr(error, "code", None) in HaltedError.CODES
    return False


def _probe(endpoint: LocalEndpoint, **options: Any) -> None:
    from neo4j import GraphDatabase  # Slow to import, and not needed when the server is already up.

    auth = (endpoint.username, endpoint.password)
    with (
        GraphDatabase.driver(endpoint.uri, auth=auth, telemetry_disabled=True, **options) as driver,
        driver.session(database="neo4j") as session,
    ):
        session.run("RETURN 1").consume()


def _query(home: Home, endpoint: LocalEndpoint) -> None:
    from neo4j.exceptions import AuthError, DatabaseUnavailable, DriverError, Neo4jError

    try:
        _probe(endpoint)
    except AuthError:
        raise SetupError(
            f"The local Neo4j refuses the password in {home.password_file}. "
            "Write the right one there, or delete that file to get a new one."
        ) from None
    except DatabaseUnavailable as error:
        # A database that cannot open leaves the server up, and its reason in the other log.
        raise _failure(_cause(read(home.debug_log)), home.debug_log) from error
    except (DriverError, Neo4jError) as error:
        raise _failure(" ".join(str(error).split()), home.log) from error


def _cause(log: str) -> str:
    """The innermost exception, else the last error, else the first words of a JVM that could not start."""
    for pattern in (r"^Caused by: (?:[\w.$]+: )?(.+)", r" ERROR +(.+)"):
        if lines := re.findall(pattern, log, re.MULTILINE):
            return str(lines[-1])
    return ": ".join(log.splitlines()[:2]) or "it ended without a word"


def _failure(cause: str, log: Path) -> StartError:
    kind = PortTakenError if "already in use" in cause else StartError
    return kind(f"The local Neo4j did not start: {cause.rstrip(' .')}. See {log}.")
