"""Finds the conversations that a question calls by their titles."""

from collections import Counter
from collections.abc import Container, Iterable
from itertools import chain
from typing import NamedTuple

from kgstore.graph.read.catalog import Catalog

_LEAST_SHARE = 0.5


class Titled(NamedTuple):
    conversations: dict[str, float]
    """By key, the share of its title that the question has."""
    terms: frozenset[str]
    """The question's terms that are in those titles."""


class Titles(NamedTuple):
    catalog: Catalog
    counting: Container[str]
    """The keys of the conversations that the filter leaves a turn of."""

    def among(self, terms: Iterable[str]) -> Titled:
        """The conversations that have at least half of their title in `terms`."""
        asked, shares, used = frozenset(terms), {}, set[str]()
        for group in self.catalog.groups.values():
            held, fewest = group.title_terms
            if len(found := asked & held) >= _LEAST_SHARE * fewest:
                counts = Counter(chain.from_iterable(map(group.by_title_term.__getitem__, found)))
                for (key, size), count in counts.items():
                    if count >= _LEAST_SHARE * size and key in self.counting:
                        shares[key] = count / size
                        used.update(group.conversations[key].title_terms.split())
        return Titled(shares, asked & used)
