"""The turns worth ranking: those near a question in words or in meaning, and their neighbours."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from statistics import fmean

from kgstore.graph.keys import handle
from kgstore.graph.records import moment_from
from kgstore.graph.sketches import Circumstances
from kgstore.graph.view import ViewReads
from kgstore.language.embedding import Embedder, cosine, likeness, signs
from kgstore.language.terms import stem
from kgstore.model import Role
from kgstore.recall.question import Question

BY_TERMS = 40
BY_MEANING = 80
WITH_NEIGHBOURS = 8
"""From each of the two lists, so many turns bring the two before and the two after them."""

_K1, _B = 1.2, 0.5
_TERMS_BOOST, _SIGNS_BONUS = 1.5, 0.04
_FRAMING_WEIGHT = 0.3
_CHARACTERS = 2_000


@dataclass(frozen=True, eq=False, slots=True)
class Candidate:
    key: str
    conversation: str
    speaker: str
    speaker_id: str | None
    role: Role
    text: str
    """Its beginning, if it is very long."""
    follows: str | None
    sitting: str
    depth: int
    length: int
    matched: list[str]
    """The terms of the question's focus that it has, with repeats."""
    assertions: list[tuple[bool, bool]]
    """For each: whether it is about somebody that the question names, and whether it is in the past."""
    at: datetime | None
    bm25: float
    cosine: float
    likeness: float
    """How near, on average by weight, the question's words come to words of its own."""
    least_likeness: float
    """How near the one that does worst comes."""


_FIELDS = Candidate.__match_args__[: Candidate.__match_args__.index("at")]
"""Those that `candidates.cypher` returns as they are, in its order."""


def gather(
    reads: ViewReads, question: Question, embedder: Embedder, extra: Iterable[str] = (), k: int = 0
) -> list[Candidate]:
    """The candidates, by key, with the turns whose keys are in `extra`. At least `k` if the view has them."""
    if not reads.conversations or not (question.words or question.period):
        return []
    sketches, named = reads.sketches(), Circumstances(question.speakers, question.told_between)
    weights = idf(reads, question.focus or question.terms)
    mean_length = max(reads.totals.length / max(reads.totals.turns, 1), 1.0)
    by_terms = sketches.matching(weights, mean_length, named, _TERMS_BOOST, max(BY_TERMS, k))
    vector, asked, word_vectors = embedder.encode(question.spoken)
    by_meaning = sketches.nearest(embedder.digest, signs(vector), named, _SIGNS_BONUS, max(BY_MEANING, k))
    rows = reads.read(
        "candidates",
        keys=sorted({*by_terms, *by_meaning, *extra}),
        around=sorted({*by_terms[:WITH_NEIGHBOURS], *by_meaning[:WITH_NEIGHBOURS]}),
        terms=list(weights),
        speakers=sorted(map(handle, question.speakers)),
        embedder=embedder.digest,
        characters=_CHARACTERS,
    )[0]["turns"]
    telling = reads.weights(question.focus)
    shares = [telling.get(stem(word), _FRAMING_WEIGHT) for word in asked]
    candidates = []
    for *fields, at, packed, word_signs in rows:
        turn = dict(zip(_FIELDS, fields, strict=True))
        nearest = likeness(word_vectors, word_signs)
        candidates.append(
            Candidate(
                **turn,
                at=moment_from(at),
                bm25=bm25(turn["matched"], turn["length"] / mean_length, weights),
                cosine=cosine(packed, vector) if packed else 0.0,
                likeness=fmean(nearest, shares) if nearest else 0.0,
                least_likeness=min(nearest, default=0.0),
            )
        )
    return candidates


def idf(reads: ViewReads, terms: Iterable[str]) -> dict[str, float]:
    """BM25's weight of each term that some turn of the view has."""
    turns = reads.totals.turns
    return {
        term: math.log(1 + (max(turns - df, 0) + 0.5) / (df + 0.5))
        for term, df in reads.frequencies(terms).items()
        if df
    }


def bm25(matched: Sequence[str], relative_length: float, weights: Mapping[str, float]) -> float:
    saturation = _K1 * (1 - _B + _B * relative_length)
    return sum(
        weight * count * (_K1 + 1) / (count + saturation)
        for term, weight in weights.items()
        if (count := matched.count(term))
    )
