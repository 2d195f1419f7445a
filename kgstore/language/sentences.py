"""Sentences by their punctuation alone, for the code that must not load a parser."""

import re

_BOUNDARY = re.compile(r"(?<=[.!?…。！？])\s+|\n+")


def sentences(text: str) -> list[str]:
    return [sentence for part in _BOUNDARY.split(text) if (sentence := part.strip())]


def is_question(sentence: str) -> bool:
    return sentence.rstrip("!").endswith(("?", "？"))
