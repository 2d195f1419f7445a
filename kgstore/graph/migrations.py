"""Brings what an older kgstore stored up to date.

Migrations run in order, a batch a transaction. Each batch records how far it got, so any process can
go on after a kill. Nothing here loads a model: what must be derived again is left to `reindex`.
"""

import logging
from collections.abc import Callable, Mapping, Sequence
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple, Self

from kgstore.errors import DatabaseError
from kgstore.graph.blocks import rewrite_blocks
from kgstore.graph.connection import Connection, Row, Run
from kgstore.graph.edges import Edge
from kgstore.graph.keys import Keys, is_mail
from kgstore.graph.locks import lock_keys
from kgstore.graph.names import Names
from kgstore.graph.rows import moment_from
from kgstore.graph.sketches import signs_in
from kgstore.graph.sketching import Said, Sketched, sketch_of
from kgstore.graph.tallies import update_checksums
from kgstore.language.extraction import Mention
from kgstore.language.nicknames import nicknames_in

FORMAT_VERSION = 3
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


def _fingerprints(run: Run, after: str) -> str | None:
    """A turn's fingerprint left out its time."""
    turns = run("migrate/turns", after=after, limit=BATCH)
    rows = [
        {
            "kg_id": row["key"],
            "fingerprint": Keys(row["space"]).fingerprint(row["id"], moment_from(row["at"])),
        }
        for row in turns
        if row["fingerprint"]
    ]
    run("write/update_turns", rows=rows)
    return _last_key(turns)


def _openings(run: Run, after: str) -> str | None:
    """Captions chats, and lets one with no id be found by its opening."""
    conversations = run("migrate/conversations", after=after, limit=BATCH)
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


def _sketches(run: Run, after: str) -> str | None:
    """Sketches had 32-bit hashes, and neither sayings nor tags, which full-text indexes stood in for."""
    turns = run("migrate/sketched", after=after, limit=BATCH)
    edges = sorted({key for row in turns for key in row["asserts"]})
    said = {
        (edge.key, each.turn): Said(each.subject, edge.relation, each.value, each.when)
        for row in run("migrate/assertions", keys=edges)
        for edge in [Edge.from_row(row["assertion"])]
        for each in edge.supports
    }
    rows = [{"kg_id": row["key"], "sketch": _sketch(row, said), "scope": None} for row in turns]
    run("write/update_turns", rows=rows)
    run("write/update_assertions", rows=[{"kg_id": key, "scope": None, "reach": None} for key in edges])
    return _last_key(turns)


def _sketch(row: Row, said: Mapping[tuple[str, str], Said]) -> bytes:
    signs = signs_in(row["sketch"], len(row["terms"]), row["dimensions"])
    return sketch_of(
        Sketched(
            row["key"],
            row["speaker"],
            row["speaker_id"],
            moment_from(row["at"]),
            list(zip(map(str.split, row["terms"]), signs, strict=True)),
            {edge: its for edge in row["asserts"] if (its := said.get((edge, row["key"])))},
            list(map(Mention._make, row["mentions"])),
            nicknames_in(row["text"]),
        )
    )


def _blocks_and_tallies(run: Run, after: str) -> str | None:
    conversations: list[Row] = []
    turns = 0
    for row in run("migrate/conversations", after=after, limit=BATCH):
        if turns < BATCH:
            conversations.append(row)
            turns += row["turns"]
    for space, rows in groupby(conversations, itemgetter("space")):
        keys = [row["key"] for row in rows]
        rewrite_blocks(run, space, {key: {"", "~"} for key in keys})
        update_checksums(run, Keys(space), keys)
    return _last_key(conversations)


def _wait_for_writers(run: Run, after: str) -> str | None:
    """The first batch only raises the version. The second waits for the writers who had read the old one."""
    if not after:
        return "version raised"
    for row in run("migrate/spaces"):
        run("write/lock", keys=lock_keys(Keys(row["name"]), None))
    return None


def _message_ids(run: Run, after: str) -> str | None:
    """Lets an email be found by its Message-ID."""
    conversations = run("migrate/conversations", after=after, limit=BATCH)
    threads = [row["key"] for row in conversations if is_mail(row["id"])]
    rows = [
        {"kg_id": row["key"], "fingerprint": Keys(row["space"]).message(row["id"])}
        for row in run("migrate/turns_of", conversations=threads)
    ]
    run("write/update_turns", rows=rows)
    return _last_key(conversations)


MIGRATIONS: dict[str, Migration] = {
    "aliases by reader": _aliases_by_reader,
    "wide hashes": _fingerprints,
    "blocks and openings": _openings,
    "speakers and threads": _speakers_and_threads,
    "sketches": _sketches,
    "blocks and tallies": _blocks_and_tallies,
    "writers of format 2": _wait_for_writers,
    "message ids": _message_ids,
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


def migrate(connection: Connection, found: Format) -> None:
    # Format 1 was never purged after a `forget`.
    if found.version == 1 and connection.read("migrate/any_marker", {})[0]["found"]:
        connection.note_deletion()
    dropping = ["kgstore_turn_postings", "kgstore_assertion_postings"]
    while connection.write(_next_batch):
        for name in dropping:  # Not before the first batch, which keeps out the versions that need them.
            connection.run("migrate/drop_index", name=name)
        dropping = []


def _next_batch(run: Run) -> bool:
    found = Format.of(run("migrate/lock"))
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
