"""Brings what an older kgstore stored up to date.

Migrations run in order, a batch a transaction. Each batch records how far it got, so any process can
go on after a kill. Nothing here loads a model: what must be derived again is left to `reindex`.
"""

import logging
from collections.abc import Callable, Sequence
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple, Self

from kgstore.errors import DatabaseError
from kgstore.graph.blocks import rewrite_blocks
from kgstore.graph.connection import Connection, Row, Run
from kgstore.graph.keys import Keys
from kgstore.graph.names import Names
from kgstore.graph.rows import moment_from
from kgstore.graph.sketches import signs_in, sketch_of

FORMAT_VERSION = 2
BATCH = 2_000

Migration = Callable[[Run, str], str | None]
"""Given the key after which to go on, returns the last one that it has done, or None at the end."""

_log = logging.getLogger(__name__)


def _aliases_by_reader(run: Run, after: str) -> None:
    """An alias was one node for the owner and all its readers. Now each has their own."""
    aliases = run("migrate/shared_aliases")
    rows = [
        {
            "kg_id": Keys(alias["space"]).alias(alias["names"], reader),
            **{name: alias[name] for name in ("space", "names", "apart")},
            "reader": reader,
        }
        for alias in aliases
        for reader in (None, *alias["readers"])
    ]
    run("write/remove_aliases", keys=[alias["key"] for alias in aliases])
    run("write/aliases", rows=rows)


def _wide_hashes(run: Run, after: str) -> str | None:
    """Sketches had 32-bit hashes, and a turn's fingerprint left out its time."""
    turns = run("migrate/turns", after=after, limit=BATCH)
    rows = []
    for row in turns:
        at, signs = moment_from(row["at"]), signs_in(row["sketch"], row["dimensions"])
        rows.append(
            {
                "kg_id": row["key"],
                "sketch": sketch_of(row["key"], row["speaker"], at, [(row["terms"].split(), signs)]),
                "fingerprint": row["fingerprint"] and Keys(row["space"]).fingerprint(row["id"], at),
            }
        )
    run("write/update_turns", rows=rows)
    return _last_key(turns)


def _blocks_and_openings(run: Run, after: str) -> str | None:
    """Packs those sketches into blocks, captions chats, and lets one with no id be found by its opening."""
    conversations: list[Row] = []
    turns = 0
    for row in run("migrate/conversations", after=after, limit=BATCH):
        if turns < BATCH:
            conversations.append(row)
            turns += row["turns"]
    for space in {row["space"] for row in conversations}:
        rewrite_blocks(run, space, {row["key"]: {"", "~"} for row in conversations if row["space"] == space})
    rows = [
        {"kg_id": row["key"], "kg_opening": Keys(row["space"]).opening(row["id"]), "caption": row["caption"]}
        for row in conversations
    ]
    run("write/conversations", rows=rows)
    return _last_key(conversations)


def _speakers_and_threads(run: Run, after: str) -> str | None:
    """Adds `SAID` and `FOLLOWS`. Mentions take the parser."""
    turns = run("migrate/turns", after=after, limit=BATCH)
    for space, rows in groupby(turns, itemgetter("space")):
        names = Names(Keys(space))
        for row in rows:
            names.of_turn(row["node"], row["speaker"], ())
        names.write(run)
        names.write_roles(run)
    run("write/follows", keys=[row["key"] for row in turns])
    return _last_key(turns)


MIGRATIONS: dict[str, Migration] = {
    "aliases by reader": _aliases_by_reader,
    "wide hashes": _wide_hashes,
    "blocks and openings": _blocks_and_openings,
    "speakers and threads": _speakers_and_threads,
}
"""In order. A name is stored once its migration is done, so add at the end, and rename none."""


class Format(NamedTuple):
    """What the `:Kgstore` node records."""

    version: int
    migrations: Sequence[str]
    after: str
    """How far the next migration has got."""

    @classmethod
    def of(cls, rows: list[Row]) -> Self | None:
        """None for a database that is not set up. One that a newer kgstore wrote is an error."""
        if not rows:
            return None
        found = cls(**rows[0])
        if found.version > FORMAT_VERSION or not MIGRATIONS.keys() >= set(found.migrations):
            raise DatabaseError(
                f"The database was written by a newer kgstore, in format {found.version}. Upgrade kgstore."
            )
        return found

    def due(self) -> list[str]:
        return [name for name in MIGRATIONS if name not in self.migrations]


def start_new(connection: Connection) -> None:
    connection.run("write/format", version=FORMAT_VERSION, migrations=list(MIGRATIONS))


def migrate(connection: Connection) -> None:
    while connection.write(_next_batch):
        pass
    if connection.read("migrate/any_marker", {})[0]["found"]:  # Format 1 was never purged after a `forget`.
        connection.note_deletion()


def _next_batch(run: Run) -> bool:
    found = Format.of(run("write/lock"))
    if not found or not found.due():
        return False
    name = found.due()[0]
    _log.debug("migration: %s", name)
    after = MIGRATIONS[name](run, found.after)
    done = [*found.migrations, name] if after is None else found.migrations
    # The version goes up with the first batch, so that no older kgstore writes to a half-migrated store.
    run("migrate/record", version=FORMAT_VERSION, migrations=done, after=after)
    return True


def _last_key(rows: list[Row]) -> str | None:
    return rows[-1]["key"] if rows else None
