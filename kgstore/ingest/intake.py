"""Takes conversations into a space."""

import shlex
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple, TypeGuard

from kgstore.graph.write.access import Access, AccessChange
from kgstore.graph.write.records import NO_REVISION, Change, Marker, Step, StoredConversation, StoredTurn
from kgstore.graph.write.repair import damaged, repair
from kgstore.ingest.collisions import collision
from kgstore.ingest.derive import rules
from kgstore.ingest.destination import Destination
from kgstore.ingest.identity import Arrival, arrivals, look_up, retells
from kgstore.ingest.incoming import Incoming
from kgstore.ingest.lookahead import Lookahead
from kgstore.ingest.mail import arrival_of, holders_of
from kgstore.ingest.markers import Markers
from kgstore.ingest.masking import Masker
from kgstore.ingest.pipeline import Plan
from kgstore.ingest.plan import NO_TIME, came_without_id, chain_to, merged, time_key
from kgstore.ingest.prints import SEVERAL, opening_digests
from kgstore.ingest.readings import matched
from kgstore.ingest.shortlist import Shortlist
from kgstore.ingest.titles import newest_title, title_without, without_names
from kgstore.model import Channel, Conversation, IngestSummary, MailThread, Reading, Turn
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
    keep_secrets: bool = False
    is_restore: bool = False
    """A backup keeps its secrets, but does not bring back those that have been masked since."""


@dataclass(eq=False)
class _Entry:
    """A conversation as it was given, and how its turns have fared."""

    incoming: Incoming
    access: AccessChange
    forgotten: int = 0
    unchanged: int | None = None
    marks: set[object] = field(default_factory=set)
    """What another chat with no id, or another part of a mail thread, could be joined to it by."""


class _Given(NamedTuple):
    export: int
    incoming: Incoming


