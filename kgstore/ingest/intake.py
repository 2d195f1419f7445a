"""Takes conversations into a space."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

from kgstore.graph.write.access import Access, AccessChange
from kgstore.graph.write.records import NO_REVISION, Change, Step, StoredConversation, StoredTurn
from kgstore.ingest.collisions import collision
from kgstore.ingest.derive import rules
from kgstore.ingest.destination import Destination
from kgstore.ingest.identity import Arrival, arrivals, look_up, retells
from kgstore.ingest.lookahead import Lookahead
from kgstore.ingest.markers import Markers
from kgstore.ingest.pipeline import Plan
from kgstore.ingest.plan import NO_TIME, came_without_id, chain_to, identified, merged, time_key
from kgstore.ingest.prints import SEVERAL, opening_digests
from kgstore.ingest.readings import matched
from kgstore.ingest.shortlist import Shortlist
from kgstore.ingest.titles import newest_title, title_without, without_names
from kgstore.model import Channel, Conversation, IngestSummary, Reading, Turn
from kgstore.progress import Advance

_TAIL = 50
"""Turns read from the end of a conversation, to see whether new ones simply follow them."""
_AT_ONCE = 2_000
"""Conversations whose members change in one transaction."""
_AHEAD = 5_000
"""Turns whose conversations are looked up together. Each conversation counts for a few more."""
_SMALL = 200
"""Turns, beyond which a stored conversation is worth queries of its own."""


@dataclass(frozen=True)
class IngestOptions:
    readers: frozenset[str] = frozenset()
    members: bool = False
    include_forgotten: bool = False
    markers: frozenset[str] | None = None
    """The keys of the only markers that could keep something out, if they are known."""


@dataclass(eq=False)
class _Entry:
    """A conversation as it was given, and how its turns have fared. Its turns have ids."""

    conversation: Conversation
    access: AccessChange
    forgotten: int = 0
    unchanged: int | None = None
    marks: set[object] = field(default_factory=set)
    """What another chat with no id could be joined to it by."""


class _Given(NamedTuple):
    export: int
    conversation: Conversation
    identified: Conversation
    """With ids for its turns."""


class _CollisionError(Exception):
    pass


class Intake:
    """One run of ingest."""

    def __init__(
        self,
        destination: Destination,
        options: IngestOptions,
        advance: Advance,
        skipped: Counter[str],
        failures: list[str],
        passed_over: Sequence[str] = (),
    ) -> None:
        self._skipped, self._failures, self._passed_over = skipped, failures, passed_over
        self._destination, self._pipeline = destination, destination.pipeline(advance)
        self._space = Lookahead(destination.space)
        self._options, self._advance = options, advance
        self._markers = Markers(self._space.keys, self._space.markers(self._options.markers))
        self._accounts: set[tuple[str, str]] | None = None
        self._conversations: set[str] = set()
        self._shortlist = Shortlist(destination.space, self._conversations)
        self._refused: set[str] = set()
        self._unchanged = 0
        # Planned and not known to be committed, by key; and what an id-less chat could join them by.
        self._unsettled: dict[str, _Entry] = {}
        self._unsettled_marks: set[object] = set()

    def summary(self) -> IngestSummary:
        receipt = self._pipeline.receipt
        return IngestSummary(
            conversations=len(self._conversations),
            turns=receipt.turns,
            unchanged=self._unchanged,
            assertions=receipt.assertions,
            skipped=dict(sorted(self._skipped.items())),
            withheld=dict(sorted(receipt.withheld.items())),
            passed_over=tuple(self._passed_over),
            failures=tuple(self._failures),
        )

    def take(self, exports: Iterable[Iterable[Conversation]]) -> None:
        """Stores the conversations of each export, and returns once they are committed."""
        with self._pipeline:
            for _, export in groupby(self._looked_up(exports), attrgetter("export")):
                self._take_export(export)
            self._settle()

    def _looked_up(self, exports: Iterable[Iterable[Conversation]]) -> Iterator[_Given]:
        """The conversations, each once what is stored of it has been read."""
        for window in _windows(exports):
            self._release()
            chats = [each.identified for each in window if each.identified.turns]
            named = {self._space.keys.conversation(chat.id): chat for chat in chats if chat.id}
            stored = self._space.conversations(named)
            self._pipeline.expect(sum(len(chat.turns) for key, chat in named.items() if key not in stored))
            whole = [key for key, each in stored.items() if not _is_longer(each, named[key])]
            if nameless := [chat for chat in chats if chat.id is None]:
                keys = look_up(self._space, self._shortlist, nameless, self._options.readers)
                copies = self._space.conversations(keys)
                whole += [key for key, each in copies.items() if each.speakers.total() <= _SMALL]
            self._space.keep_turns(whole)
            yield from window

    def _take_export(self, conversations: Iterable[_Given]) -> None:
        # A folder may hold several exports, and the members in each are as new as its own newest message.
        newest: dict[tuple[Channel, ...], str] = {}
        listed: list[tuple[tuple[Channel, ...], str, AccessChange]] = []
        for _, conversation, with_ids in conversations:
            export = conversation.channels
            if export not in newest:
                listed += [
                    (export, self._space.keys.conversation(each.id), self._listing(each)) for each in export
                ]
            times = (time_key(turn.at) for turn in conversation.turns if turn.at)
            newest[export] = max([newest.get(export, NO_TIME), *times])
            access = replace(self._listing(conversation), members_at=newest[export])
            for arrival in self._take(conversation, with_ids, replace(access, readers=self._options.readers)):
                if not export and access.members is not None:
                    key = self._space.keys.conversation(arrival.id)
                    listed.append((export, key, replace(access, only=arrival.access.only)))
        # Only now is each export's newest message known, which dates the members of its quiet channels too.
        for export, at in newest.items():
            if dated := {key: replace(each, members_at=at) for its, key, each in listed if its == export}:
                self._settle()
                keys = [key for key in dated if key not in self._refused]
                for start in range(0, len(keys), _AT_ONCE):
                    self._space.change_access({key: dated[key] for key in keys[start : start + _AT_ONCE]})
                self._space.outdate(keys)

    def _listing(self, listed: Channel | Conversation) -> AccessChange:
        members = None if listed.members is None else frozenset(listed.members)
        return AccessChange(private=listed.private, members=members, grant_members=self._options.members)

    def _take(
        self, conversation: Conversation, with_ids: Conversation, access: AccessChange
    ) -> list[Arrival]:
        if not conversation.turns or not self._is_own_account(conversation):
            return []
        turns = with_ids.turns
        marks = _marks(turns) if conversation.id is None else set()
        if self._may_meet_unsettled(conversation.id, marks):
            self._settle()
        if conversation.id and any(turn.id is None and turn.at is None for turn in conversation.turns):
            held = [each.turn for each in self._space.turns(self._space.keys.conversation(conversation.id))]
            if held and not (retells(held, turns) or matched(held, with_ids).is_same_text):
                turns = tuple(identified(conversation.turns, after=held))
                with_ids = conversation.model_copy(update={"turns": turns})
        if self._options.members and conversation.members is None:
            self._pipeline.receipt.withheld["no list of members"] += 1
        entry = _Entry(with_ids, access, marks=marks)
        bound = self._arrivals(entry)
        if any(self._space.keys.conversation(arrival.id) in self._unsettled for arrival in bound):
            self._settle()
            bound = self._arrivals(entry)
        for arrival in bound:
            if plan := self._planned(entry, arrival):
                self._pipeline.submit(*plan)
        return bound

    def _may_meet_unsettled(self, conversation_id: str | None, marks: set[object]) -> bool:
        if conversation_id is None:
            return not self._unsettled_marks.isdisjoint(marks)
        return self._space.keys.conversation(conversation_id) in self._unsettled

    def _arrivals(self, entry: _Entry) -> list[Arrival]:
        conversation, access = entry.conversation, entry.access
        if conversation.id is None:
            return arrivals(self._space, self._markers, self._shortlist, conversation, access)
        # A chat that was forgotten does not come back by being given an id.
        barred_by: set[str] = set()
        if came_without_id(conversation.turns[0]) or isinstance(conversation, Reading):
            barred_by = self._markers.on_chat(conversation, Access().after(access).readers)
        if barred_by and self._space.conversation(conversation.id):
            barred_by = set()
        return [Arrival(conversation, access, barred_by=frozenset(barred_by))]

    def _planned(self, entry: _Entry, arrival: Arrival) -> Plan | None:
        """What must change, as the store now stands. It may be asked again, and counts nothing twice."""
        conversation, lifts = self._without_forgotten(entry, arrival)
        if not conversation.turns:
            return None
        key, stored = self._space.keys.conversation(arrival.id), self._space.conversation(arrival.id)
        try:
            steps, last, is_whole = self._steps(arrival.id, stored, conversation)
        except _CollisionError as error:
            self._refused.add(key)
            self._fail(
                f'Conversation "{arrival.id}" was not stored: {error}. If it is another conversation, '
                "give it an id of its own, as with --conversation."
            )
            return None
        news = deriving = len(conversation.turns)
        if isinstance(steps, list):
            news, deriving = sum(step.is_news for step in steps), sum(step.derives for step in steps)
        self._conversations.add(key)
        if entry.unchanged is None:
            entry.unchanged = len(conversation.turns) - news
            self._unchanged += entry.unchanged
            self._advance(entry.unchanged)
        access, title = arrival.access, newest_title(stored, last, conversation)
        has_access = bool(access.readers or access.private or access.members is not None)
        if stored and not (steps or has_access or lifts or title != stored.title):
            return None
        self._unsettled[key] = entry
        self._unsettled_marks |= entry.marks
        self._pipeline.expect(deriving)
        change = Change(
            key,
            arrival.id,
            stored.revision if stored else NO_REVISION,
            derived_by=rules() if is_whole else None,
            title=title,
            account=_account(conversation),
            access=access if has_access else None,
            readers=arrival.readers,
            lifts=lifts | arrival.settles,
        )
        return change, steps

    def _without_forgotten(self, entry: _Entry, arrival: Arrival) -> tuple[Conversation, frozenset[str]]:
        """What is to be stored of it, and the markers to lift for that."""
        conversation, ids = arrival.conversation, {arrival.id, *arrival.copies}
        found = [arrival.barred_by | markers for markers in self._markers.on_turns(ids, conversation)]
        if self._options.include_forgotten:
            return conversation, frozenset().union(*found)
        going = [turn for turn, markers in zip(conversation.turns, found, strict=True) if markers]
        if len(going) > entry.forgotten:
            self._skipped["forgotten"] += len(going) - entry.forgotten
            self._advance(len(going) - entry.forgotten)
            entry.forgotten = len(going)
        kept = tuple(turn for turn, markers in zip(conversation.turns, found, strict=True) if not markers)
        speaking = {turn.speaker for turn in kept}
        title = without_names(
            title_without(conversation.title, conversation.turns, going),
            lambda part: part not in speaking and self._markers.is_forgotten_name(part),
        )
        return conversation.model_copy(update={"turns": kept, "title": title}), frozenset()

    def _is_own_account(self, conversation: Conversation) -> bool:
        """Two accounts of one service under one name would make one person of two."""
        account = _account(conversation)
        if account is None:
            return True
        if self._accounts is None:
            self._accounts = self._space.accounts()
        service = account[0].partition(":")[0]
        if account in self._accounts or not any(
            other.startswith(f"{service}:") and holder == account[1] for other, holder in self._accounts
        ):
            self._accounts.add(account)
            return True
        self._fail(
            f'This space already holds another {service} account whose user is "{account[1]}". '
            "Give this one's user a name of their own with --me."
        )
        return False

    def _fail(self, failure: str) -> None:
        if failure not in self._failures:
            self._failures.append(failure)

    def _steps(
        self, conversation_id: str, stored: StoredConversation | None, chat: Conversation
    ) -> tuple[Iterable[Step], str, bool]:
        """The steps that add `chat`, the place of the last stored turn, and whether they cover all turns."""
        planner = self._destination.planner(conversation_id)
        _check_ids(conversation_id, (), turns := chat.turns)
        if stored is None:
            return planner.opening(merged((), turns)), "", True
        # A live turn must not cost a read of the whole conversation.
        if (
            _is_longer(stored, chat)
            and not isinstance(chat, Reading)
            and (found := self._nearby(stored, chat))
        ):
            return *found, False
        held = self._space.turns(stored.key)
        match = matched([each.turn for each in held], chat)
        _check_ids(conversation_id, match.held, match.arriving)
        wanted = merged(match.held, match.arriving)
        return planner.steps(held, wanted), held[-1].placement.place if held else "", True

    def _nearby(self, stored: StoredConversation, chat: Conversation) -> tuple[list[Step], str] | None:
        """`_steps` for new turns near the end, or for one correction, from the few turns around them."""
        space, planner, (first, *others) = self._space, self._destination.planner(stored.id), chat.turns
        keys = [space.keys.turn(stored.id, turn.id or "") for turn in chat.turns]

        def chain_of(thread: str | None, place: str) -> list[StoredTurn]:
            end = space.thread_end(stored.id, thread, place)
            return chain_to(end, space.near(end)) if end else []

        if not space.has_any(keys):
            tail = space.turns(stored.key, _TAIL)
            steps = planner.appending(tail, chat.turns, chain_of)
            return None if steps is None else (steps, tail[-1].placement.place)
        if others or chat.title or came_without_id(first):
            return None
        if old := (near := space.near(keys[0])).get(keys[0]):
            _check_ids(stored.id, [old.turn], [first])
            if (steps := planner.correcting(near, old, first)) is not None:
                return steps, ""
        return None

    def _release(self) -> None:
        """Lets go of what has been committed or read so far. It waits only after a conflict."""
        if self._pipeline.receipt.conflicts:
            self._settle()
        self._unsettled = {key: self._unsettled[key] for key in self._pipeline.unfinished()}
        self._unsettled_marks = set().union(*(entry.marks for entry in self._unsettled.values()))
        self._space.outdate()

    def _settle(self) -> None:
        """Waits for all that is queued, planning again whatever another writer got to first."""
        while conflicts := self._pipeline.drain():
            self._markers = Markers(self._space.keys, self._space.markers(self._options.markers))
            for entry in dict.fromkeys(self._unsettled[key] for key in sorted(conflicts)):
                self._space.outdate()
                for arrival in self._arrivals(entry):
                    self._pipeline.insist(
                        self._space.keys.conversation(arrival.id),
                        partial(self._planned_afresh, entry, arrival),
                    )
        if self._unsettled:
            self._space.outdate(self._unsettled)
        self._unsettled.clear()
        self._unsettled_marks.clear()

    def _planned_afresh(self, entry: _Entry, arrival: Arrival) -> Plan | None:
        self._space.outdate([self._space.keys.conversation(arrival.id)])
        return self._planned(entry, arrival)


def _windows(exports: Iterable[Iterable[Conversation]]) -> Iterator[list[_Given]]:
    window: list[_Given] = []
    size = 0
    for number, export in enumerate(exports):
        for each in export:
            window.append(
                _Given(number, each, each.model_copy(update={"turns": tuple(identified(each.turns))}))
            )
            if (size := size + len(each.turns) + 5) >= _AHEAD:
                yield window
                window, size = [], 0
    if window:
        yield window


def _is_longer(stored: StoredConversation, chat: Conversation) -> bool:
    """Whether reading all of it would cost more than the turns of `chat` do."""
    return stored.speakers.total() > max(_TAIL, len(chat.turns))


def _check_ids(conversation_id: str, held: Sequence[Turn], arriving: Sequence[Turn]) -> None:
    if cause := collision(conversation_id, held, arriving):
        raise _CollisionError(cause)


def _marks(turns: Sequence[Turn]) -> set[object]:
    return {opening_digests(turns[:SEVERAL])[0], *((turn.id, turn.at) for turn in turns if turn.at)}


def _account(conversation: Conversation) -> tuple[str, str] | None:
    holder = next((turn.speaker for turn in conversation.turns if turn.role == "person"), None)
    return (conversation.account, holder) if conversation.account and holder else None
