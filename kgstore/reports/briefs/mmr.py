"""Maximal marginal relevance: chooses items one by one, each for what it adds to those before it."""

from collections.abc import Hashable, Iterable, Iterator, Set
from typing import Generic, NamedTuple, TypeVar

Item = TypeVar("Item")

_OVERLAP_PENALTY = 2.0
"""What a candidate loses if earlier choices have all its terms."""


class MmrCandidate(NamedTuple, Generic[Item]):
    item: Item
    weight: float
    terms: Set[str]
    origin: Hashable
    """Only one candidate of an origin, such as a turn, is chosen."""
    group: Hashable = None
    group_penalty: float = 0.0
    """What the candidate loses for each earlier choice in its group."""


def mmr_order(candidates: Iterable[MmrCandidate[Item]]) -> Iterator[Item]:
    """The items, best first. Of candidates with the same terms, only one is chosen."""
    left = [(candidate.weight, candidate) for candidate in candidates]
    covered: set[str] = set()
    while left:
        _, best = max(left, key=lambda pair: pair[0] - _OVERLAP_PENALTY * _overlap(pair[1].terms, covered))
        yield best.item
        covered |= best.terms
        left = [
            (weight - candidate.group_penalty * (candidate.group == best.group), candidate)
            for weight, candidate in left
            if candidate.origin != best.origin and candidate.terms != best.terms
        ]


def _overlap(terms: Set[str], covered: Set[str]) -> float:
    return (len(terms & covered) / (len(terms) + 1)) ** 2
