"""Aliases: the owner's word that two names are one person, or two."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

from kgstore.graph.space import Space
from kgstore.language.terms import fold


class Alias(NamedTuple):
    key: str
    names: list[str]
    apart: bool
    readers: list[str]


def alias_key(space: Space, name: str, other: str) -> str:
    return space.keys.key("alias", *sorted((fold(name), fold(other))))


def stored_aliases(space: Space) -> list[Alias]:
    return [Alias(**row) for row in space.database.read("stored/aliases", space=space.keys.space)]


def set_alias(space: Space, name: str, other: str, apart: bool, readers: Iterable[str]) -> None:
    parameters = {"names": sorted((name, other)), "apart": apart, "readers": sorted(readers)}
    key = alias_key(space, name, other)
    space.database.write(lambda run: run("write/alias", key=key, space=space.keys.space_name, **parameters))


def remove_aliases(space: Space, keys: Collection[str], readers: Collection[str] = ()) -> int:
    """Takes them from `readers` or, given none, removes them. Returns how many there were."""
    rows = space.database.write(
        lambda run: run("write/remove_aliases", keys=list(keys), readers=list(readers))
    )
    return int(rows[0]["aliases"])


def names_going(space: Space, names: Iterable[str], turns: Collection[str]) -> dict[str, bool]:
    """For those of `names` that have a node: whether only these turns assert anything of it."""
    keys = {space.keys.name(name): fold(name) for name in names}
    rows = space.database.read("stored/names_going", names=list(keys), turns=list(turns))
    return {keys[row["key"]]: row["going"] for row in rows}
