"""How each method ranks what it found."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from kgstore.inference.answering import AnswerModels
from kgstore.recall.question import Question
from kgstore.recall.rank.fusion import Ranked, explained, rank
from kgstore.recall.rank.hits import Hit
from kgstore.recall.rank.pagerank import by_mass
from kgstore.recall.rank.reranking import second_signals
from kgstore.recall.rank.signals import signals
from kgstore.recall.retrieve.facts import Facts
from kgstore.recall.retrieve.retriever import Retrieved
from kgstore.recall.retrieve.subgraph import Subgraph
from kgstore.recall.retrieve.walk import turns_behind
from kgstore.recall.weights import Weights

_SAME_TURN = 2.0
"""What a turn that has the whole focus adds to the fit of its assertions."""


@dataclass(frozen=True)
class Scorers:
    """All that ranking and answering go by, besides what was found."""

    weights: Weights
    models: Callable[[], AnswerModels]
    """Called only when a model is needed, since the first call may fetch them."""


@dataclass(frozen=True)
class Ranking:
    hits: Sequence[Hit]
    """The evidence, best first."""
    candidates: Sequence[Ranked] = ()
    """In the order of the fused score, to take an answer from."""
    graph_answers: bool = True
    """The assertions that were found are the answer, so no model runs."""


def by_fit(question: Question, found: Retrieved, scorers: Scorers, k: int) -> Ranking:
    """By the best fit of a turn's assertions, and by how much of the focus the turn itself has."""
    fits = dict(turns_behind(found.facts.walked, question))
    answering = {support.turn for match in found.facts.matches for support in match.edge.supports}
    hits = []
    for key in dict.fromkeys([*fits, *found.same_turn]):
        cover, edge = found.same_turn.get(key) or (0.0, fits[key].edge)
        signals = {"walk": fits[key].fit if key in fits else 0.0, "same turn": _SAME_TURN * cover}
        edges = (str(fits[key].edge if key in fits else edge),)
        hits.append(
            Hit(key, sum(signals.values()), {name: part for name, part in signals.items() if part}, edges)
        )
    # Those that answer keep the walk's order, a relation at a time.
    first = [hit for hit in hits if hit.turn in answering]
    rest = sorted((hit for hit in hits if hit.turn not in answering), key=lambda hit: -hit.score)
    return Ranking([*first, *rest][:k])


def without_models(question: Question, found: Retrieved, scorers: Scorers, k: int) -> Ranking:
    weights = scorers.weights.first
    ranked = rank(question, zip(found.candidates, signals(question, found), strict=True), weights)
    return Ranking(explained(ranked, weights, found.facts, k), ranked, _is_borne_out(found.facts, ranked))


def by_fusion(question: Question, found: Retrieved, scorers: Scorers, k: int) -> Ranking:
    first, weights = without_models(question, found, scorers, k), scorers.weights.second
    if first.graph_answers or question.keeps_to_period or not first.candidates:
        return first
    ranked = reranked(question, found, first.candidates, scorers)
    return Ranking(explained(ranked, weights, found.facts, k), ranked, graph_answers=False)


def reranked(
    question: Question, found: Retrieved, ranked: Sequence[Ranked], scorers: Scorers
) -> list[Ranked]:
    measured = second_signals(question, found, ranked, scorers.models().relevance)
    return rank(question, measured, scorers.weights.second)


def by_pagerank(question: Question, found: Retrieved, scorers: Scorers, k: int) -> Ranking:
    # PageRank follows the names itself, so its seeds are ranked as if there were none.
    seeds = without_models(question, replace(found, subgraph=Subgraph(), linked={}), scorers, k).candidates
    return replace(by_fusion(question, found, scorers, k), hits=by_mass(found.subgraph, seeds, k))


def _is_borne_out(facts: Facts, ranked: Sequence[Ranked]) -> bool:
    """Whether the assertions tell what is current, or are exact and said by one of the best turns.

    The turn that tells of the first or the last time need not be among the best.
    """
    turns = {support.turn for match in facts.matches for support in match.edge.supports}
    anybody_may_tell = facts.question.kind == "who" or not facts.question.people
    theirs = [each for each in ranked if each.signals["speaker"] or anybody_may_tell]
    best = {each.turn.key for each in theirs[: len(facts.matches)]}
    return facts.are_settled or (bool(turns & best or facts.question.order) and facts.are_exact)
