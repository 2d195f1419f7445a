"""A view's turns as reports read them: a page at a time, a sample, some by key, or those that are new."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import accumulate
from operator import xor
from typing import NamedTuple, TypeVar

from kgstore.errors import DatabaseError
from kgstore.graph.connection import Row, Run
from kgstore.graph.keys import revision_share
from kgstore.graph.read.conversations import headings
from kgstore.graph.read.view import ViewReads
from kgstore.model import MentionKind

MAX_CHARACTERS = 20_000
"""Reports read this much of a turn."""
_MAX_MENTIONS = 40
"""And this many of its mentions."""
CONTEXT = 128
"""A turn is placed with so many of those before it in its conversation, and in its thread."""
_PAGE = 5_000
"""Turns in a query, which the server holds in its heap."""
_STRETCH = 200
"""A sample takes so many turns in a row."""
_MOST_LATE = 100_000
"""Turns that may come during a build."""

Triple = tuple[str, str, str]
Item = TypeVar("Item")


class OvertakenError(DatabaseError):
    """Another writer changed what a build had read, so the build must begin again."""

    def __init__(self) -> None:
        super().__init__("The conversations kept changing while reports were built. Run the command again.")


class ReadTurn(NamedTuple):
    """These sort by conversation, and within one in order."""

    conversation: str
    place: str
    key: str
    derivation: str
    id: str
    speaker: str
    at: str | None
    role: str
    thread: str | None
    sitting: str
    terms: str
    mentions: list[tuple[str, MentionKind]]
    """The wording and the kind of each, the most repeated first."""
    text: str = ""
    assertions: Sequence[Triple] = ()
    """These two are empty unless the turn is read `whole`, or no turn around it has a mention."""


class Arrival(NamedTuple):
    """The keys of a conversation's new turns, and of those with the turns around them."""

    conversation: str
    new: list[str]
    with_context: list[str]


def sizes(reads: ViewReads) -> dict[str, int]:
    """How many turns of each conversation pass the filter, in the order of the conversations' keys."""
    if reads.filter.admits_all:
        return {key: entry.turns for key in reads.conversations if (entry := reads.listed(key))}
    return dict(sorted(reads.read("report_sizes")[0]["sizes"]))


def missing_turns(reads: ViewReads) -> dict[str, int | None]:
    """How many turns were deleted in Cypher, for each conversation that lost any. None if it is gone."""

    def among(keys: list[str]) -> dict[str, int | None]:
        rows = reads.database.read("stored/missing_turns", keys=keys) if keys else []
        return dict(sorted(rows[0]["missing"])) if rows else {}

    # A commit shows a little at a time, so a count that is off is read again.
    return among(list(among(reads.conversations)))


def conversation_ids(reads: ViewReads, keys: Collection[str]) -> dict[str, str]:
    return {each.key: each.id for each in headings(reads, keys)} if keys else {}


def pages(reads: ViewReads, sizes: Mapping[str, int], *, whole: bool = False) -> Iterator[list[ReadTurn]]:
    """The turns at the view's revisions, in order: many short conversations a page, or part of a long one."""
    for conversations in _batches(((key, size) for key, size in sizes.items() if size), _PAGE):
        after = dict.fromkeys(conversations, "")
        while after and (turns := _turns(reads, list(after.items()), _PAGE, {}, whole)):
            late = come_since(reads.database.read_latest, {key: reads.revisions[key] for key in after})
            if page := [turn for turn in turns if turn.key not in late]:
                yield page
            counts = Counter(turn.conversation for turn in turns)
            after = {turn.conversation: turn.place for turn in turns if counts[turn.conversation] == _PAGE}


def sample(reads: ViewReads, sizes: Mapping[str, int], share: float) -> list[ReadTurn]:
    """About that share of the turns, whole: short conversations, and stretches of long ones.

    The choice goes by the hashes in keys, so it is the same in any space and changes little as a view grows.
    """

    def key_at(share: float) -> str:
        return f"{reads.keys.space}{min(int(share * 16**24), 16**24 - 1):024x}"

    last, long = key_at(share), [key for key, size in sizes.items() if size > _STRETCH]
    starts = [(key, "") for key, size in sizes.items() if size and key <= last]
    if long:
        starts += _read(reads, long, "report_sample", below=key_at(share / _STRETCH))["places"]
    batches = _batches(((start, min(sizes[start[0]], _STRETCH)) for start in starts), _PAGE)
    found = {turn.key: turn for batch in batches for turn in _turns(reads, batch, _STRETCH, {}, whole=True)}
    return sorted(found.values())


def by_key(reads: ViewReads, wanted: Mapping[str, str], *, whole: bool = False) -> list[ReadTurn]:
    """In order. `wanted` has each turn's conversation. A turn that has gone is left out."""
    batches = _batches(((key, 1) for key in sorted(wanted, key=wanted.__getitem__)), _PAGE)
    return sorted(
        turn for keys in batches for turn in _turns(reads, [], 0, {key: wanted[key] for key in keys}, whole)
    )


