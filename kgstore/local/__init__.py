"""Installs and runs the local Neo4j."""

from kgstore.local.endpoint import Endpoint
from kgstore.local.server import LocalServer

__all__ = ["Endpoint", "LocalServer"]
