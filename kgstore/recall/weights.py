"""The fitted weights in `data/weights.json`, which `tests/benchmarks/fit.py` writes."""

from collections.abc import Mapping
from functools import cache
from importlib.resources import files
from itertools import repeat
from operator import mul

from kgstore.model import Model

Signals = Mapping[str, float]


class Weights(Model):
    """Each field holds the weight of each of some signals."""

    prerank: dict[str, float]
    """Choose, from the index alone, the passages to read."""
    first: dict[str, float]
    """Rank the passages."""
    second: dict[str, float]
    """Rank them again, once the reranker has read the best."""
    phrase: dict[str, float]
    sentence: dict[str, float]
    """Choose among the phrases, or the sentences, that could be the answer."""
    theirs: dict[str, float]
    """The log odds that what was found is said of the person asked about, and not of another."""
    right: dict[str, dict[str, float]]
    """For each form of answer, the log odds that it is right if so."""


def weighted(weights: Mapping[str, float], signals: Signals) -> float:
    """A signal that is missing is 0."""
    return float(sum(map(mul, weights.values(), map(signals.get, weights, repeat(0.0)))))


@cache
def fitted() -> Weights:
    return Weights.model_validate_json((files("kgstore.recall") / "data" / "weights.json").read_bytes())
