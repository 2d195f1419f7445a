"""Splits text into sentences by punctuation alone."""

import regex

_BOUNDARY = regex.compile(
    r"""
      \s (?<=[.!?…]"?\s) (?<!\b(?:Mr|Mrs|Ms|Dr|Prof|St|Mt|vs|e\.g|i\.e|[A-Z])\.\s)
      \s*+ (?!(?<="\s)[a-z])  # She said "Go!" and left.
    | (?<=[。！？]) (?![。！？」』）])
    | \n+
    """,
    regex.VERBOSE,
)


def sentences(text: str) -> list[str]:
    return [sentence for part in _BOUNDARY.split(text) if (sentence := part.strip())]


def is_question(sentence: str) -> bool:
    return sentence.rstrip("!").endswith(("?", "？"))