class _RefusalError(Exception):
    """One conversation cannot be stored. The others can."""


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
        self.masker = Masker(destination.models.cache, self._markers.redacted, not options.keep_secrets)
        if options.keep_secrets and options.include_forgotten:
            self.masker = replace(self.masker, redacted=frozenset())
        self._masked: Counter[str] = Counter()
        self.hides_secrets = False
        """Whether it replaces stored turns that held some."""
        self._learned: list[Marker] = []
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
            secrets=dict(sorted(self._masked.items())),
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
        self._space.mark(self._learned)

    def _looked_up(self, exports: Iterable[Iterable[Conversation]]) -> Iterator[_Given]:
        """The conversations, each once what is stored of it has been read."""
        given = (
            _Given(number, Incoming(conversation, self.masker, replaces=not self._options.is_restore))
            for number, export in enumerate(exports)
            for conversation in export
        )
        for window in _windows(given):
            self._release()
            self._look_up([incoming for _, incoming in window if incoming.chat.turns])
            yield from window

    def _look_up(self, batch: Sequence[Incoming]) -> None:
        space = self._space
        named = {space.keys.conversation(each.chat.id): each.chat for each in batch if each.chat.id}
        threads = [chat for chat in named.values() if _is_thread(chat)]
        likely = {
            space.keys.conversation(name) for ids in holders_of(space, threads).values() for name in ids
        }
        space.access(likely)
        if nameless := [incoming for incoming in batch if incoming.chat.id is None]:
            likely |= look_up(space, self._shortlist, nameless, self._options.readers)
        stored = space.conversations([*named, *likely])
        # Counting a long conversation's turns would cost a live turn too much.
        is_live = self._options.markers is not None
        checked = [
            key
            for key in (*named, *likely)
            if not (is_live and key in stored and _is_longer(stored[key], named[key]))
        ]
        if checked and (broken := damaged(space, checked)):
            repair(space, broken)
            space.outdate()
            stored = space.conversations([*named, *likely])
        self._pipeline.expect(sum(len(chat.turns) for key, chat in named.items() if key not in stored))
        whole = [
            key
            for key, conversation in stored.items()
            if (
                not _is_longer(conversation, named[key])
                if key in named
                else conversation.speakers.total() <= _SMALL
            )
        ]
        space.keep_turns(whole)

    def _take_export(self, conversations: Iterable[_Given]) -> None:
        # A folder may hold several exports, and the members in each are as new as its own newest message.
        newest: dict[tuple[Channel, ...], str] = {}
        listed: list[tuple[tuple[Channel, ...], str, AccessChange]] = []
        for _, incoming in conversations:
            conversation = incoming.chat
            export = conversation.channels
            if export not in newest:
                listed += [
                    (export, self._space.keys.conversation(each.id), self._listing(each)) for each in export
                ]
            times = (time_key(turn.at) for turn in conversation.turns if turn.at)
            newest[export] = max([newest.get(export, NO_TIME), *times])
            access = replace(self._listing(conversation), members_at=newest[export])
            for arrival in self._take(incoming, replace(access, readers=self._options.readers)):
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

    def _take(self, incoming: Incoming, access: AccessChange) -> list[Arrival]:
        chat = incoming.chat
        if not chat.turns or not self._is_own_account(chat):
            return []
        marks = _marks(chat)
        if not self._unsettled_marks.isdisjoint(marks) or (
            chat.id and self._space.keys.conversation(chat.id) in self._unsettled
        ):
            self._settle()
        if chat.id and any(turn.id is None and turn.at is None for turn in incoming.given.turns):
            stored = self._space.turns(self._space.keys.conversation(chat.id))
            held = incoming.comparable([each.turn for each in stored])
            barred = self._markers.on_turns([chat.id], incoming, of_chats=False).by_turn
            rest = chat.model_copy(update={"turns": tuple(t for t in chat.turns if not barred[t.id])})
            if held and not (retells(held, rest.turns) or matched(held, rest).is_same_text):
                incoming = Incoming(incoming.given, self.masker, after=held)
        if self._options.members and chat.members is None:
            self._pipeline.receipt.withheld["no list of members"] += 1
        self._masked += incoming.masked
        entry = _Entry(incoming, access, marks=marks)
        bound = self._arrivals(entry)
        if any(self._space.keys.conversation(arrival.id) in self._unsettled for arrival in bound):
            self._settle()
            bound = self._arrivals(entry)
        for arrival in bound:
            if plan := self._planned(entry, arrival):
                self._pipeline.submit(*plan)
        return bound

    def _arrivals(self, entry: _Entry) -> list[Arrival]:
        incoming, chat, access = entry.incoming, entry.incoming.chat, entry.access
        if chat.id is None:
            return arrivals(self._space, self._markers, self._shortlist, incoming, access)
        if _is_thread(chat):
            return [arrival_of(self._space, self._markers, incoming, chat, access)]
        if self._space.conversation(chat.id):
            return [Arrival(chat, access, is_kept_copy=True)]
        # A chat that was forgotten does not come back by being given an id.
        had_no_id = came_without_id(chat.turns[0]) or isinstance(chat, Reading)
        barred_by = self._markers.on_chat(incoming, Access().after(access).readers) if had_no_id else ()
        return [Arrival(chat, access, barred_by=frozenset(barred_by))]

    def _planned(self, entry: _Entry, arrival: Arrival) -> Plan | None:
        """What must change, as the store now stands. It may be asked again, and counts nothing twice."""
        conversation, lifts = self._without_forgotten(entry, arrival)
        if not conversation.turns:
            return None
        key, stored = self._space.keys.conversation(arrival.id), self._space.conversation(arrival.id)
        try:
            _check_readers(arrival)
            steps, last, is_whole = self._steps(arrival.id, stored, conversation, entry.incoming)
        except _RefusalError as error:
            self._refused.add(key)
            self._fail(str(error))
            return None
        news = deriving = len(conversation.turns)
        title = entry.incoming.title_to_store(
            newest_title(stored, last, conversation), stored.title if stored else None
        )
        hides = bool(stored and entry.incoming.hides_title(stored.title, title))
        if isinstance(steps, list):
            news, deriving = sum(step.is_news for step in steps), sum(step.derives for step in steps)
            hides |= any(entry.incoming.hides(old.turn, new and new.turn) for old, new, _ in steps if old)
        self.hides_secrets |= hides
        self._conversations.add(key)
        if entry.unchanged is None:
            entry.unchanged = len(conversation.turns) - news
            self._unchanged += entry.unchanged
            self._advance(entry.unchanged)
        access = arrival.access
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
            forgets=hides,
            markers=self._options.markers,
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
        found = self._markers.on_turns(ids, entry.incoming, of_chats=not arrival.is_kept_copy)
        barred = {turn.id: arrival.barred_by | found.by_turn[turn.id] for turn in conversation.turns}
        if self._options.include_forgotten:
            return conversation, frozenset().union(*barred.values())
        self._learned += self._markers.learn(arrival.id, conversation, found, arrival.barred_by)
        going = [turn for turn in conversation.turns if barred[turn.id]]
        if len(going) > entry.forgotten:
            self._skipped["forgotten"] += len(going) - entry.forgotten
            self._advance(len(going) - entry.forgotten)
            entry.forgotten = len(going)
        kept = tuple(turn for turn in conversation.turns if not barred[turn.id])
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
        self, conversation_id: str, stored: StoredConversation | None, chat: Conversation, incoming: Incoming
    ) -> tuple[Iterable[Step], str, bool]:
        """The steps that add `chat`, the place of the last stored turn, and whether they cover all turns."""
        planner = self._destination.planner(conversation_id)
        _check_ids(conversation_id, (), chat.turns)
        if stored is None:
            return planner.opening(incoming.to_store(merged((), chat.turns))), "", True
        # A live turn must not cost a read of the whole conversation.
        may_have_other_forms = isinstance(chat, Reading) or (
            incoming.is_masked and any(map(came_without_id, chat.turns))
        )
        if _is_longer(stored, chat) and not (may_have_other_forms or self._options.is_restore):
            few = chat.model_copy(update={"turns": tuple(incoming.to_store(chat.turns))})
            if found := self._nearby(stored, few):
                return *found, False
        held = self._space.turns(stored.key)
        turns = [each.turn for each in held]
        match = matched(incoming.comparable(turns), chat)
        _check_ids(conversation_id, match.held, match.arriving)
        wanted = merged(match.held, match.arriving)
        wanted = incoming.to_store(wanted, turns)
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


