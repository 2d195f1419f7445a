"""A view's assertions and mentions as flat rows, and its nodes as numbers."""

from collections.abc import Iterator
from typing import NamedTuple

from kgstore.graph.read import exports
from kgstore.graph.read.view import ViewReads
from kgstore.language.terms import fold


class AssertionRow(NamedTuple):
    """An edge, flat. It is worded as its first turn has it, and stands as its last turn left it."""

    subject: str
    relation: str
    value: str
    conversation: str
    turns: list[str]
    speakers: list[str]
    first_at: str
    last_at: str
    tense: str
    when: str
    ended: bool

    @property
    def sort(self) -> str:
        return "mentions" if self.relation.startswith("MENTIONS") else "assertions"


class Names:
    """Numbers the nodes as they are met. Each is called what it was called first."""

    def __init__(self) -> None:
        self._numbers: dict[str, int] = {}
        self.wordings: list[str] = []

    def number(self, name: str) -> int:
        number = self._numbers.setdefault(fold(name), len(self.wordings))
        if number == len(self.wordings):
            self.wordings.append(name)
        return number


def assertions(reads: ViewReads) -> Iterator[AssertionRow]:
    for conversation_id, edge, turn_ids in exports.edges(reads):
        times = [support.at.isoformat() for support in edge.supports if support.at] or [""]
        last = edge.supports[-1]
        yield AssertionRow(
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
        )


def mentions(reads: ViewReads) -> Iterator[AssertionRow]:
    """Each as an edge from its turn, called "conversation/id". No assertion's relation has capitals."""
    for each in exports.mentions(reads):
        at = each.at.isoformat() if each.at else ""
        turn = f"{each.conversation_id}/{each.turn}"
        yield AssertionRow(
            turn,
            f"MENTIONS {each.kind}",
            each.wording,
            each.conversation_id,
            [each.turn],
            [each.speaker],
            at,
            at,
            "",
            "",
            False,
        )


def edges(reads: ViewReads, with_mentions: bool) -> Iterator[AssertionRow]:
    yield from assertions(reads)
    if with_mentions:
        yield from mentions(reads)
