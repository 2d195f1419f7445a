"""Two logistic regressions that tell how likely a text is to hold a decision or a promise.

One judges a sentence by its wording, which is enough where people write things down plainly. The other judges
a whole turn, for meetings, where they seldom do. Neither uses an embedding, so they work with any model.
`tests/benchmarks/likely.py` fits the weights.
"""

import json
import math
from collections.abc import Mapping, Sequence
from importlib.resources import files

import regex

from kgstore.language.terms import fold
from kgstore.reports.model import Kind, Passage

Features = dict[str, float]

KINDS: tuple[Kind, ...] = ("decision", "promise")
WEIGHTS: dict[str, Mapping[str, Sequence[float]]] = json.loads(
    (files("kgstore.reports.briefs") / "data" / "weights.json").read_bytes()
)
"""For each of the regressions, `sentence` and `turn`, each feature's weight for each of `KINDS`."""

_TOKEN = regex.compile(r"\+1|[\w']++|\?")
_NAME = regex.compile(r"[\p{Ll},] \p{Lu}\p{L}")
_REPLY_TOKENS = 6
"""A reply assents or accepts this early, if it does at all."""
_MAX_WORDS = 100


def sentence_features(sentence: str, reply: str = "") -> Features:
    """The sentence's n-grams and, marked by `>`, those that the reply starts with."""
    opening = [*_tokens(reply), "$"][:_REPLY_TOKENS] if reply else []
    names = [*_ngrams(_tokens(sentence), 3), *(f"> {ngram}" for ngram in _ngrams(opening, 2))]
    return dict.fromkeys([*names, "#bias"], 1.0)


def turn_features(passage: Passage, text: str) -> Features:
    """The words of `text`, scaled for their number, and, marked by `#`, the turn's shape and place."""
    words = dict.fromkeys(_tokens(text))
    setting = passage.setting
    counts = {
        "#words": min(passage.source.text.count(" "), _MAX_WORDS),
        "#reply": min(setting.reply.text.count(" "), _MAX_WORDS) if setting.reply else 0,
        "#names": len(_NAME.findall(text)),
        "#after": setting.after,
        "#place": setting.place,
        "#talk": setting.talk / 100,
        "#before": setting.before,
        "#novel": setting.novel,
        "#echoes": setting.echoes,
    }
    shape = {name: math.log1p(count) for name, count in counts.items()}
    shape |= {"#voices": setting.voices, "#late": setting.talk / 1_000, "#bias": 1.0}
    return dict.fromkeys(words, (len(words) + 10) ** -0.5) | shape


def likeliest(regression: str, features: Features) -> tuple[Kind, float]:
    """The likelier of `KINDS`, and the probability that the text is of either."""
    weights = WEIGHTS[regression]
    known = [(weights[name], value) for name, value in features.items() if name in weights]
    scores = [sum(weight[column] * value for weight, value in known) for column in range(len(KINDS))]
    odds = sum(math.exp(min(score, 30.0)) for score in scores)
    return KINDS[scores.index(max(scores))], odds / (1 + odds)


def _tokens(text: str) -> list[str]:
    return _TOKEN.findall(fold(text))


def _ngrams(tokens: Sequence[str], longest: int) -> list[str]:
    """`^` stands for the start of the text."""
    padded = ["^", *tokens]
    return [
        " ".join(padded[start : start + size])
        for size in range(1, longest + 1)
        for start in range(size == 1, len(padded) - size + 1)
    ]
