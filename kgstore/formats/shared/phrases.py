"""Patterns made from the word lists in `kgstore/formats/data/`."""

import re
from collections.abc import Iterable

from kgstore.wordlists import entries


def one_of(*names: str) -> str:
    """A pattern that matches any entry of these lists."""
    return any_of(entry for name in names for entry in entries(f"formats/{name}"))


def any_of(phrases: Iterable[str]) -> str:
    """A pattern that tries the longest phrase first. `*` stands for a few words."""
    longest_first = sorted(phrases, key=lambda phrase: (-len(phrase), phrase))
    return "(?:" + "|".join(re.escape(phrase).replace(r"\*", ".{1,200}") for phrase in longest_first) + ")"
