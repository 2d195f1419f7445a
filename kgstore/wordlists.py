"""Loads the word lists in the packages' `data/` folders, all of which have one syntax:

    # A comment runs to the end of its line.
    [heading]
    entries are_separated by_spaces

An underscore stands for a space within an entry. Headings are only for lists that `sections` loads.
A list's name is its package's and its file's: `language/titles` is `kgstore/language/data/titles.txt`.
"""

from importlib.resources import files


def rows(name: str) -> list[list[str]]:
    """The entries of each line that has any."""
    return [[_spaced(entry) for entry in line.split()] for line in _lines(name)]


def entries(name: str) -> list[str]:
    """All the entries in order, however they are spread over lines."""
    return [entry for row in rows(name) for entry in row]


def word_set(name: str) -> frozenset[str]:
    return frozenset(entries(name))


def sections(name: str) -> dict[str, frozenset[str]]:
    """The entries under each heading."""
    by_heading: dict[str, list[str]] = {}
    for line in _lines(name):
        if line.startswith("["):
            members = by_heading[line.strip("[]")] = []
        else:
            members.extend(map(_spaced, line.split()))
    return {heading: frozenset(members) for heading, members in by_heading.items()}


def _lines(name: str) -> list[str]:
    package, _, stem = name.rpartition("/")
    text = (files("kgstore") / package / "data" / f"{stem}.txt").read_text(encoding="utf-8")
    return [line for raw in text.splitlines() if (line := raw.partition("#")[0].strip())]


def _spaced(entry: str) -> str:
    return entry.replace("_", " ")
