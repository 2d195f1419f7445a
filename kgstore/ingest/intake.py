"""Takes conversations into a space."""

import shlex
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

from kgstore.graph.write.access import AccessChange
from kgstore.graph.write.records import NO_REVISION, Change, Marker
from kgstore.ingest.derive import rules
from kgstore.ingest.destination import Destination
from kgstore.ingest.identity import Arrival, retells
from kgstore.ingest.incoming import Incoming
from kgstore.ingest.lookahead import Lookahead
from kgstore.ingest.markers import Markers
from kgstore.ingest.masking import Masker
from kgstore.ingest.matching import matched
from kgstore.ingest.pipeline import Plan
from kgstore.ingest.plan import NO_TIME, time_key
from kgstore.ingest.routing import arrivals, joining_keys, look_ahead
from kgstore.ingest.shortlist import Shortlist
from kgstore.ingest.steps import RefusedError, steps_for
from kgstore.ingest.titles import newest_title, title_without, without_names
from kgstore.model import Channel, Conversation, IngestSummary
from kgstore.progress import Advance

_AT_ONCE = 2_000
"""Conversations whose members change in one transaction."""
_AHEAD = 5_000
"""Turns whose conversations are looked up together. Each conversation counts for a few more."""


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
            batch = [incoming for _, incoming in window if incoming.chat.turns]
            is_live = self._options.markers is not None
            look_ahead(self._space, self._shortlist, batch, self._options.readers, is_live=is_live)
            named = (incoming.chat for incoming in batch if incoming.chat.id)
            self._pipeline.expect(
                sum(len(chat.turns) for chat in named if not self._space.conversation(chat.id or ""))
            )
            yield from window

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
        marks = joining_keys(chat)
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
        return arrivals(self._space, self._markers, self._shortlist, entry.incoming, entry.access)

    def _planned(self, entry: _Entry, arrival: Arrival) -> Plan | None:
        """What must change, as the store now stands. It may be asked again, and counts nothing twice."""
        conversation, lifts = self._without_forgotten(entry, arrival)
        if not conversation.turns:
            return None
        key, stored = self._space.keys.conversation(arrival.id), self._space.conversation(arrival.id)
        try:
            _check_readers(arrival)
            steps, last, is_whole = steps_for(
                self._space, self._destination.planner(arrival.id), conversation, entry.incoming
            )
        except RefusedError as error:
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


def _check_readers(arrival: Arrival) -> None:
    """Whoever read a chat so far may have left it since."""
    if readers := sorted(arrival.unnamed_readers):
        flags = " ".join(f"--reader {shlex.quote(reader)}" for reader in readers)
        raise RefusedError(
            f'"{arrival.conversation.title or arrival.id}" was not stored: it has new turns for conversation '
            f"{arrival.id}, whose readers may have left the chat. Name those who may read them, as in "
            f"{flags}, or keep a copy apart with --conversation NEW-ID."
        )


def _account(conversation: Conversation) -> tuple[str, str] | None:
    holder = next((turn.speaker for turn in conversation.turns if turn.role == "person"), None)
    return (conversation.account, holder) if conversation.account and holder else None
