"""Loads the queries in `cypher/`."""

from functools import cache
from importlib.resources import files


@cache
def query_text(name: str) -> str:
    """The query in `cypher/<name>.cypher`, such as `read/turns`."""
    return (files("kgstore.cypher") / f"{name}.cypher").read_text(encoding="utf-8")


def queries_in(folder: str) -> list[str]:
    """The names of the queries in a folder of `cypher/`, without the folder's name."""
    return sorted(file.name.removesuffix(".cypher") for file in (files("kgstore.cypher") / folder).iterdir())
