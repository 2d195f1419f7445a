"""The conversations of a view, brought up to date at the cost of those that have changed."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from itertools import repeat
from sys import intern
from typing import NamedTuple

from kgstore.graph.connection import Row
from kgstore.graph.database import Database
from kgstore.graph.keys import Keys, tally_key
from kgstore.language.terms import fold, stems


class CatalogEntry(NamedTuple):
    revision: str
    title: str
    """The id stands in for a missing one."""
    title_terms: str
    """Its stems, each once, with spaces between."""
    has_title: bool
    turns: int
    derived_by: str


@dataclass(frozen=True)
class Group:
    """Those of the view's conversations that count towards one tally."""

    sum: int | None
    """The sum of their stamps when they were listed. With none, they are to be listed again."""
    conversations: Mapping[str, CatalogEntry]

    @cached_property
    def title_terms(self) -> tuple[frozenset[str], int]:
        """Those of all its titles, and the fewest that one of them has, if it has any."""
        titles = [each.title_terms for each in self.conversations.values() if each.title_terms]
        return frozenset(" ".join(titles).split()), 1 + min(map(str.count, titles, repeat(" ")), default=0)

    @cached_property
    def by_title_term(self) -> Mapping[str, list[tuple[str, int]]]:
        """The keys of the conversations, each with how many terms its title has."""
        found: dict[str, list[tuple[str, int]]] = {}
        for key, listed in self.conversations.items():
            for term in (terms := listed.title_terms.split()):
                found.setdefault(term, []).append((key, len(terms)))
        return found

    @cached_property
    def by_title(self) -> Mapping[str, list[str]]:
        found: dict[str, list[str]] = {}
        for key, listed in self.conversations.items():
            found.setdefault(_plain(listed.title), []).append(key)
        return found

    @cached_property
    def derived_by(self) -> frozenset[str]:
        return frozenset(each.derived_by for each in self.conversations.values())


_NO_GROUP = Group(None, {})


@dataclass(frozen=True, eq=False)
class Catalog:
    """It never changes. A later one shares the groups that are still the same."""

    groups: Mapping[str, Group] = field(default_factory=dict)
    """By the last two digits of the tally's key."""

    def get(self, key: str) -> CatalogEntry | None:
        return self.groups.get(tally_key(key)[-2:], _NO_GROUP).conversations.get(key)

    def titled(self, title: str) -> list[str]:
        """The keys of those with that title, in any case and with or without its "#"."""
        plain = _plain(title)
        return [key for group in self.groups.values() for key in group.by_title.get(plain, ())]

    def items(self) -> Iterator[tuple[str, CatalogEntry]]:
        for group in self.groups.values():
            yield from group.conversations.items()

    def since(self, other: "Catalog") -> dict[str, CatalogEntry | None]:
        """By key, the conversations that `other` lists differently or not at all, and None for those gone."""
        found: dict[str, CatalogEntry | None] = {}
        for digits in () if other is self else self.groups.keys() | other.groups.keys():
            ours, theirs = (each.groups.get(digits, _NO_GROUP).conversations for each in (self, other))
            if ours is not theirs:
                found.update(dict.fromkeys(theirs.keys() - ours.keys()))
                found.update(
                    {key: its for key, its in ours.items() if theirs.get(key) != its} if theirs else ours
                )
        return found

    @cached_property
    def size(self) -> int:
        return sum(len(group.conversations) for group in self.groups.values())

    @cached_property
    def derived_by(self) -> frozenset[str]:
        """The versions of the rules that its turns were derived by."""
        return frozenset().union(*(group.derived_by for group in self.groups.values()))

    @cached_property
    def sums(self) -> dict[str, int]:
        return {digits: group.sum for digits, group in self.groups.items() if group.sum}


def look_up(
    database: Database, keys: Keys, readers: Collection[str] | None, known: Catalog
) -> tuple[Catalog, Row]:
    """With the query's row. From the leader: a replica that lags must not undo a revoke."""
    if readers is None:
        (row,) = database.read_latest("view/owner", space=keys.space, known=known.sums)
    else:
        names = sorted(readers)
        (row,) = database.read_latest(
            "view/readers",
            space=keys.space,
            names=names,
            readers=list(map(keys.reader, names)),
            known=known.sums,
            total=sum(known.sums.values()) % 2**63,  # A total too large for Neo4j matches nothing.
        )
    return _updated(known, row), row


def _updated(known: Catalog, row: Row) -> Catalog:
    groups = {digits: known.groups[digits] for digits in row["tallies"] if digits in known.groups}
    for digits, total, conversations in row["groups"]:
        listed = {
            key: CatalogEntry(revision, title, _terms(title), has_title, turns, intern(rules))
            for key, revision, title, has_title, turns, rules in conversations
        }
        groups[digits] = Group(total, listed)
    return known if groups == known.groups else Catalog(groups)


@lru_cache(maxsize=4_096)
def _terms(title: str) -> str:
    return " ".join(dict.fromkeys(stems(title)))


def _plain(title: str) -> str:
    """A shell takes a channel's "#" for the start of a comment, so it may be left out."""
    return fold(title).removeprefix("#")