def arrivals(reads: ViewReads, before: Mapping[str, str], most: int) -> list[Arrival] | None:
    """The turns that have come since the view's conversations had the revisions `before`.

    None if there are more than `most`, or if anything else has happened to one than that a run of turns came.
    """
    return _arrivals(reads.database.read, before, reads.revisions, most)


def come_since(run: Run, revisions: Mapping[str, str]) -> set[str]:
    """The keys of the turns that conversations have gained. Any other change overtakes a build."""
    now = dict(run("stored/revisions", keys=list(revisions))[0]["revisions"])
    if len(now) < len(revisions) or (arrived := _arrivals(run, revisions, now, _MOST_LATE)) is None:
        raise OvertakenError
    return {key for each in arrived for key in each.new}


def in_context(reads: ViewReads, arrived: Sequence[Arrival]) -> Iterator[tuple[list[ReadTurn], set[str]]]:
    """Batches of turns: new ones, those around them and those of their threads. With the keys of the new."""
    for batch in _batches(((each, len(each.with_context)) for each in arrived), _PAGE):
        new = {key for each in batch for key in each.new}
        wanted = {key: each.conversation for each in batch for key in each.with_context}
        turns = by_key(reads, wanted)
        threads = {(turn.conversation, turn.thread) for turn in turns if turn.thread and turn.key in new}
        ids = conversation_ids(reads, {key for key, _ in threads})
        further = {reads.keys.turn(ids[key], thread): key for key, thread in threads if key in ids}
        if threads:
            further.update(_read(reads, ids, "report_threads", threads=list(threads), limit=CONTEXT)["turns"])
        turns += by_key(reads, {key: further[key] for key in further.keys() - wanted.keys()})
        yield sorted(turns), new


def _arrivals(run: Run, before: Mapping[str, str], now: Mapping[str, str], most: int) -> list[Arrival] | None:
    changes = {
        key: int(revision, 16) ^ int(before.get(key, "0"), 16)
        for key, revision in now.items()
        if revision != before.get(key)
    }
    found, limit = [], 2 * CONTEXT
    while changes:
        if len(changes) > most:
            return None
        for keys in _batches(((key, limit) for key in changes), 10 * _PAGE):
            for row in run("read/report_tails", conversations=keys, limit=limit):
                key, tail = row["conversation"], row["turns"]
                if new := _run_of([revision_share(*turn[1:]) for turn in tail], changes[key]):
                    around = [turn[0] for turn in tail[: new.stop + CONTEXT]]
                    found.append(Arrival(key, around[new], around[max(new.start - CONTEXT, 0) :]))
                    most -= new.stop - new.start
                    del changes[key]
                if most < 0 or (not new and not len(tail) == limit <= most):
                    return None
        limit *= 8
    return sorted(found)


def _run_of(shares: Sequence[int], change: int) -> slice | None:
    """Those in a row that make up a change in a revision, which is the exclusive or of its turns' shares."""
    starts: dict[int, int] = {}
    for end, total in enumerate(accumulate(shares, xor, initial=0)):
        if total ^ change in starts:
            return slice(starts[total ^ change], end)
        starts[total] = end
    return None


def _turns(
    reads: ViewReads, starts: Sequence[tuple[str, str]], limit: int, keys: Mapping[str, str], whole: bool
) -> list[ReadTurn]:
    conversations = {*(key for key, _ in starts), *keys.values()}
    amounts = {"limit": limit, "characters": MAX_CHARACTERS, "mentions": _MAX_MENTIONS, "text": whole}
    rows = _read(reads, conversations, "report_turns", pages=starts, keys=list(keys), **amounts)["turns"]
    turns = sorted(ReadTurn(*row) for row in rows)
    if not whole:
        mentioning = {turn.conversation for turn in turns if turn.mentions}
        bare = {turn.key: turn.conversation for turn in turns if turn.conversation not in mentioning}
        return sorted([*(turn for turn in turns if turn.key not in bare), *by_key(reads, bare, whole=True)])
    said: defaultdict[str, list[Triple]] = defaultdict(list)
    row = _read(reads, conversations, "report_assertions", keys=[turn.key for turn in turns])
    for key, subject, relation, value in row["assertions"]:
        said[key].append((subject, relation, value))
    return [turn._replace(assertions=sorted(said[turn.key])) if turn.key in said else turn for turn in turns]


def _read(reads: ViewReads, conversations: Iterable[str], query: str, /, **parameters: object) -> Row:
    """The one row of a query on only some of the view's conversations, which spares sending the others."""
    return reads.within(conversations).read(query, **parameters)[0]


def _batches(sized: Iterable[tuple[Item, int]], most: int) -> Iterator[list[Item]]:
    """An item that is larger than `most` comes alone."""
    batch: list[Item] = []
    total = 0
    for item, size in sized:
        if batch and total + size > most:
            yield batch
            batch, total = [], 0
        batch.append(item)
        total += size
    if batch:
        yield batch
