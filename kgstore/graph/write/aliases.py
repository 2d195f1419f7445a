"""Aliases: the owner's statement that two names are one person, or two people.

The owner and each reader who is told have a node of their own, so what one is told never changes another's.
"""

from collections.abc import Collection, Iterable
from typing import NamedTuple

from kgstore.graph.connection import Run
from kgstore.graph.keys import Keys
from kgstore.graph.write.records import StoredTurn
from kgstore.graph.write.space import Space
from kgstore.language.terms import fold


class Alias(NamedTuple):
    names: tuple[str, str]
    apart: bool
    reader: str | None
    """None for the owner."""

    @property
    def pair(self) -> frozenset[str]:
        return frozenset(map(fold, self.names))


def stored_aliases(space: Space) -> list[Alias]:
    rows = space.database.read("stored/aliases", space=space.keys.space)
    return [Alias(tuple(row["names"]), row["apart"], row["reader"]) for row in rows]


def write_aliases(run: Run, keys: Keys, aliases: Iterable[Alias]) -> None:
    rows = [
        {"kg_id": keys.alias(names, reader), "space": keys.space_name, "names": sorted(names)}
        | {"apart": apart, "reader": reader}
        for names, apart, reader in aliases
    ]
    run("write/aliases", rows=rows)


def set_aliases(space: Space, aliases: Collection[Alias]) -> None:
    space.database.write(space.keys, lambda run: write_aliases(run, space.keys, aliases))


def remove_aliases(space: Space, aliases: Iterable[Alias]) -> None:
    if keys := [space.keys.alias(alias.names, alias.reader) for alias in aliases]:
        space.database.write(space.keys, lambda run: run("write/remove_aliases", keys=keys))


def supported_only_by(
    space: Space, names: Iterable[str], conversations: Collection[str], turns: Iterable[StoredTurn]
) -> dict[str, bool]:
    """For each name that has assertions in these conversations, whether only `turns` support them."""
    # A name comes folded, and only in capitals does "rfc4417" give the node "rfc-4417".
    keys = {space.keys.name(cased): fold(name) for name in names for cased in (name.upper(), name)}
    turn_keys = [turn.key for turn in turns]
    rows = space.database.read(
        "stored/supported_only_by", names=list(keys), conversations=list(conversations), turns=turn_keys
    )
    return {keys[row["key"]]: row["only_these"] for row in rows}
