"""Edges as people read them: by subject and relation, each value once, with its turns."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from kgstore.graph.edges import Edge, Support
from kgstore.language.passages import Quotable
from kgstore.language.terms import fold
from kgstore.model import Relation, Source, Value
from kgstore.recall.timeline.claims import Past, is_history

MAX_SOURCES = 5
"""The turns cited for one value: the first that said it, and the latest."""


@dataclass
class _Said:
    score: float
    history: bool = True
    supports: list[Support] = field(default_factory=list)

    def cited(self) -> list[Support]:
        ordered = sorted(
            self.supports, key=lambda support: support.at.timestamp() if support.at else -float("inf")
        )
        return ordered[:1] + ordered[1:][1 - MAX_SOURCES :]


class Grouped:
    """Edges in the order given. The same assertion in several conversations is one value."""

    def __init__(self, scored: Iterable[tuple[Edge, float]], past: Past) -> None:
        self._groups: dict[tuple[str, str], dict[str, _Said]] = {}
        for edge, score in scored:
            values = self._groups.setdefault((fold(edge.subject), edge.relation), {})
            said = values.setdefault(fold(edge.value), _Said(score))
            said.history &= is_history(edge, past)
            said.supports += [
                support for support in edge.supports if support not in said.supports[-MAX_SOURCES:]
            ]

    def turns(self) -> list[str]:
        """The keys of the turns to cite."""
        return [
            support.turn
            for values in self._groups.values()
            for said in values.values()
            for support in said.cited()
        ]

    def relations(self, turns: Mapping[str, Quotable]) -> tuple[Relation, ...]:
        return tuple(
            Relation(subject=next(iter(values.values())).supports[0].subject, relation=relation, values=found)
            for (_, relation), values in self._groups.items()
            if (found := _values(list(values.values()), turns))
        )


def cited(support: Support, turns: Mapping[str, Quotable]) -> Source:
    return turns[support.turn].about(f"{support.subject} {support.value}")


def _values(candidates: Sequence[_Said], turns: Mapping[str, Quotable]) -> tuple[Value, ...]:
    return tuple(
        Value(
            value=said.supports[0].value,
            score=round(said.score, 4),
            sources=sources,
            when=next((support.when for support in said.cited() if support.when), None),
            history=said.history,
        )
        for said in candidates
        if (sources := tuple(cited(each, turns) for each in said.cited() if each.turn in turns))
    )
