"""A view's assertions and mentions as flat rows, and its nodes as numbers."""

from collections.abc import Iterator
from typing import NamedTuple

from kgstore.graph.read import exports
from kgstore.graph.read.view import ViewReads
from kgstore.language.terms import fold


class EdgeRow(NamedTuple):
    """The wording is that of the edge's first turn. The fields from `tense` on come from its last turn."""

    subject: str
    relation: str
    value: str
    conversation: str
    turns: list[str]
    speakers: list[str]
    first_at: str
    last_at: str
    tense: str = ""
    when: str = ""
    ended: bool = False
    by: str = ""
    kind: str = ""
    statement: str = ""
    quote: str = ""

    @property
    def counted_as(self) -> str:
        return "mentions" if self.relation.startswith("MENTIONS") else "assertions"


class NodeNumbers:
    """Numbers the nodes in the order in which they appear. A node is named by its first wording."""

    def __init__(self) -> None:
        self._numbers: dict[str, int] = {}
        self.wordings: list[str] = []

    def number(self, name: str) -> int:
        number = self._numbers.setdefault(fold(name), len(self.wordings))
        if number == len(self.wordings):
            self.wordings.append(name)
        return number


def _assertions(reads: ViewReads) -> Iterator[EdgeRow]:
    for conversation_id, edge, turn_ids in exports.edges(reads):
        times = [support.at.isoformat() for support in edge.supports if support.at] or [""]
        last = edge.supports[-1]
        yield EdgeRow(
            subject=edge.subject,
            relation=edge.relation,
            value=edge.value,
            conversation=conversation_id,
            turns=turn_ids,
            speakers=list(dict.fromkeys(support.speaker for support in edge.supports)),
            first_at=times[0],
            last_at=times[-1],
            tense=last.tense,
            when=f"{last.when.start}/{last.when.end}" if last.when else "",
            ended=last.ended,
            by=last.by,
            kind=last.kind,
            statement=last.statement,
            quote=last.quote,
        )


def _mentions(reads: ViewReads) -> Iterator[EdgeRow]:
    """Edges from a turn, named "conversation/id". The capitals of MENTIONS set them apart from assertions."""
    for mention in exports.mentions(reads):
        at = mention.at.isoformat() if mention.at else ""
        yield EdgeRow(
            subject=f"{mention.conversation_id}/{mention.turn}",
            relation=f"MENTIONS {mention.kind}",
            value=mention.wording,
            conversation=mention.conversation_id,
            turns=[mention.turn],
            speakers=[mention.speaker],
            first_at=at,
            last_at=at,
        )


def edges(reads: ViewReads, with_mentions: bool) -> Iterator[EdgeRow]:
    yield from _assertions(reads)
    if with_mentions:
        yield from _mentions(reads)
