"""The turns worth ranking: those near a question in words or in meaning, and their neighbours."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from operator import mul

from kgstore.graph.read.turns import StoredPassage, Wanted, stored_passages
from kgstore.inference.embedder import Embedder, cosines_to, max_sim, signs
from kgstore.language.terms import stem
from kgstore.recall.corpus import Corpus
from kgstore.recall.question import Question
from kgstore.search.part import Circumstances
from kgstore.search.sifting import Sieve, sift
from kgstore.search.surroundings import Sought, Surroundings
from kgstore.search.titles import Titled

BY_TERMS, _BY_TERMS_FOR_A_SEARCH = 40, 5
BY_MEANING, _SEEDS_BY_MEANING = 80, 20
SIFTED, SIFTED_FOR_A_SEARCH = 90, 50
WITH_NEIGHBOURS = 8
"""So many of the best turns bring those beside them, and their threads."""

_K1, _B = 1.2, 0.5
_TERMS_BOOST, _SIGNS_BONUS = 1.5, 0.04
_FRAMING_WEIGHT = 0.3
_MAX_PEOPLE = 8


@dataclass(frozen=True, eq=False)
class Candidate(StoredPassage):
    matched: frozenset[str]
    """Those of the question's terms that it has."""
    bm25: float
    cosine: float
    max_sim: float
    """How near, on average by weight, the question's words come to words of its own."""
    least_max_sim: float
    """How near the one that does worst comes."""
    around: Surroundings
    title: float
    """The share of its conversation's title that the question has."""


class Gatherer:
    """Finds one question's candidates."""

    def __init__(self, corpus: Corpus, question: Question, titled: Titled, embedder: Embedder) -> None:
        self._corpus, self._question, self._embedder = corpus, question, embedder.digest
        self._titled = titled.conversations
        self._weights = corpus.index.idf(question.keywords or question.terms)
        self._mean_length = corpus.index.mean_length
        self._vector, self._words, self._word_vectors = embedder.encode(question.spoken)
        self._sought = Sought(self._weights, [person.names for person in question.people[:_MAX_PEOPLE]])

    def nearest(self, extra: Iterable[str], k: int, *, few: bool) -> list[Candidate]:
        """By key, with the turns whose keys are in `extra`. At least `k` if the view has them.

        `few` are enough where no reranker follows, and are read in a third of the time.
        """
        index, question, asked = self._corpus.index, self._question, signs(self._vector)
        named = Circumstances(question.speakers, question.days.told if question.days else None, self._titled)
        by_terms = index.matching(self._weights, named, _TERMS_BOOST, max(BY_TERMS, k))
        by_meaning = index.nearest(self._embedder, asked, named, _SIGNS_BONUS, max(BY_MEANING, k))
        sifted = sift(
            index,
            Sieve(self._sought, named, self._embedder, asked),
            [*by_terms, *by_meaning[:_SEEDS_BY_MEANING]],
            by_meaning[_SEEDS_BY_MEANING:],
            max(SIFTED_FOR_A_SEARCH, k + 20) if few else SIFTED,
        )
        if few:  # The best by words alone may have the one rare word that matters, such as a ticket's number.
            passages, best = (
                [*sifted, *by_terms[:_BY_TERMS_FOR_A_SEARCH]],
                sifted[:WITH_NEIGHBOURS],
            )
        else:
            passages = [*by_terms, *by_meaning, *sifted]
            best = [*by_terms[:WITH_NEIGHBOURS], *by_meaning[:WITH_NEIGHBOURS]]
        return self.measured(
            Wanted(passages, list(extra), [each.turn for each in best], steps=1 if few else 2)
        )

    def measured(self, wanted: Wanted) -> list[Candidate]:
        index, question, weights = self._corpus.index, self._question, self._weights
        turns = stored_passages(
            self._corpus.reads_of({*wanted.turns, *(key for key, _ in wanted.passages)}),
            wanted,
            terms=list(weights),
            speakers=question.speakers,
            embedder=self._embedder,
        )
        telling = index.weights(question.keywords)
        shares = [telling.get(stem(word), _FRAMING_WEIGHT) for word in self._words]
        candidates = []
        surroundings = index.surroundings([(turn.key, turn.number) for turn in turns], self._sought)
        cosines = cosines_to(self._vector, [turn.vector for turn in turns])
        likenesses = max_sim(self._word_vectors, [turn.word_signs or b"" for turn in turns])
        for turn, around, cosine, nearest in zip(turns, surroundings, cosines, likenesses, strict=True):
            matched = [term for term in turn.terms if term in weights]
            candidates.append(
                Candidate(
                    **vars(turn),
                    matched=frozenset(matched),
                    bm25=bm25(matched, turn.length / self._mean_length, weights),
                    cosine=cosine,
                    max_sim=math.fsum(map(mul, nearest, shares)) / (math.fsum(shares) or 1.0),
                    least_max_sim=min(nearest, default=0.0),
                    around=around,
                    title=self._titled.get(turn.conversation, 0.0),
                )
            )
        return candidates


def bm25(matched: Sequence[str], relative_length: float, weights: Mapping[str, float]) -> float:
    saturation = _K1 * (1 - _B + _B * relative_length)
    return sum(
        weight * count * (_K1 + 1) / (count + saturation)
        for term, weight in weights.items()
        if matched and (count := matched.count(term))
    )
