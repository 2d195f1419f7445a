"""Fused recall: every signal of a turn, in one weighted sum."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import islice

from kgstore.graph.view import ViewReads
from kgstore.language.embedding import Embedder
from kgstore.recall.candidates import Candidate, gather, idf
from kgstore.recall.question import Question
from kgstore.recall.signals import Signals, signals
from kgstore.recall.walk import Step, cited_turns
from kgstore.recall.weights import weighted

_FROM_WALK = 20
_SAME_SITTING = 0.5
"""What a turn loses, when a set is wanted, for each better one of its sitting: they tend to restate."""


@dataclass(frozen=True, eq=False)
class Ranked:
    turn: Candidate
    signals: Signals
    score: float


def measure(
    reads: ViewReads, question: Question, embedder: Embedder, walked: list[list[Step]], k: int
) -> list[tuple[Candidate, Signals]]:
    """The candidates with their signals."""
    fits: dict[str, float] = {}
    for step in (step for relation in walked for step in relation):
        for saying in step.edge.sayings:
            fits[saying.turn] = max(step.fit, fits.get(saying.turn, 0.0))
    reached = [key for key, _ in islice(cited_turns(walked, question), _FROM_WALK)]
    candidates = gather(reads, question, embedder, reached, k)
    weights = idf(reads, question.focus or question.terms)
    return list(zip(candidates, signals(question, candidates, weights, fits), strict=True))


def rank(
    measured: Sequence[tuple[Candidate, Signals]], weights: Mapping[str, float], wants_set: bool
) -> list[Ranked]:
    """Best first, ties by key."""
    ranked = _best_first([Ranked(turn, found, weighted(weights, found)) for turn, found in measured])
    if not wants_set:
        return ranked
    better: Counter[str] = Counter()
    spread = []
    for each in ranked:
        spread.append(Ranked(each.turn, each.signals, each.score - _SAME_SITTING * better[each.turn.sitting]))
        better[each.turn.sitting] += 1
    return _best_first(spread)


def _best_first(ranked: list[Ranked]) -> list[Ranked]:
    return sorted(ranked, key=lambda each: (-each.score, each.turn.key))
