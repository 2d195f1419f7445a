"""Which conversations a chat with no id is stored in: those that it continues, or one of its own.

Joining by content never gives a reader turns that were ingested for somebody else. So readers who
were given different exports of one chat have a copy each.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import count

from kgstore.graph.keys import content_id
from kgstore.graph.write.access import Access, AccessChange
from kgstore.graph.write.space import Space
from kgstore.ingest.fingerprints import SEVERAL, opening_digests
from kgstore.ingest.incoming import Incoming
from kgstore.ingest.markers import Markers
from kgstore.ingest.matching import matched
from kgstore.ingest.plan import came_without_id
from kgstore.ingest.shortlist import Shortlist
from kgstore.model import EVERYONE, Conversation, TextConversation, Turn

_CANDIDATES = 10
"""Stored chats that are compared with an arriving one. A greeting at midnight may be in very many."""


@dataclass(frozen=True)
class Arrival:
    """Turns that are bound for one conversation. It and they have their ids."""

    conversation: Conversation
    access: AccessChange
    readers: frozenset[str] | None = None
    """Who read the conversation when it was chosen, if the choice depended on that."""
    copies: Sequence[str] = ()
    """The ids of the other copies of the chat. What was forgotten there stays out here."""
    barred_by: frozenset[str] = frozenset()
    """The markers that keep all of it out."""
    settles: frozenset[str] = frozenset()
    """The markers of the revokes that `access` makes again."""
    is_kept_copy: bool = False
    """The conversation is stored for these readers, so it goes on though another copy was forgotten."""
    unnamed_readers: frozenset[str] = frozenset()
    """Those who would get new turns, though the ingest does not name them."""

    @property
    def id(self) -> str:
        assert self.conversation.id
        return self.conversation.id


@dataclass(eq=False)
class _Copy:
    """A stored conversation that is the same chat as the one arriving."""

    id: str
    title: str | None
    turn_ids: set[str | None]
    """Those of its turns, and of the arriving ones that are other forms of them."""
    readers: frozenset[str]
    staying: frozenset[str]
    """Its readers, less those whom this export takes away."""
    revoked: frozenset[str]
    is_timed: bool
    reach: int
    """How far into the arriving turns it goes."""
    lacks_some: bool
    holds_more: bool
    serves: set[str] = field(default_factory=set)
    """Those of the arriving readers whose copy it is to be."""


def arrivals(
    space: Space, markers: Markers, shortlist: Shortlist, incoming: Incoming, access: AccessChange
) -> list[Arrival]:
    """Where a chat goes."""
    chat, named = incoming.chat, Access().after(access).readers
    copies = list(_copies(space, markers, shortlist, incoming, access))
    forgotten = frozenset(markers.on_chat(incoming, named))
    joined = _for_readers(copies, named, may_adopt=not forgotten) if named else _for_nobody(copies)
    lapsed = markers.revoked(incoming, named)
    revoked = named & set(lapsed).union(*(copy.revoked for copy in copies))

    def arrival(to: Conversation, serves: set[str], copy: _Copy | None) -> Arrival:
        readers, is_theirs = copy.readers if copy else frozenset(), bool(copy and named)
        kept_out = (serves & revoked) - readers
        return Arrival(
            to,
            replace(access, only=frozenset(serves), revoke=frozenset(kept_out)),
            readers,
            [copy.id for copy in copies],
            frozenset() if is_theirs else forgotten,
            frozenset().union(*(lapsed.get(reader, ()) for reader in kept_out)),
            is_theirs,
            copy.staying if copy and copy.lacks_some and not named else frozenset(),
        )

    result = []
    for copy in joined:
        # Two stored parts of one chat stay two. With no reader named, nor do other readers' turns come here.
        others = [each.turn_ids for each in copies if not named or each.readers == copy.readers]
        elsewhere = set().union(*others) - copy.turn_ids
        turns = tuple(turn for turn in chat.turns if turn.id not in elsewhere)
        # Such a title is often a file's name. It must not matter the second time, nor reach new readers.
        title = chat.title if copy.serves - copy.readers - copy.revoked else copy.title or chat.title
        to = chat.model_copy(update={"id": copy.id, "title": title, "turns": turns})
        result.append(arrival(to, copy.serves, copy))
    if (rest := set(named).difference(*(copy.serves for copy in joined))) or not joined:
        to = chat.model_copy(update={"id": _free_id(space, chat.turns, named)})
        result.append(arrival(to, rest, None))
    return result


def look_up(space: Space, shortlist: Shortlist, batch: Sequence[Incoming], named: frozenset[str]) -> set[str]:
    """Asks `space` at once what `arrivals` will ask for each chat. Returns the keys that they may go to."""
    chats = [version for incoming in batch for version in incoming.versions]
    ids = {
        *space.copies(content_id(opening) for chat in chats for opening in _openings(chat)),
        *space.overlapping((turn for chat in chats for turn in chat.turns), 1),
        *(name for chat in chats for name in shortlist.for_(chat)),
        *(next(_own_ids(incoming.chat.turns, named)) for incoming in batch),
    }
    return set(map(space.keys.conversation, ids))


def retells(held: Sequence[Turn], arriving: Sequence[Turn]) -> bool:
    """Whether turns with neither id nor time are the stored ones again, rather than what was said next."""
    known = {turn.id for turn in held}
    shared = sum(turn.id in known for turn in arriving)
    overlaps = len(arriving) >= SEVERAL and all(turn.id in known for turn in arriving[:SEVERAL])
    return overlaps or 2 * shared > min(len(held), len(arriving))


def _for_readers(copies: Sequence[_Copy], named: frozenset[str], *, may_adopt: bool) -> list[_Copy]:
    """Each reader keeps to their own copy. Those with none get one that holds only what they are given."""
    ours = [copy for copy in copies if EVERYONE in named or copy.staying <= named]
    open_to_us = [copy for copy in copies if copy in ours or not copy.lacks_some]
    for reader in named:
        theirs = [copy for copy in open_to_us if reader in copy.readers]
        theirs += [copy for copy in open_to_us if reader in copy.revoked]
        theirs += [copy for copy in ours if may_adopt and not copy.holds_more]
        if theirs:
            theirs[0].serves.add(reader)
    return [copy for copy in copies if copy.serves]


def _for_nobody(copies: Sequence[_Copy]) -> list[_Copy]:
    """The copies that the export continues: those that reach furthest into it, one for each audience.

    One whose readers it would give something is chosen last, and is then refused.
    """
    open_to_us = [copy for copy in copies if not copy.staying or not copy.lacks_some]
    open_to_us = open_to_us or [copy for copy in copies if copy.is_timed]
    furthest = max((copy.reach for copy in open_to_us), default=0)
    return list({copy.readers: copy for copy in reversed(open_to_us) if copy.reach == furthest}.values())


def _copies(
    space: Space, markers: Markers, shortlist: Shortlist, incoming: Incoming, access: AccessChange
) -> Iterator[_Copy]:
    """Those that share most with the chat come first."""
    chat, turns, versions = incoming.chat, incoming.chat.turns, incoming.versions
    # Transcripts that were given one date have the same times, whatever their meetings.
    has_own_times = not (isinstance(chat, TextConversation) and chat.dated_by_hand)
    alike = space.copies(content_id(opening) for version in versions for opening in _openings(version))
    found = [*(name for version in versions for name in _overlapping(space, version)), *alike]
    likely = [name for version in versions for name in shortlist.for_(version)]
    stored = space.conversations(map(space.keys.conversation, dict.fromkeys([*found, *likely])))
    for key, standing in space.access(stored).items() if stored else ():
        name, title = stored[key].id, stored[key].title
        # The same words may have gone to everybody, and to several people in private.
        if name not in found and (standing.private or chat.private) and title != chat.title:
            continue
        barred = markers.on_turns([name], incoming, of_chats=False).by_turn
        given = tuple(turn for turn in turns if not barred[turn.id])
        comparable = incoming.comparable([each.turn for each in space.turns(key)])
        match = matched(comparable, chat.model_copy(update={"turns": given}))
        held, kept = match.held, match.arriving
        ours, theirs = set(map(_wording, kept)), set(map(_wording, held))
        is_timed = has_own_times and not match.is_same_text and _overlaps(held, kept)
        # Two chats that part ways after one opening are not one.
        goes_on = (name in alike or (kept and _has_telling_ids(chat))) and (ours <= theirs or theirs <= ours)
        is_whole_exchange = ours == theirs and len({turn.speaker for turn in kept}) > 1
        if is_timed or match.is_same_text or goes_on or is_whole_exchange:
            ids = {turn.id for turn in held}
            forms = ids | {turn.id for turn, form in zip(given, kept, strict=False) if form.id in ids}
            yield _Copy(
                name,
                title,
                forms,
                standing.readers,
                standing.after(replace(access, only=frozenset())).readers,
                standing.revoked,
                is_timed,
                reach=max((index for index, turn in enumerate(turns) if turn.id in forms), default=0),
                lacks_some=match.tells_more or not ours <= theirs,
                holds_more=not ids <= {turn.id for turn in kept},
            )


def _overlapping(space: Space, chat: Conversation) -> list[str]:
    """The ids of the stored chats that have several of its timed turns."""
    timed = sum(bool(turn.at) for turn in chat.turns)
    found = space.overlapping(chat.turns, SEVERAL) if timed >= SEVERAL else []
    # A rename or an edit may leave few turns as they were.
    if timed and not found and isinstance(chat, TextConversation):
        return space.overlapping(chat.turns, 1)[:_CANDIDATES]
    return found


def _has_telling_ids(chat: Conversation) -> bool:
    """Zoom's turns have ids that hold the second, so even one of those in common is no chance."""
    return isinstance(chat, TextConversation) and not came_without_id(chat.turns[0])