def _windows(conversations: Iterable[_Given]) -> Iterator[list[_Given]]:
    window: list[_Given] = []
    size = 0
    for given in conversations:
        window.append(given)
        if (size := size + len(given.incoming.chat.turns) + 5) >= _AHEAD:
            yield window
            window, size = [], 0
    if window:
        yield window


def _is_thread(chat: Conversation) -> TypeGuard[MailThread]:
    """Mail that `--conversation` puts under another id is stored like any other turns."""
    return isinstance(chat, MailThread) and chat.members is not None


def _is_longer(stored: StoredConversation, chat: Conversation) -> bool:
    """Whether reading all of it would cost more than the turns of `chat` do."""
    return stored.speakers.total() > max(_TAIL, len(chat.turns))


def _check_ids(conversation_id: str, held: Sequence[Turn], arriving: Sequence[Turn]) -> None:
    if cause := collision(conversation_id, held, arriving):
        raise _RefusalError(
            f'Conversation "{conversation_id}" was not stored: {cause}. If it is another conversation, '
            "give it an id of its own, as with --conversation."
        )


def _check_readers(arrival: Arrival) -> None:
    """Whoever read a chat so far may have left it since."""
    if readers := sorted(arrival.unnamed_readers):
        flags = " ".join(f"--reader {shlex.quote(reader)}" for reader in readers)
        raise _RefusalError(
            f'"{arrival.conversation.title or arrival.id}" was not stored: it has new turns for conversation '
            f"{arrival.id}, whose readers may have left the chat. Name those who may read them, as in "
            f"{flags}, or keep a copy apart with --conversation NEW-ID."
        )


def _marks(chat: Conversation) -> set[object]:
    if _is_thread(chat):
        return {(message, chat.members) for message in chat.message_ids}
    if chat.id:
        return set()
    return {opening_digests(chat.turns[:SEVERAL])[0], *((turn.id, turn.at) for turn in chat.turns if turn.at)}


def _account(conversation: Conversation) -> tuple[str, str] | None:
    holder = next((turn.speaker for turn in conversation.turns if turn.role == "person"), None)
    return (conversation.account, holder) if conversation.account and holder else None
