"""Decides which candidate assertions to keep, by two logistic regressions.

`useful` scores whether a candidate is true and tells something by itself. `everyday` scores whether its turn
and the turns before it have the style of everyday talk. A plain fact needs a lower score than the rest.
`tests/benchmarks/fit_edges.py` fits both.
"""

import json
from importlib.resources import files

from kgstore.language.extraction.assertions.features import Features

WEIGHTS_FILE = files("kgstore.language") / "data" / "edge_weights.json"
_WEIGHTS: dict[str, Features] = json.loads(WEIGHTS_FILE.read_bytes())
_THRESHOLD, _PLAIN_THRESHOLD = 0.3, -1.9
"""In log odds."""
_SHORT_TURN, _SHORT_TURN_BONUS = -0.4, 3
"""A written turn of under 57 characters has too little style of its own to be judged technical."""


def is_useful(features: Features) -> bool:
    return _score("useful", features) > (_PLAIN_THRESHOLD if _is_plain(features) else _THRESHOLD)


def _is_plain(features: Features) -> bool:
    has = features.__contains__
    if has("value is in general") and not has("value words over 0"):
        return False
    # If "I moved to Lisbon" were dropped from a technical chat, an older home would stay current.
    is_named = has("value has name") or has("subject has name")
    if has("rule handover") or (has("verb is standing") and is_named and features["words left out"] < 1):
        return True
    is_spoken = features["turn fillers"] or features["context fillers"]
    is_note = features["turn length"] < _SHORT_TURN and not is_spoken
    return _score("everyday", features) + _SHORT_TURN_BONUS * is_note > 0


def _score(model: str, features: Features) -> float:
    weights = _WEIGHTS[model]
    return weights["bias"] + sum(weights.get(name, 0) * value for name, value in features.items())
