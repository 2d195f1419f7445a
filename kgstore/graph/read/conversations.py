"""A view's conversations, as they are listed."""

from collections.abc import Collection
from typing import NamedTuple

from kgstore.graph.database import Database
from kgstore.graph.keys import Keys, digest
from kgstore.graph.read.view import ViewReads
from kgstore.graph.rows import moment_from
from kgstore.model import Listing


class Heading(NamedTuple):
    key: str
    id: str
    title: str | None


def headings(reads: ViewReads, keys: Collection[str]) -> list[Heading]:
    """Of those of these conversations that are in the view, by id."""
    return list(map(Heading._make, reads.within(keys).read("titles")[0]["conversations"]))


def listings(reads: ViewReads) -> list[Listing]:
    """By id. The owner is also told who may read each."""
    return [
        Listing(
            **row
            | {"speakers": tuple(dict.fromkeys(row["speakers"]))}
            | {end: moment_from(row[end]) for end in ("first_at", "last_at")}
        )
        for row in reads.read("conversations", owner=reads.readers is None)
    ]


def count_assertions(reads: ViewReads) -> int:
    return int(reads.read("count_assertions")[0]["assertions"])


def forgettings(database: Database, keys: Keys, conversations: Collection[str]) -> str | None:
    """A hash of all that the space has forgotten, or None if one of these conversations has gone.

    It is for emptying caches, and never for output.
    """
    (row,) = database.read("stored/forgettings", space=keys.space, keys=sorted(conversations))
    return digest(row["markers"]) if row["stored"] == len(conversations) else None
