"""Edges as people read them: by subject and relation, each value once, with its turns."""

from collections.abc import Iterable, Sequence

from kgstore.graph.edges import Edge, Saying
from kgstore.graph.view import ViewReads
from kgstore.language.terms import fold
from kgstore.model import Relation, Value

MAX_SOURCES = 5
"""The turns cited for one value: the first that said it, and the latest."""


def relations_of(reads: ViewReads, scored: Iterable[tuple[Edge, float]]) -> tuple[Relation, ...]:
    """Groups edges in the order given. The same assertion in several conversations is one value."""
    groups: dict[tuple[str, str], dict[str, tuple[float, list[Saying]]]] = {}
    for edge, score in scored:
        values = groups.setdefault((fold(edge.subject), edge.relation), {})
        values.setdefault(fold(edge.value), (score, []))[1].extend(edge.sayings)
    cited = {
        group: [(score, _telling(sayings)) for score, sayings in values.values()]
        for group, values in groups.items()
    }
    sources = reads.sources(saying.turn for values in cited.values() for _, said in values for saying in said)
    relations = []
    for (_, relation), candidates in cited.items():
        found = tuple(
            Value(
                value=sayings[0].value,
                score=round(score, 4),
                sources=turns,
                when=next((saying.when for saying in sayings if saying.when), None),
            )
            for score, sayings in candidates
            if (turns := tuple(sources[saying.turn] for saying in sayings if saying.turn in sources))
        )
        if found:
            relations.append(Relation(subject=candidates[0][1][0].subject, relation=relation, values=found))
    return tuple(relations)


def _telling(sayings: Sequence[Saying]) -> list[Saying]:
    ordered = sorted(sayings, key=lambda saying: saying.at.timestamp() if saying.at else -float("inf"))
    return ordered[:1] + ordered[1:][1 - MAX_SOURCES :]
