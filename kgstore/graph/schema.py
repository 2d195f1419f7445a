"""Creates the constraints and indexes in `cypher/schema/`."""

import re
from importlib.resources import files

from tenacity import retry, retry_if_exception_type, stop_after_attempt, wait_random

from kgstore.errors import DatabaseError
from kgstore.graph.connection import FORMAT_VERSION, Database, query_text


# Two processes that create one index at the same moment can both pass IF NOT EXISTS.
@retry(
    retry=retry_if_exception_type(DatabaseError),
    stop=stop_after_attempt(3),
    wait=wait_random(0.1, 0.5),
    reraise=True,
)
def set_up(database: Database) -> None:
    """Creates whatever is missing, and records the format last, once every index can be read."""
    database.is_set_up()
    names = sorted(
        file.name.removesuffix(".cypher") for file in (files("kgstore.cypher") / "schema").iterdir()
    )
    for name in names:
        database.unguarded(f"schema/{name}")
    indexes = database.unguarded("stored/indexes")
    for name in names:
        # IF NOT EXISTS also does nothing when something unrelated has the name.
        statement = query_text(f"schema/{name}")
        shape = re.findall(r":(\w+)[)\]]", statement), re.findall(r"\b\w+\.(\w+)[,)\] ]", statement)
        alike = [
            index["name"]
            for index in indexes
            if (index["labels"], index["properties"]) == shape
            and (index["unique"] or "CONSTRAINT" not in statement)
            and (index["name"] == f"kgstore_{name}" or "FULLTEXT" not in statement)
        ]
        if not alike:
            raise DatabaseError(
                f"Cannot create kgstore_{name}: another index or constraint has that name or definition. "
                "Rename or drop it, then run `kgstore db init` again."
            )
        database.unguarded("write/await_index", name=alike[0])
    database.unguarded("write/format", version=FORMAT_VERSION)
