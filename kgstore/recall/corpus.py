"""A view with its index, its statistics and its people, which are carried from one change to the next."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from functools import cached_property

from kgstore.graph.read.catalog import Catalog
from kgstore.graph.read.turns import Cited, StoredPassage, cited_turns
from kgstore.graph.read.view import ViewAlias, ViewReads
from kgstore.language.passages import Quotable
from kgstore.people.name_uses import NameUseCache, NameUses
from kgstore.people.people import People, PeopleCache
from kgstore.search.index import Index
from kgstore.search.segments import SAVED, Segments, bytes_of
from kgstore.search.titles import Titles
from kgstore.search.totals import Totals

_BYTES, _CONVERSATION_BYTES, _SPEAKER_BYTES = 200_000, 300, 3_000


@dataclass(eq=False)
class Snapshot:
    """A view under a filter, as its roster had it at one moment."""

    index: Index
    catalog: Catalog = field(default_factory=Catalog)
    totals: Totals = field(default_factory=Totals)
    remembered: NameUseCache = field(default_factory=NameUseCache)
    people: tuple[frozenset[ViewAlias] | None, PeopleCache] | None = None
    """With the aliases that they hold for, or None where they are those of an earlier snapshot."""
    overtaken: set[str] = field(default_factory=set)
    """The conversations that were read in another state than the roster's.

    A turn that had just arrived may be among what was read. Forgetting it would bring back the roster's
    state, and nothing else would show that the snapshot holds too much.
    """

    @property
    def bytes(self) -> int:
        """Roughly. It shares its segments, but small ones are soon merged, and then it alone keeps them."""
        totals = _CONVERSATION_BYTES * len(self.totals.conversations) + _SPEAKER_BYTES * len(
            self.totals.speakers
        )
        small = (part.segment for part in self.index.parts if len(part.segment.passages) < SAVED)
        kept = sum(bytes_of(segment, is_saved=False) for segment in small)
        return _BYTES + totals + kept + sum(part.bytes for part in self.index.parts)

    def updated(self, reads: ViewReads, segments: Segments) -> "Snapshot":
        """At the cost of the conversations that differ."""
        catalog = reads.catalog
        changed = catalog.since(self.catalog) | {key: catalog.get(key) for key in self.overtaken.copy()}
        if (only := reads.filter.conversations) is not None:
            changed = {key: changed[key] for key in only if key in changed}
        if not changed:
            self.catalog = catalog
            return self
        segments.update(reads, changed)
        while keys := self.index.conversations_outside(segments.segments) - changed.keys():
            segments.update(reads, moved := {key: catalog.get(key) for key in keys})
            changed |= moved
        now = {key: listed and segments.contents.get(key) for key, listed in changed.items()}
        index = self.index.changed({key: segments.blocks(its) if its else () for key, its in now.items()})
        pairs = zip(changed.items(), now.values(), strict=True)
        return Snapshot(
            index,
            catalog,
            self.totals.changed(now, index),
            self.remembered.unless_full(),
            self.people and (None, self.people[1]),
            {key for (key, listed), its in pairs if listed and not (its and its.revision == listed.revision)},
        )


class Corpus:
    """What one request reads from."""

    def __init__(self, reads: ViewReads, snapshot: Snapshot) -> None:
        self.reads, self._snapshot = reads, snapshot
        self.index, self.totals = snapshot.index, snapshot.totals
        self.titles = Titles(reads.catalog, self.totals.conversations)
        self.today = reads.filter.until or self.index.last_day
        """The day that "last week" counts from: the view's last, not the clock's."""

    @cached_property
    def people(self) -> People:
        snapshot, aliases = self._snapshot, self.reads.aliases
        uses = NameUses(self.reads, self.index, self.totals, snapshot.remembered, snapshot.overtaken)
        holding_for, known = snapshot.people or (None, None)
        if known is None or holding_for != aliases:
            known = PeopleCache.of(uses, aliases, known)
            snapshot.people = aliases, known
        return People(uses, known)

    def reads_of(self, turns: Collection[str]) -> ViewReads:
        """For a query that needs only the conversations of these turns."""
        return self.reads.within(self.index.conversations_of(turns).values())

    def cited(self, turns: Iterable[str], asserting: Collection[str] = ()) -> Cited:
        """These turns, and the assertions of those in `asserting`."""
        keys = {*turns, *asserting}
        return cited_turns(self.reads_of(keys), keys, asserting)

    def quotable(self, turns: Collection[str], read: Iterable[StoredPassage]) -> dict[str, Quotable]:
        """These turns, by key. Those that have been `read` whole take no query."""
        found = {}
        for each in (each for each in read if each.key in turns and each.whole is not None):
            its, listed = (
                self.totals.conversations[each.conversation],
                self.reads.catalog.get(each.conversation),
            )
            found[each.key] = each.quotable(its.id, listed.title if listed and listed.has_title else None)
        unread = [key for key in turns if key not in found]
        return found | self.cited(unread).turns if unread else found
