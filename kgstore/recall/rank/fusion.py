"""Fused recall: every signal of a passage, in one weighted sum."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from kgstore.recall.question import Question
from kgstore.recall.rank.hits import Hit
from kgstore.recall.rank.signals import only_asks
from kgstore.recall.retrieve.candidates import Candidate
from kgstore.recall.retrieve.facts import Facts
from kgstore.recall.retrieve.selection import is_open
from kgstore.recall.weights import Signals, weighted

_CURRENT = 10.0
"""Added to the turns that tell what is current, so that they come before those that they replaced."""
_RECENT, _RECENT_STATE = 2.0, 5.0
"""When the latest is wanted, the newest of the passages within this of the best gains as much.

A new state has fewer of the question's words than a new value has: "still blocked?" is answered by "shipped".
"""
_MIN_REPLY_TERMS = 3


@dataclass(frozen=True, eq=False)
class Ranked:
    turn: Candidate
    signals: Signals
    score: float
    by_rule: Signals = field(default_factory=dict)
    """The parts of the score that no weight gave."""

    def plus(self, reason: str, amount: float) -> "Ranked":
        return Ranked(self.turn, self.signals, self.score + amount, {**self.by_rule, reason: amount})


def rank(
    question: Question, measured: Iterable[tuple[Candidate, Signals]], weights: Mapping[str, float]
) -> list[Ranked]:
    """Best first, ties by key."""
    ranked = _best_first(
        Ranked(turn, signals, weighted(weights, signals))
        for turn, signals in measured
        if signals["date"] or not question.keeps_to_period
    )
    if question.wants_latest:
        return _best_first(_by_time(ranked, _RECENT_STATE if question.wants_sentences else _RECENT))
    return ranked


def softmax(scores: Sequence[float]) -> list[float]:
    top = max(scores, default=0.0)
    odds = [math.exp(score - top) for score in scores]
    total = sum(odds)
    return [each / total for each in odds]


def explained(ranked: Sequence[Ranked], weights: Mapping[str, float], facts: Facts, k: int) -> list[Hit]:
    """The `k` best turns, each by its best passage, with each signal's share of the score."""
    edges: defaultdict[str, dict[str, None]] = defaultdict(dict)
    for match in (match for relation in facts.walked for match in relation):
        for support in match.edge.supports:
            edges[support.turn][str(match.edge)] = None
    current = _telling_the_current(facts)
    best: dict[str, Ranked] = {}
    for each in _best_first(each.plus("current", _CURRENT * (each.turn.key in current)) for each in ranked):
        best.setdefault(each.turn.key, each)
    return [
        Hit(
            key,
            each.score,
            {name: weight * each.signals[name] for name, weight in weights.items()} | dict(each.by_rule),
            tuple(edges[key]),
            each.turn.text,
        )
        for key, each in list(best.items())[:k]
    ]


def _by_time(ranked: Sequence[Ranked], margin: float) -> Iterable[Ranked]:
    rivals = [
        each
        for each in ranked
        if each.turn.at and each.score > ranked[0].score - margin and _bears_on(each, ranked[0])
    ]
    rivals.sort(key=lambda each: each.turn.place)
    gains = {each: margin * order / max(len(rivals) - 1, 1) for order, each in enumerate(rivals)}
    return (each.plus("recent", gains.get(each, 0.0)) for each in ranked)


def _bears_on(each: Ranked, best: Ranked) -> bool:
    """Whether it has most of the best's words, or replies to it with more than "Nice work!"."""
    is_reply = (
        bool(each.turn.thread)
        and each.turn.sitting == best.turn.sitting
        and each.turn.length >= _MIN_REPLY_TERMS
    )
    shared = len(each.turn.matched & best.turn.matched)
    return not only_asks(each.turn) and (is_reply or 2 * shared > len(best.turn.matched))


def _telling_the_current(facts: Facts) -> set[str]:
    wanted = facts.wanted if facts.are_settled and facts.question.kind != "when" else []
    if wanted and is_open(facts.question, wanted[0]):
        return set()
    return {support.turn for match in wanted for support in match.edge.supports}


def _best_first(ranked: Iterable[Ranked]) -> list[Ranked]:
    return sorted(ranked, key=lambda each: (-each.score, each.turn.key, each.turn.number))
