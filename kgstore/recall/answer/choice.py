"""Chooses among the proposals, and tells how sure that choice is."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from kgstore.recall.answer.proposals import Proposal, Reading, bag, overlap
from kgstore.recall.rank.fusion import softmax
from kgstore.recall.weights import Signals, Weights, weighted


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
    best = ranked[0][0]
    agreeing = sum(share for other, share in ranked if overlap(bag(other.text), bag(best.text)))
    return Choice(ranked, {**reading.signals, **best.signals, "agreement": agreeing})


def confidence(form: str, signals: Signals, weights: Weights) -> float:
    """The probability that it is of the person asked about, if any is, and is then right."""
    right = weights.right["sentence" if form == "date" else form]
    theirs = _logistic(weights.theirs, signals) if "two talk" in signals else 1.0
    return round(theirs * _logistic(right, signals), 3)


def _logistic(weights: Mapping[str, float], signals: Signals) -> float:
    """The logistic function, in a form that cannot overflow."""
    return (1 + math.tanh(weighted(weights, {**signals, "bias": 1.0}) / 2)) / 2
