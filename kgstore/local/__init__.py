"""Installs and runs the local Neo4j."""

from kgstore.local.endpoint import LocalEndpoint
from kgstore.local.server import LocalServer

__all__ = ["LocalEndpoint", "LocalServer"]
