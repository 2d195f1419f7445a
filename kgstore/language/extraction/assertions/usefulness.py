"""Decides which candidate assertions to keep, by two logistic regressions on the features of their turn and its context.

`useful` scores whether a candidate is true and tells something by itself. `everyday` scores whether it comes
from everyday talk, whose edges are seldom wrong and so need a lower score than those of technical talk.
`tests/benchmarks/fit_edges.py` fits both.
"""

import json
from importlib.resources import files

from kgstore.language.extraction.assertions.features import Features

WEIGHTS_FILE = files("kgstore.language") / "data" / "edge_weights.json"
_WEIGHTS: dict[str, Features] = json.loads(WEIGHTS_FILE.read_bytes())
THRESHOLD, PLAIN_THRESHOLD = 0.55, -1.7
"""In log odds."""


def is_useful(features: Features) -> bool:
    is_plain = _score("everyday", features) > 0 or _may_be_current_value(features)
    return _score("useful", features) > (PLAIN_THRESHOLD if is_plain else THRESHOLD)


def _may_be_current_value(features: Features) -> bool:
    """If "I moved to Lisbon" were dropped from a technical chat, an older home would stay current."""
    is_named = "value has name" in features or "subject has name" in features
    is_stated = "verb is standing" in features and is_named and features["words left out"] < 1
    return is_stated or "rule role" in features or "rule handover" in features


def _score(model: str, features: Features) -> float:
    weights = _WEIGHTS[model]
    return weights["bias"] + sum(weights.get(name, 0) * value for name, value in features.items())
