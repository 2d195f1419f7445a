"""Sorts messages into conversations: a thread, split wherever its audience differs.

A conversation's id holds its audience. So its members never change, whatever a later export adds.
"""

import hashlib
import json
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing
from functools import cached_property
from itertools import groupby

from kgstore.formats.bad_input import BadInputError, located
from kgstore.formats.files.file import File, as_title
from kgstore.formats.mail.boxes import messages_in
from kgstore.formats.mail.message import mail_of
from kgstore.formats.shared.authors import as_exported, reattributed
from kgstore.model import MAX_NAME, Conversation, MailThread, Turn, well_formed

_CLIMB = """
    UPDATE link SET root = (SELECT above.root FROM link AS above WHERE above.id = link.root)
    WHERE root != (SELECT above.root FROM link AS above WHERE above.id = link.root)
"""
_DOUBLINGS = 20
"""Each `_CLIMB` doubles how far up a message has come. The bound is for references that go in a circle."""


class Threads:
    """The mail of an input, held in a temporary database, because a mailbox may be larger than memory."""

    def __init__(self) -> None:
        self._has_mail = False

    @cached_property
    def _held(self) -> sqlite3.Connection:
        held = sqlite3.connect("", check_same_thread=False)
        held.execute("CREATE TABLE link (id PRIMARY KEY, root) WITHOUT ROWID")
        held.execute(
            "CREATE TABLE mail (id, parent, audience, at, subject, turn, origin, replies_to, author)"
        )
        return held

    def add(self, file: File) -> Iterator[BadInputError]:
        """Yields the error of each message that cannot be read."""
        self._has_mail = True
        for raw in messages_in(file):
            try:
                with located(raw.line):
                    mail = mail_of(raw, file)
            except BadInputError as error:
                yield error
                continue
            own, parent = _hashed(mail.id), _hashed(mail.parent)
            self._held.execute("INSERT OR IGNORE INTO link VALUES (?, ?)", (own, parent))
            if turn := mail.turn:
                at, audience = turn.at.timestamp() if turn.at else None, json.dumps(mail.audience)
                row = (
                    own,
                    parent,
                    audience,
                    at,
                    well_formed(mail.subject),
                    as_exported(turn).model_dump_json(),
                    well_formed(file.origin),
                    well_formed(mail.parent),
                    turn.model_dump_json(include={"speaker", "speaker_id"}),
                )
                self._held.execute("INSERT INTO mail VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", row)
            else:
                file.skipped[mail.reason] += 1

    def conversations(self) -> Iterator[tuple[str, Conversation]]:
        """Each with the file of its first message."""
        if not self._has_mail:
            return
        for _ in range(_DOUBLINGS):
            if not self._held.execute(_CLIMB).rowcount:
                break
        rows = self._held.execute(
            """SELECT coalesce(link.root, parent) AS thread,
                      audience, subject, turn, origin, replies_to, author
               FROM mail LEFT JOIN link ON link.id = parent ORDER BY thread, audience, at, mail.id, turn"""
        )
        for (thread, audience), grouped in groupby(rows, key=lambda row: row[:2]):
            found = list(grouped)
            yield (
                found[0][4],
                MailThread(
                    id=f"email:{_hashed(thread + audience)}",
                    # The thread's first subject may not have gone to this audience.
                    title=as_title(found[0][2]),
                    members=tuple(each for each in json.loads(audience) if len(each) <= MAX_NAME),
                    private=True,
                    turns=_distinct(
                        [
                            reattributed(Turn.model_validate_json(row[3]), **json.loads(row[6]))
                            for row in found
                        ]
                    ),
                    replies_to=tuple(sorted({row[5] for row in found})),
                ),
            )

    def close(self) -> None:
        if self._has_mail:
            self._held.close()


def read(file: File) -> Iterator[Conversation | BadInputError]:
    with closing(Threads()) as threads:
        yield from threads.add(file)
        yield from (conversation for _, conversation in threads.conversations())


def _distinct(turns: Sequence[Turn]) -> tuple[Turn, ...]:
    """A message may be in several folders. Two with one id, from other senders or times, are two."""
    kept: dict[str | None, Turn] = {}
    for turn in turns:
        first = kept.setdefault(turn.id, turn)
        if (first.speaker_id, first.at) != (turn.speaker_id, turn.at):
            other_id = _hashed(repr((turn.id, as_exported(turn).speaker_id, turn.at)))
            kept.setdefault(other_id, turn.model_copy(update={"id": other_id}))
    return tuple(kept.values())


def _hashed(text: str) -> str:
    return hashlib.blake2b(text.encode(errors="replace"), digest_size=12).hexdigest()
