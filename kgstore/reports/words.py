"""The word lists in `data/`, as terms."""

from importlib.resources import files

from kgstore.language.terms import terms


def term_set(name: str) -> frozenset[str]:
    text = (files("kgstore.reports") / "data" / f"{name}.txt").read_text(encoding="utf-8")
    return frozenset(term for line in text.splitlines() for term in terms(line.partition("#")[0]))
