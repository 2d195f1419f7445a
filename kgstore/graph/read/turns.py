"""Turns: as they are cited, and as they are ranked."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from operator import attrgetter
from typing import NamedTuple

from kgstore.graph.edges import Edge
from kgstore.graph.keys import name_hash, passage_key
from kgstore.graph.read.view import ViewReads
from kgstore.graph.rows import moment_from, source_fields
from kgstore.language.passages import Quotable
from kgstore.model import MAX_QUOTED, Role, Source

_REPLIES = 6
"""For each step."""
_FEW_PASSAGES = 8
_UNDIVIDED_TERMS = 2_000
"""Characters of terms that are read of a long turn which an older kgstore stored without passages."""


class Cited(NamedTuple):
    turns: dict[str, Quotable]
    """By key. A turn that has just been forgotten is missing."""
    edges: list[Edge]


def cited_turns(reads: ViewReads, keys: Iterable[str], asserting: Collection[str] = ()) -> Cited:
    """The turns with these keys, and the assertions of those that are also in `asserting`."""
    if not (wanted := list({*keys, *asserting})):
        return Cited({}, [])
    (row,) = reads.read("turns", keys=wanted, asserting=list(asserting))
    sources = {
        key: Source(**source_fields(turn, conversation, title))
        for key, conversation, title, turn in row["turns"]
    }
    admitted = {
        key: Quotable(each) for key, each in sources.items() if reads.filter.admits(each.speaker, each.at)
    }
    return Cited(admitted, reads.edges(row["assertions"]))


@dataclass(frozen=True, eq=False)
class StoredPassage:
    """With what is known of its turn."""

    key: str
    """The turn's."""
    conversation: str
    speaker: str
    speaker_id: str | None
    role: Role
    id: str
    thread: str | None
    place: str
    text: str
    number: int
    """Among the turn's passages, from 0."""
    passages: int
    follows: str | None
    sitting: str
    depth: int
    length: int
    terms: list[str]
    """In order, with repeats."""
    assertions: list[bool]
    """If speakers are asked for: for each of the turn's, whether it is about one of them."""
    at: datetime | None
    vector: bytes | None
    word_signs: bytes | None
    """Both are None if another model made them."""
    url: str | None
    metadata: str | None
    whole: str | None
    """The turn's text, unless that is long."""

    def quotable(self, conversation_id: str, title: str | None) -> Quotable:
        """As `cited_turns` would give it. It must have come `whole`."""
        turn = vars(self) | {"text": self.whole, "at": self.at and self.at.isoformat()}
        return Quotable(Source(**source_fields(turn, conversation_id, title)))


class Wanted(NamedTuple):
    """Which passages to read. Of a turn for which none is named, it is the one with most of the terms."""

    passages: Collection[tuple[str, int]] = ()
    """As the key of a turn and a number."""
    turns: Collection[str] = ()
    centres: Collection[str] = ()
    """Turns that bring those either side of them, and the replies after them in their thread."""
    steps: int = 2
    """How many on each side: 1 or 2."""


def stored_passages(
    reads: ViewReads, wanted: Wanted, *, terms: Sequence[str], speakers: Iterable[str], embedder: str
) -> list[StoredPassage]:
    """By key and number."""
    named: defaultdict[str, list[str]] = defaultdict(list)
    for key, number in wanted.passages:
        named[key].append(passage_key(key, number))
    (row,) = reads.read(
        "candidates",
        passages=dict(named),
        keys=sorted({*named, *wanted.turns}),
        centres=sorted(set(wanted.centres)),
        steps=wanted.steps,
        replies=_REPLIES * wanted.steps,
        terms=terms,
        speakers=sorted(map(name_hash, speakers)),
        embedder=embedder,
        few=_FEW_PASSAGES,
        characters=MAX_QUOTED,
        term_characters=_UNDIVIDED_TERMS,
    )
    found = []
    for *fields, held, said, at, vector, word_signs, url, metadata, whole in row["passages"]:
        text, _, count = fields[8:11]
        whole = text if count == 1 and len(text) < MAX_QUOTED else whole
        fields += [held.split(), said, moment_from(at), vector, word_signs, url, metadata, whole]
        found.append(StoredPassage(*fields))
    found.sort(key=attrgetter("key", "number"))
    return [each for each in found if reads.filter.admits(each.speaker, each.at)]
