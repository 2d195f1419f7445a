"""A view of a space: which conversations some readers may read, and the only way to read them."""

from collections.abc import Iterable
from copy import copy
from dataclasses import replace
from typing import NamedTuple, Self

from kgstore.graph.connection import Row
from kgstore.graph.database import Database
from kgstore.graph.edges import Edge
from kgstore.graph.keys import Keys
from kgstore.graph.read.catalog import Catalog, CatalogEntry, look_up
from kgstore.graph.read.filter import Filter
from kgstore.graph.rows import EmbeddingModel


class ViewAlias(NamedTuple):
    name: str
    other: str
    apart: bool


class ViewReads:
    """A view for the length of one request. Every query in `cypher/read/` gets its conversations.

    It also gets its readers, so that a query which returns text can test their grants itself.
    """

    def __init__(
        self, database: Database, keys: Keys, readers: frozenset[str] | None, known: Catalog
    ) -> None:
        """With no `readers`, it is the owner's. What is `known` of the view from before only saves time."""
        self.database, self.keys, self.filter = database, keys, Filter()
        self.readers = readers
        """`everyone` is among them."""
        self._reader_keys = None if readers is None else sorted(map(keys.reader, readers))
        self.catalog, row = look_up(database, keys, self.readers, known)
        self.aliases = frozenset(ViewAlias._make([*each["names"], each["apart"]]) for each in row["aliases"])
        self.model = EmbeddingModel(*row["model"]) if row["model"] else None
        """The space's."""
        self._only: frozenset[str] | None = None
        self._keys: list[str] | None = None
        self._revisions: dict[str, str] | None = None

    def filtered(self, filter: Filter) -> Self:
        """The same view at the same moment. A conversation that it lacks is as one that does not exist."""
        narrowed = copy(self) if filter.conversations is None else self.within(filter.conversations)
        narrowed.filter = filter
        return narrowed

    def within(self, conversations: Iterable[str]) -> Self:
        """For a query that needs only these, and so need not be sent all the keys of a large view."""
        narrowed = copy(self)
        narrowed._only = frozenset(filter(self.listed, set(conversations)))
        narrowed._keys = narrowed._revisions = None
        return narrowed

    def listed(self, key: str) -> CatalogEntry | None:
        """None for a conversation that is not in the view, or that the filter leaves out."""
        return self.catalog.get(key) if self._only is None or key in self._only else None

    @property
    def conversations(self) -> list[str]:
        """Their keys, in order."""
        if self._keys is None:
            self._keys = sorted(
                (key for key, _ in self.catalog.items()) if self._only is None else self._only
            )
        return self._keys

    @property
    def revisions(self) -> dict[str, str]:
        if self._revisions is None:
            self._revisions = {
                key: its.revision for key in self.conversations if (its := self.catalog.get(key))
            }
        return self._revisions

    def read(self, query: str, /, **parameters: object) -> list[Row]:
        """The rows of `cypher/read/<query>.cypher`, for this view."""
        return self.database.read(
            f"read/{query}",
            conversations=self.conversations,
            readers=self._reader_keys,
            filter=self.filter.parameter(),
            **parameters,
        )

    def edge(self, assertion: Row) -> Edge | None:
        """With the sayings that the filter admits and whose turns still exist, if there are any."""
        edge, deleted = Edge.from_row(assertion), set(assertion["deleted"])
        if self.filter.admits_all and not deleted:
            return edge
        supports = tuple(
            support
            for support in edge.supports
            if support.turn not in deleted and self.filter.admits(support.speaker, support.at)
        )
        return replace(edge, supports=supports) if supports else None

    def edges(self, rows: Iterable[Row]) -> list[Edge]:
        """The edges in the `assertion` column of `rows`."""
        return [edge for row in rows if (edge := self.edge(row["assertion"]))]
