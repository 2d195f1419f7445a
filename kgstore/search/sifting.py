"""Guesses from the sketches alone how passages will rank, so that few need be read from the database."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from kgstore.graph.sketches import hashes_of
from kgstore.search.best import Scored
from kgstore.search.index import Best, Index
from kgstore.search.part import OUTSIDE, Circumstances, among
from kgstore.search.surroundings import Sought, around, measure

_NEAR = 8
"""In passages: how far from a seed a candidate may be."""

# From a softmax regression on the first ranking's best eight, over the question sets. Those have no titles.
_WORDS, _MEANING, _LENGTH = 0.75, 5.75, 0.55
_SURROUNDINGS = np.array([4.7, 0.8, 0, 3.5, 0, 0])
_CIRCUMSTANCES = {"speakers": 1.7, "days": 3.2, "conversations": 2.0}


class Sieve(NamedTuple):
    """What a question looks for."""

    sought: Sought
    named: Circumstances
    embedder: str
    signs: bytes


def sift(index: Index, sieve: Sieve, seeds: Sequence[Best], others: Sequence[Best], limit: int) -> list[Best]:
    """The most promising of the `seeds`, the turns near them, and the `others`."""
    places = index.places([*seeds, *others])
    centres = places[: len(seeds)]
    places = np.union1d(around(centres[centres != OUTSIDE], _NEAR), places[places != OUTSIDE])
    if not (found := list(index.layout.rows(places)) if len(places) else []):
        return []
    surroundings = measure(index.layout, np.concatenate([places[at] for _, at, _ in found]), sieve.sought)
    worths = np.split(surroundings @ _SURROUNDINGS, np.cumsum([len(at) for _, at, _ in found[:-1]]))
    weights, hashes, words = sieve.sought.terms.values(), hashes_of(sieve.sought.terms), []
    for (part, _, rows), worth in zip(found, worths, strict=True):
        segment, held = part.segment, np.zeros(len(rows))
        for weight, postings in zip(weights, part.passages.having(hashes), strict=True):
            held += weight * among(rows, postings)
        words.append(index.for_its_length(held, segment.passages, rows))
        worth += _LENGTH * np.log1p(segment.passages.heads["length"][rows])
        if segment.embedder == sieve.embedder:
            worth += _MEANING * (1 - segment.distances(sieve.signs, rows) / (4 * len(sieve.signs)))
        for circumstance, met in part.met(rows, sieve.named):
            worth += _CIRCUMSTANCES[circumstance] * met
    most = max(each.max() for each in words) or 1.0
    scored = (
        Scored(part.segment, part.segment.passages, rows, -(worth + _WORDS * its / most).round(9))
        for (part, _, rows), worth, its in zip(found, worths, words, strict=True)
    )
    return index.best(scored, limit)
