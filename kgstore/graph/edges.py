"""`ASSERTS` edges: one for each assertion of a conversation, carrying every turn that says so."""

from dataclasses import dataclass
from datetime import date, datetime
from functools import lru_cache
from typing import NamedTuple, Self

from kgstore.graph.connection import Row
from kgstore.graph.keys import name_hash
from kgstore.graph.rows import moment_from
from kgstore.language.terms import fold, terms
from kgstore.model import AssertionKind, Origin, Period, Tense

PER_TURN = (
    *("docs", "subjects", "values", "speakers", "speaker_ids", "said_at", "tenses", "periods", "ended"),
    *("by", "kinds", "statements", "quotes"),
)
"""The lists that run parallel to `docs`. Neo4j's lists hold no null, so "" stands for none."""


def period_text(period: Period | None) -> str:
    return f"{period.start}/{period.end}/{period.precision}" if period else ""


def period_from(text: str) -> Period | None:
    if not text:
        return None
    start, end, precision = text.split("/")
    return Period.model_validate({"from": date.fromisoformat(start), "to": end, "precision": precision})


class Support(NamedTuple):
    """One turn's part in an edge. A decision was made `at`, and an action item is due `when`."""

    turn: str
    subject: str
    value: str
    speaker: str
    speaker_id: str
    at: datetime | None
    tense: Tense
    when: Period | None
    ended: bool
    by: Origin = "rule"
    kind: AssertionKind = "fact"
    statement: str = ""
    quote: str = ""


@dataclass(frozen=True, slots=True)
class Edge:
    """An assertion as a reader gets it. Its wording comes from its own turns, never from a shared node."""

    key: str
    conversation: str
    relation: str
    supports: tuple[Support, ...]

    @classmethod
    def from_row(cls, row: Row) -> Self:
        supports = (
            Support(
                turn, subject, value, speaker, speaker_id, moment_from(at), tense, period_from(when), *rest
            )
            for turn, subject, value, speaker, speaker_id, at, tense, when, *rest in zip(
                *(row[name] for name in PER_TURN), strict=True
            )
        )
        return cls(row["key"], row["conversation"], row["relation"], tuple(supports))

    @property
    def subject(self) -> str:
        return self.supports[0].subject

    @property
    def value(self) -> str:
        return self.supports[0].value

    def __str__(self) -> str:
        return f"{self.subject} -{self.relation}-> {self.value}"


@lru_cache(maxsize=4_096)
def terms_of(subject: str, relation: str, value: str) -> tuple[str, ...]:
    """The distinct terms of an assertion."""
    return tuple(dict.fromkeys(terms(f"{fold(subject)} {relation} {fold(value)}")))


@lru_cache(maxsize=4_096)
def name_hashes_of(end: str) -> tuple[str, ...]:
    """The name hashes of a subject or a value, and of its owners."""
    return tuple(map(name_hash, (fold(end), *owners(end))))


def owners(name: str) -> list[str]:
    """The owners in a possessive: "Ana" and "Ana's sister" for "Ana's sister's dog"."""
    parts = fold(name).split("'s ")
    return ["'s ".join(parts[:count]) for count in range(1, len(parts))]
