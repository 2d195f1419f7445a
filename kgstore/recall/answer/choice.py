"""Chooses among the proposals, and tells how sure that choice is."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from kgstore.recall.answer.proposals import Form, Proposal, Reading
from kgstore.recall.rank.fusion import softmax
from kgstore.recall.weights import Signals, Weights, weighted

_LEAST = 0.22
_LEAST_AT_WORK = 0.38
"""In threaded chat and AI chats, few of the answers below this are right, so declining them costs little."""
_LEAST_THEIRS = 0.7
"""Giving one person's words for another's is worse than other mistakes."""


class Choice(NamedTuple):
    ranked: Sequence[tuple[Proposal, float]]
    """Best first, each with its probability of being the best."""
    signals: Signals
    """All that bears on whether the first is right."""


def choose(reading: Reading, weights: Weights) -> Choice:
    """`reading` must have a proposal."""
    each_signal = weights.phrase if reading.form == "phrase" else weights.sentence
    shares = softmax([weighted(each_signal, each.signals) for each in reading.proposals])
    ranked = sorted(zip(reading.proposals, shares, strict=True), key=lambda pair: -pair[1])
    return Choice(ranked, {**reading.signals, **ranked[0][0].signals})


def confidence(form: str, signals: Signals, weights: Weights) -> float:
    """The probability that it is of the person asked about, if any is, and is then right."""
    if signals.get("another subject"):
        return 0.0
    right = weights.right["sentence" if form == "date" else form]
    return round(_is_theirs(signals, weights) * _logistic(right, signals), 3)


def is_sure_enough(form: Form, signals: Signals, weights: Weights) -> bool:
    least = _LEAST_AT_WORK if signals["at work"] else _LEAST
    return confidence(form, signals, weights) >= least and _is_theirs(signals, weights) >= _LEAST_THEIRS


def _is_theirs(signals: Signals, weights: Weights) -> float:
    return _logistic(weights.theirs, signals) if "two talk" in signals else 1.0


def _logistic(weights: Mapping[str, float], signals: Signals) -> float:
    """The logistic function, in a form that cannot overflow."""
    return (1 + math.tanh(weighted(weights, {**signals, "bias": 1.0}) / 2)) / 2
