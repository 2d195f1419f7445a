"""Takes conversations into a space."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from kgstore.graph.access import AccessChange
from kgstore.graph.records import NO_REVISION, Change, Step, StoredConversation
from kgstore.ingest.identity import SEVERAL, identify, opening_ids, retells
from kgstore.ingest.markers import Markers
from kgstore.ingest.plan import NO_TIME, Planner, identified, merged, time_key
from kgstore.ingest.target import Target
from kgstore.model import Channel, Conversation, IngestSummary, Turn
from kgstore.progress import Advance

_TAIL = 50
"""Turns read from the end of a conversation, to see whether new ones simply follow them."""
_UNSETTLED = 10_000
"""Turns held in memory in case another writer forces a second plan."""


@dataclass(frozen=True)
class IngestOptions:
    readers: frozenset[str] = frozenset()
    members: bool = False
    include_forgotten: bool = False


class Intake:
    """One run of ingest."""

    def __init__(
        self,
        target: Target,
        options: IngestOptions,
        advance: Advance,
        skipped: Counter[str],
        failures: list[str],
    ) -> None:
        self._skipped, self._failures = skipped, failures
        self._target, self._space, self._pipeline = target, target.space, target.pipeline(advance)
        self._options, self._advance = options, advance
        self._markers = Markers(self._space.keys, self._space.markers())
        self._accounts: set[tuple[str, str]] | None = None
        self._conversations: set[str] = set()
        self._unchanged = 0
        # Planned and not known to be committed, by key; and what an id-less chat could join them by.
        self._unsettled: dict[str, tuple[Conversation, AccessChange]] = {}
        self._unsettled_marks: set[str | None] = set()
        self._unsettled_turns = 0

    def summary(self) -> IngestSummary:
        receipt = self._pipeline.receipt
        return IngestSummary(
            conversations=len(self._conversations),
            turns=receipt.turns,
            unchanged=self._unchanged,
            assertions=receipt.assertions,
            skipped=dict(sorted(self._skipped.items())),
            withheld=dict(sorted(receipt.withheld.items())),
            failures=tuple(self._failures),
        )

    def take(self, exports: Iterable[Iterable[Conversation]]) -> None:
        """Stores the conversations of each export, and returns once they are committed."""
        with self._pipeline:
            for export in exports:
                self._take_export(export)
            self._settle()

    def _take_export(self, conversations: Iterable[Conversation]) -> None:
        # A folder may hold several exports, and the members in each are as new as its own newest message.
        newest: dict[tuple[Channel, ...], str] = {}
        listed: list[tuple[tuple[Channel, ...], str, AccessChange]] = []
        for conversation in conversations:
            export = conversation.channels
            if export not in newest:
                listed += [
                    (export, self._space.keys.conversation(each.id), self._listing(each)) for each in export
                ]
            times = (time_key(turn.at) for turn in conversation.turns if turn.at)
            newest[export] = max([newest.get(export, NO_TIME), *times])
            access = self._listing(conversation)
            key = self._take(
                conversation, replace(access, readers=self._options.readers, members_at=newest[export])
            )
            if key and not export and access.members is not None:
                listed.append((export, key, access))
        # Only now is each export's newest message known, which dates the members of its quiet channels too.
        for export, at in newest.items():
            if dated := {key: replace(each, members_at=at) for its, key, each in listed if its == export}:
                self._settle()
                self._space.change_access(dated)

    def _listing(self, listed: Channel | Conversation) -> AccessChange:
        members = None if listed.members is None else frozenset(listed.members)
        return AccessChange(private=listed.private, members=members, grant_members=self._options.members)

    def _take(self, conversation: Conversation, access: AccessChange) -> str | None:
        if not conversation.turns or not self._is_own_account(conversation):
            return None
        conversation, partial = self._identified(conversation)
        access = replace(access, partial=partial)
        assert conversation.id
        key = self._space.keys.conversation(conversation.id)
        if key in self._unsettled or self._unsettled_turns > _UNSETTLED:
            self._settle()
        conversation = self._without_forgotten(conversation)
        if not conversation.turns:
            return None
        if self._options.members and conversation.members is None:
            self._pipeline.receipt.withheld["no list of members"] += 1
        self._conversations.add(key)
        unchanged = len(conversation.turns) - self._submit(conversation, access)
        self._unchanged += unchanged
        self._advance(unchanged)
        return key

    def _identified(self, conversation: Conversation) -> tuple[Conversation, bool]:
        """With an id for itself and each turn; and whether it joined a chat that holds more than it does."""
        turns: Sequence[Turn] = identified(conversation.turns)
        if conversation.id is not None:
            if any(turn.id is None and turn.at is None for turn in conversation.turns):
                key = self._space.keys.conversation(conversation.id)
                if key in self._unsettled:
                    self._settle()
                held = [each.turn for each in self._space.turns(key)]
                turns = turns if retells(held, turns) else identified(conversation.turns, after=held)
            return conversation.model_copy(update={"turns": tuple(turns)}), False
        marks = {opening_ids(turns[:SEVERAL])[-1], *(turn.id for turn in turns if turn.at)}
        if not self._unsettled_marks.isdisjoint(marks):
            self._settle()
        self._unsettled_marks |= marks
        conversation_id, turns, partial = identify(self._space, self._markers, turns)
        stored = self._space.conversation(conversation_id)
        # Such a title is often the file's name, which must not matter the second time.
        title = (stored and stored.title) or conversation.title
        named = conversation.model_copy(update={"id": conversation_id, "title": title, "turns": tuple(turns)})
        return named, partial

    def _without_forgotten(self, conversation: Conversation) -> Conversation:
        matches = [self._markers.matching(conversation.id or "", turn) for turn in conversation.turns]
        if not any(matches):
            return conversation
        if self._options.include_forgotten:
            self._space.unmark(set().union(*matches))
            return conversation
        kept = tuple(turn for turn, markers in zip(conversation.turns, matches, strict=True) if not markers)
        self._skipped["forgotten"] += len(conversation.turns) - len(kept)
        self._advance(len(conversation.turns) - len(kept))
        return conversation.model_copy(update={"turns": kept})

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
        failure = (
            f'This space already holds another {service} account whose user is "{account[1]}". '
            "Give this one's user a name of their own with --me."
        )
        if failure not in self._failures:
            self._failures.append(failure)
        return False

    def _submit(self, conversation: Conversation, access: AccessChange) -> int:
        """Plans against what is stored and queues the change. Returns how many turns are new or edited."""
        assert conversation.id
        key = self._space.keys.conversation(conversation.id)
        stored = self._space.conversation(conversation.id)
        planner = self._target.planner(conversation.id)
        steps: Iterable[Step]
        if stored is None:
            wanted = merged((), conversation.turns)
            steps, last = planner.opening(wanted), ""
            news = deriving = len(wanted)
        else:
            steps, last = self._plan(planner, stored, conversation.turns)
            news, deriving = sum(step.is_news for step in steps), sum(step.derives for step in steps)
        title = _title(stored, last, conversation)
        has_access = bool(access.readers or access.private or access.members is not None)
        if stored is None or steps or has_access or title != stored.title:
            revision = stored.revision if stored else NO_REVISION
            change = Change(key, conversation.id, revision, (), title, _account(conversation))
            self._unsettled[key] = (conversation, access)
            self._unsettled_turns += len(conversation.turns)
            self._pipeline.expect(deriving)
            self._pipeline.submit(replace(change, access=access) if has_access else change, steps)
        return news

    def _plan(
        self, planner: Planner, stored: StoredConversation, turns: Sequence[Turn]
    ) -> tuple[list[Step], str]:
        """The steps that add `turns`, and the place of the last stored turn."""
        keys = self._space.keys
        # A live turn must not cost a read of the whole conversation.
        if (
            stored.speakers.total() > max(_TAIL, len(turns))
            and not self._space.has_any(keys.turn(stored.id, turn.id or "") for turn in turns)
            and (tail := self._space.turns(stored.key, _TAIL))
            and (steps := planner.appending(tail, turns)) is not None
        ):
            return steps, tail[-1].placement.place
        held = self._space.turns(stored.key)
        wanted = merged((each.turn for each in held), turns)
        return planner.steps(held, wanted), held[-1].placement.place if held else ""

    def _settle(self) -> None:
        """Waits for all that is queued, planning again whatever another writer got to first."""
        while conflicts := self._pipeline.drain():
            self._markers = Markers(self._space.keys, self._space.markers())
            for key in sorted(conflicts):
                conversation, access = self._unsettled[key]
                conversation = self._without_forgotten(conversation)
                if conversation.turns:
                    self._submit(conversation, access)
        self._unsettled.clear()
        self._unsettled_marks.clear()
        self._unsettled_turns = 0


def _account(conversation: Conversation) -> tuple[str, str] | None:
    holder = next((turn.speaker for turn in conversation.turns if turn.role == "person"), None)
    return (conversation.account, holder) if conversation.account and holder else None


def _title(stored: StoredConversation | None, last_place: str, conversation: Conversation) -> str | None:
    """An export that ends before the stored conversation does cannot rename it."""
    if stored is None or stored.title is None:
        return conversation.title
    newest = max((time_key(turn.at) for turn in conversation.turns if turn.at), default=NO_TIME)
    return stored.title if last_place[: len(newest)] > newest else conversation.title or stored.title
