"""Creates the constraints and indexes in `cypher/schema/`, and the labels and keys that our queries write."""

import re
import tomllib
from importlib.resources import files

from tenacity import retry, retry_if_exception, stop_after_attempt, wait_random

from kgstore.errors import DatabaseError
from kgstore.graph.connection import Connection
from kgstore.queries import queries_in, query_text


def tokens() -> dict[str, list[str]]:
    """Our labels, relationship types and property keys."""
    listed = tomllib.loads((files("kgstore.graph") / "data" / "tokens.toml").read_text(encoding="utf-8"))
    return {kind: names.split() for kind, names in listed.items()}


# Two processes that create one index at the same moment can both pass IF NOT EXISTS.
@retry(
    retry=retry_if_exception(lambda error: type(error) is DatabaseError),
    stop=stop_after_attempt(3),
    wait=wait_random(0.1, 0.5),
    reraise=True,
)
def create(connection: Connection) -> None:
    """Creates whatever is missing, and returns once every index can be read."""
    names = queries_in("schema")
    for name in names:
        connection.run(f"schema/{name}")
    indexes = connection.run("stored/indexes")
    for name in names:
        # IF NOT EXISTS also does nothing when something unrelated has the name.
        statement = query_text(f"schema/{name}")
        shape = re.findall(r":(\w+)[)\]]", statement), re.findall(r"\b\w+\.(\w+)[,)\] ]", statement)
        equivalent = [
            index["name"]
            for index in indexes
            if (index["labels"], index["properties"]) == shape
            and (index["unique"] or "CONSTRAINT" not in statement)
            and (index["name"] == f"kgstore_{name}" or "FULLTEXT" not in statement)
        ]
        if not equivalent:
            raise DatabaseError(
                f"Cannot create kgstore_{name}: another index or constraint has that name or definition. "
                "Rename or drop it, then run `kgstore db init` again."
            )
        connection.run("write/await_index", name=equivalent[0])
    connection.run("write/tokens", **tokens())
