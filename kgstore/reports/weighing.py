"""How much a turn and a sentence tell."""

import math
from collections.abc import Set
from itertools import pairwise

import regex

from kgstore.reports.cleaning import Sentence
from kgstore.wordlists import sections

_LEANING = sections("reports/speech")["back_references"]
_WORD = regex.compile(r"[\w']+")
_EASY = 24
"""Words in a sentence."""
_LONG = 150
"""Terms, past which a turn tells no more. An assistant's replies would otherwise crowd out all else."""


def importance(novel: int, turn_terms: Set[str], sentence_terms: Set[str]) -> float:
    return 0.5 * (math.log1p(min(len(turn_terms), _LONG)) + math.log1p(min(novel, _LONG))) + 0.2 * math.log1p(
        len(sentence_terms)
    )


def stands_alone(sentence: str) -> bool:
    return sentence.partition(" ")[0].lower().replace("’", "'").rstrip(",") not in _LEANING


def roughness(sentence: Sentence) -> float:
    """What a sentence loses for being hard to read."""
    words = _WORD.findall(sentence.text.lower())
    pairs = list(pairwise(words))
    is_restarted = bool(sentence.stumbles) and len(set(pairs)) < len(pairs)
    stumbling = min(sentence.stumbles / max(len(words), 1), 0.5)
    return (
        is_restarted
        + 2 * stumbling
        + 0.5 * (not stands_alone(sentence.text))
        + 0.1 * max(len(words) - _EASY, 0)
    )
