"""Reads the word lists in `data/`."""

from importlib.resources import files


def lines(name: str) -> list[str]:
    """The lines of `data/<name>.txt`, less blanks and `#` comments."""
    text = (files("kgstore.language") / "data" / f"{name}.txt").read_text(encoding="utf-8")
    return [line for raw in text.splitlines() if (line := raw.partition("#")[0].strip())]


def word_set(name: str) -> frozenset[str]:
    """The words of a list, however they are spread over its lines."""
    return frozenset(word for line in lines(name) for word in line.split())
