"""What each method retrieves for a question."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice

from kgstore.graph.read.turns import WantedPassages
from kgstore.index import TitleMatches
from kgstore.recall.corpus import Corpus
from kgstore.recall.question import Question
from kgstore.recall.retrieve.candidates import Candidate, CandidateSearch
from kgstore.recall.retrieve.facts import Facts, find_facts
from kgstore.recall.retrieve.limits import Limits, WalkLimits
from kgstore.recall.retrieve.same_turn import SameTurn, asserted_in_matching_turns
from kgstore.recall.retrieve.seeds import grow_subgraph, seed_turns
from kgstore.recall.retrieve.slot_values import other_relations
from kgstore.recall.retrieve.subgraph import Subgraph
from kgstore.recall.retrieve.walk import turns_behind

_FROM_WALK, _FROM_NAMES = 20, 10
"""How many turns become candidates because the walk found them, and because shared names lead to them."""
_LINKING_SEEDS = 5


@dataclass(frozen=True)
class Retrieved:
    """All that ranking needs."""

    facts: Facts
    idf: Mapping[str, float]
    """BM25's weight of each of the question's terms that some turn has."""
    weights: Mapping[str, float]
    """The smoothed IDF of each of the question's keywords."""
    titled: TitleMatches
    other_relations: frozenset[str] = frozenset()
    """The relations whose values cannot be the answer."""
    candidates: Sequence[Candidate] = ()
    rarity: Mapping[str, float] = field(default_factory=dict)
    """The smoothed IDF of every term in the candidates."""
    same_turn: Mapping[str, SameTurn] = field(default_factory=dict)
    subgraph: Subgraph = field(default_factory=Subgraph)
    linked: Mapping[str, float] = field(default_factory=dict)
    """By turn key, the mass that the best matches pass to it through the names that they share."""


def for_walk(corpus: Corpus, question: Question, k: int) -> Retrieved:
    retrieved = _facts(corpus, question, WalkLimits.for_walk_alone(k))
    if len(retrieved.facts.matches) >= k:
        return retrieved
    return replace(retrieved, same_turn=asserted_in_matching_turns(corpus, question))


def for_search(corpus: Corpus, question: Question, k: int) -> Retrieved:
    return _facts_and_candidates(corpus, question, Limits.for_search(k))


def for_fusion(corpus: Corpus, question: Question, k: int) -> Retrieved:
    return _facts_and_candidates(corpus, question, Limits.for_fusion(k))


def for_pagerank(corpus: Corpus, question: Question, k: int) -> Retrieved:
    return _facts_and_candidates(corpus, question, Limits.for_pagerank(k))


def _facts(corpus: Corpus, question: Question, limits: WalkLimits) -> Retrieved:
    return Retrieved(
        find_facts(corpus, question, limits),
        idf=corpus.index.bm25_idf(question.keywords or question.terms),
        weights=corpus.index.smoothed_idf(question.keywords),
        titled=corpus.index.title_matches(question.terms),
        other_relations=other_relations(question, corpus.slots),
    )


def _facts_and_candidates(corpus: Corpus, question: Question, limits: Limits) -> Retrieved:
    retrieved = _facts(corpus, question, limits.walk)
    if not (question.words or question.period):
        return retrieved
    search = CandidateSearch(corpus, question, retrieved.idf, retrieved.weights, retrieved.titled)
    from_walk = [key for key, _ in islice(turns_behind(retrieved.facts.walked, question), _FROM_WALK)]
    candidates = search.read(search.find(limits)._replace(turns=from_walk))

    subgraph = grow_subgraph(corpus, question, candidates, limits)
    linked = subgraph.through_names(seed_turns(question, candidates, _LINKING_SEEDS))
    named = subgraph.from_question_names() if limits.follows_question_names else {}
    flows = {key: linked.get(key, 0.0) + named.get(key, 0.0) for key in linked | named}
    best = sorted(flows, key=lambda key: (-flows[key], key))[:_FROM_NAMES]
    if unread := {key for key in best if flows[key] >= limits.min_flow} - {turn.key for turn in candidates}:
        candidates += search.read(WantedPassages(turns=unread))

    rarity = corpus.index.smoothed_idf(term for candidate in candidates for term in candidate.terms)
    return replace(retrieved, candidates=candidates, rarity=rarity, subgraph=subgraph, linked=linked)
