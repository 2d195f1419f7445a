"""Lucene queries. Only our own tokens reach them, each in quotes, so no question can break one."""

from collections.abc import Iterable


def any_of(field: str, tokens: Iterable[str]) -> str:
    """Matches a `field` that has one of `tokens`: terms, handles or keys, of which there must be some."""
    quoted = " ".join(f'"{token}"' for token in dict.fromkeys(tokens))
    return f"{field}:({quoted})"


def either(*clauses: str) -> str:
    return f"({' '.join(clauses)})"


def all_of(*clauses: str) -> str:
    return " ".join(f"+{clause}" for clause in clauses)
