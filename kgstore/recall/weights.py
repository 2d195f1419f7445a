"""The fitted weights in `data/weights.json`, which `tests/benchmarks/fit.py` writes."""

from collections.abc import Mapping
from functools import cache
from importlib.resources import files

from kgstore.model import Model


class Test(Model):
    """A reason to decline, which holds when the weighted signals come to more than the threshold."""

    weights: dict[str, float]
    threshold: float

    def holds(self, signals: Mapping[str, float]) -> bool:
        return weighted(self.weights, signals) > self.threshold


class Weights(Model):
    fact: dict[str, float]
    """Of each signal of a turn."""
    set: dict[str, float]
    """What is added to those when a question asks for a set."""
    somebody_else: Test
    nothing: Test

    def ranking(self, wants_set: bool) -> dict[str, float]:
        return {name: weight + wants_set * self.set.get(name, 0.0) for name, weight in self.fact.items()}


def weighted(weights: Mapping[str, float], signals: Mapping[str, float]) -> float:
    return sum(weight * signals[name] for name, weight in weights.items())


@cache
def fitted() -> Weights:
    return Weights.model_validate_json((files("kgstore.recall") / "data" / "weights.json").read_bytes())
