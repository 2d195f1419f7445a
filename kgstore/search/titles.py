"""Finds the conversations that a question calls by their titles."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from itertools import chain
from typing import NamedTuple

_LEAST_SHARE = 0.5


class Titled(NamedTuple):
    conversations: dict[str, float]
    """By key, the share of its title that the question has."""
    terms: frozenset[str]
    """The question's terms that are in those titles."""


@dataclass(frozen=True)
class Titles:
    _having: Mapping[str, Mapping[str, int]] = field(default_factory=dict)
    """By term and conversation, how many terms its title has."""

    def changed(self, titles: Iterable[tuple[str, str, str]]) -> "Titles":
        """Each is a conversation's key, then its title's terms before and now, with spaces between."""
        changed: dict[str, dict[str, int]] = {}
        for key, before, now in titles:
            if before != now:
                terms = now.split()
                for term in before.split() + terms:
                    if term not in changed:
                        changed[term] = dict(self._having.get(term, ()))
                    changed[term].pop(key, None)
                for term in terms:
                    changed[term][key] = len(terms)
        return Titles({**self._having, **changed}) if changed else self

    def among(self, terms: Iterable[str]) -> Titled:
        """The conversations that have at least half of their title in `terms`."""
        having = {term: self._having[term] for term in terms if term in self._having}
        counts = Counter(chain.from_iterable(each.items() for each in having.values()))
        named = {key: count / size for (key, size), count in counts.items() if count >= _LEAST_SHARE * size}
        return Titled(
            named, frozenset(term for term, its in having.items() if not its.keys().isdisjoint(named.keys()))
        )
