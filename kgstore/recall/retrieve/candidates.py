"""The passages worth ranking: those that match a question in words or in meaning, and their neighbours."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from operator import mul

from kgstore.graph.read.turns import StoredPassage, WantedPassages, stored_passages
from kgstore.index import PassageQuery, Surroundings, TitleMatches
from kgstore.inference.embedder import cosines_to, max_sim, signs
from kgstore.language.terms import stem
from kgstore.recall.corpus import Corpus
from kgstore.recall.question import Question
from kgstore.recall.retrieve.limits import Limits
from kgstore.recall.weights import fitted

_SEEDS_BY_MEANING = 20
"""How many of the best turns by meaning have their neighbours preranked, as all the best by terms do."""
_K1, _B = 1.2, 0.5
_TERMS_BOOST, _MEANING_BONUS = 1.5, 0.04
_NON_KEYWORD_WEIGHT = 0.3
_SAME_WORD = 0.7
"""About the `max_sim` of a word to itself in another sentence. Its other spellings get that too."""
_MAX_PEOPLE = 8


@dataclass(frozen=True, eq=False)
class Candidate(StoredPassage):
    """A passage, with the features that ranking's signals are made from."""

    matched: frozenset[str]
    """The question's terms that the passage has."""
    bm25: float
    cosine: float
    max_sim: float
    """The weighted mean, over the question's words, of the similarity to the passage's nearest word."""
    around: Surroundings
    title: float
    """The share of its conversation's title that the question has."""


class CandidateSearch:
    """Embeds a question once, then finds and reads its candidates."""

    def __init__(
        self,
        corpus: Corpus,
        question: Question,
        idf: Mapping[str, float],
        keyword_weights: Mapping[str, float],
        titled: TitleMatches,
    ) -> None:
        embedder = corpus.embedder()
        self._corpus, self._title_shares = corpus, titled.conversations
        self._vector, words, self._word_vectors = embedder.encode(question.spoken)
        self._word_terms = list(map(stem, words))
        self._word_weights = [keyword_weights.get(term, _NON_KEYWORD_WEIGHT) for term in self._word_terms]
        self._query = PassageQuery(
            idf,
            embedder.digest,
            signs(self._vector),
            question.speakers,
            question.days,
            titled.conversations,
            people=[person.names for person in question.people[:_MAX_PEOPLE]],
        )

    def find(self, limits: Limits) -> WantedPassages:
        """Chooses passages from the index alone."""
        index, query = self._corpus.index, self._query
        by_terms = index.by_terms(query, _TERMS_BOOST, limits.by_terms)
        by_meaning = index.by_meaning(query, _MEANING_BONUS, limits.by_meaning)
        seeds, others = [*by_terms, *by_meaning[:_SEEDS_BY_MEANING]], by_meaning[_SEEDS_BY_MEANING:]
        preranked = index.prerank(query, seeds, others, fitted().prerank, limits.read_preranked)
        centres = [
            *preranked[: limits.preranked_centres],
            *by_terms[: limits.seed_centres],
            *by_meaning[: limits.seed_centres],
        ]
        return WantedPassages(
            [*preranked, *by_terms[: limits.read_by_terms], *by_meaning[: limits.read_by_meaning]],
            centres=[centre.turn for centre in centres],
            steps=limits.steps,
        )

    def read(self, wanted: WantedPassages) -> list[Candidate]:
        """Reads passages from the database and computes their features. They are sorted by key."""
        index, query, idf = self._corpus.index, self._query, self._query.terms
        reads = self._corpus.reads_of({*wanted.turns, *(key for key, _ in wanted.passages)})
        synonyms = {term for groups in index.synonyms.values() for group in groups for term in group}
        terms = [*idf, *sorted(synonyms - idf.keys())]
        passages = stored_passages(reads, wanted, terms=terms, embedder=query.embedder)
        surroundings = index.surroundings(query, [(passage.key, passage.number) for passage in passages])
        cosines = cosines_to(self._vector, [passage.vector for passage in passages])
        max_sims = max_sim(self._word_vectors, [passage.word_signs or b"" for passage in passages])
        total_weight = math.fsum(self._word_weights) or 1.0
        candidates = []
        for passage, around, cosine, by_word in zip(passages, surroundings, cosines, max_sims, strict=True):
            if implied := index.implied_by(passage.terms):
                passage = replace(passage, terms=[*passage.terms, *implied])
                pairs = zip(self._word_terms, by_word, strict=True)
                by_word = [_SAME_WORD if term in implied else similarity for term, similarity in pairs]
            matched = [term for term in passage.terms if term in idf]
            candidates.append(
                Candidate(
                    **vars(passage),
                    matched=frozenset(matched),
                    bm25=bm25(matched, passage.length / index.mean_length, idf),
                    cosine=cosine,
                    max_sim=math.fsum(map(mul, by_word, self._word_weights)) / total_weight,
                    around=around,
                    title=self._title_shares.get(passage.conversation, 0.0),
                )
            )
        return candidates


def bm25(matched: Sequence[str], relative_length: float, idf: Mapping[str, float]) -> float:
    saturation = _K1 * (1 - _B + _B * relative_length)
    return sum(
        weight * count * (_K1 + 1) / (count + saturation)
        for term, weight in idf.items()
        if matched and (count := matched.count(term))
    )
