"""How to reach a running local server."""

from collections.abc import Callable
from dataclasses import dataclass, field


@dataclass(frozen=True)
class LocalEndpoint:
    uri: str
    username: str
    password: str = field(repr=False)
    browser: str
    """The address of Neo4j Browser, with all of the connection filled in but the password."""
    pid: int
    version: str
    is_alive: Callable[[], bool] = field(repr=False, compare=False)
    """Whether the server's process still runs."""