def _openings(chat: Conversation) -> list[str]:
    short = range(1, min(SEVERAL, len(chat.turns))) if _has_telling_ids(chat) else ()
    return [*opening_digests(chat.turns), *(opening_digests(chat.turns[:count])[0] for count in short)]


def _wording(turn: Turn) -> tuple[object, ...]:
    return turn.id, turn.speaker, turn.at, turn.text


def _overlaps(held: Sequence[Turn], arriving: Sequence[Turn]) -> bool:
    """Whether two exports tell the same story for the time that both cover.

    Turns in common are not enough: people forward a run of messages to several chats, and greet
    the new year in all of them.
    """
    sides = [{(turn.at, turn.speaker, turn.id) for turn in side if turn.at} for side in (held, arriving)]
    shared = sides[0] & sides[1]
    if len(shared) < SEVERAL:
        return False
    start = max(min(at for at, _, _ in side) for side in sides)
    end = min(max(at for at, _, _ in side) for side in sides)
    covered = [sum(start <= at <= end for at, _, _ in side) for side in sides]
    monologue = len({speaker for _, speaker, _ in shared}) == 1
    speaker_refs = {speaker for side in sides for _, speaker, _ in side}
    return 2 * len(shared) > min(covered) and (not monologue or len(speaker_refs) == 1)


def _free_id(space: Space, turns: Sequence[Turn], readers: frozenset[str]) -> str:
    """One that the content and the readers alone decide, unless an earlier ingest for them has taken it."""
    return next(each for each in _own_ids(turns, readers) if space.conversation(each) is None)


def _own_ids(turns: Sequence[Turn], readers: frozenset[str]) -> Iterator[str]:
    content = opening_digests(turns)[0]
    return (content_id(content, *sorted(readers), *[0] * taken) for taken in count())
