"""Draws the sketch of a turn."""

import struct
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from typing import NamedTuple

import numpy as np

from kgstore.graph import tags
from kgstore.graph.edges import name_hashes_of, terms_of
from kgstore.graph.keys import name_hash
from kgstore.graph.sketches import PASSAGE, SAYING, Sketch, account_of, hash_of, in_words
from kgstore.language.extraction import Mention
from kgstore.model import Period


class Said(NamedTuple):
    """An assertion, as one turn words it."""

    subject: str
    relation: str
    value: str
    when: Period | None


class Sketched(NamedTuple):
    """All of a turn that its sketch is drawn from."""

    key: str
    speaker: str
    speaker_id: str | None
    at: datetime | None
    passages: Sequence[tuple[Sequence[str], bytes]]
    """The terms and the signs of each."""
    supports: Mapping[str, Said]
    """By the key of the edge."""
    mentions: Sequence[Mention]
    nicknames: Sequence[str]
    """As `nicknames_in` gives them."""


def sketch_of(turn: Sketched) -> bytes:
    speaker, day = hash_of(turn.speaker), turn.at.toordinal() if turn.at else 0
    key, account, passages, tokens = _halves(turn.key), account_of(turn.speaker_id), [], []
    for number, (terms, _) in enumerate(turn.passages):
        own, names = ((), []) if number else (_nickname_tags(turn.nicknames), _name_tags(turn))
        row = [*sorted(set(map(hash_of, (*terms, *own)))), *names]
        passages.append((*key, speaker, day, len(terms), len(row), number, account, len(names)))
        tokens += row
    supports, saying_tokens = [], []
    for edge, said in turn.supports.items():
        terms = terms_of(said.subject, said.relation, said.value)
        row = sorted({*map(hash_of, terms), *_saying_tags(said, turn.speaker)})
        days = (said.when.start.toordinal(), said.when.end.toordinal()) if said.when else (0, 0)
        supports.append((*_halves(edge), speaker, day, len(terms), len(row), *days))
        saying_tokens += row
    return Sketch(
        np.array(passages, PASSAGE).tobytes(),
        _packed(tokens),
        np.array(supports, SAYING).tobytes(),
        _packed(saying_tokens),
        b"".join(in_words(signs) for _, signs in turn.passages),
    ).pack()


def _nickname_tags(nicknames: Sequence[str]) -> list[str]:
    return [tags.calling(each) if each else tags.CLAIM for each in nicknames]


def _name_tags(turn: Sketched) -> list[int]:
    return [
        *(
            tags.name_family(each.wording)
            | min(each.times, tags.MAX_TIMES)
            | tags.FIRST * (number == 0)
            | tags.TOPIC * (each.kind == "topic")
            for number, each in enumerate(turn.mentions)
        ),
        tags.name_family(turn.speaker) | tags.SAID | 1,
    ]


def _saying_tags(said: Said, speaker: str) -> Iterable[int]:
    ends = (tags.reaching(each) for end in (said.subject, said.value) for each in name_hashes_of(end))
    plain = map(hash_of, (*ends, tags.relating(said.relation), tags.said_by(name_hash(speaker))))
    return [*plain, *tags.spelling_tags(said.subject), *tags.spelling_tags(said.value)]


def _halves(key: str) -> tuple[int, int]:
    return int(key[-24:-8], 16), int(key[-8:], 16)


def _packed(hashes: Sequence[int]) -> bytes:
    return struct.pack(f"<{len(hashes)}Q", *hashes)
