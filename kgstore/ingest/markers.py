"""The hashed markers by which a space remembers what not to take in again, and whom not to let in."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from kgstore.graph.keys import Keys, content_id, digest, is_mail, opening_of
from kgstore.graph.speaker_refs import SpeakerRef, is_label
from kgstore.graph.write.access import Access
from kgstore.graph.write.records import Marker
from kgstore.ingest import fingerprints
from kgstore.ingest.fingerprints import NEARBY_DAYS, SAME_DAY
from kgstore.ingest.incoming import Incoming
from kgstore.ingest.matching.match import DISTINCTIVE, words_of
from kgstore.ingest.matching.traces import Trace, Traces, short_hash
from kgstore.ingest.plan import came_without_id, undated
from kgstore.language.terms import fold
from kgstore.model import Conversation, MailThread, TextConversation, Turn

_SURE = 8
"""So many of its turns, or half of them, are enough to know a chat again."""
_COMMON = 50
"""A hash that more traces than this hold is that of an "ok", and leads to none of them."""
_NEARLY_ALL = 0.9
"""Calls that follow a script share many turns. Only the same conversation shares this many."""
_ANYBODY = None
_OF_SPEAKER, _OF_CHAT = digest("of a speaker"), digest("of a chat")
"""One of these among its hashes tells what a marker's traces are the turns of."""


class Going(NamedTuple):
    """Turns that are about to be forgotten."""

    conversation_id: str
    turns: Sequence[Turn]
    """All that the conversation holds."""
    positions: Sequence[int]
    access: Access

    def traces(self, positions: Iterable[int]) -> frozenset[str]:
        home, traces = short_hash(self.conversation_id), Traces(self.turns)
        return frozenset(f"{home};{traces[position].pack()}" for position in positions)


def of_conversation(keys: Keys, going: Going) -> Marker:
    """With no hashes where the export gives the ids, for then it comes back under the same."""
    conversation_id, turns, positions, access = going
    known_by = fingerprints.exact_prints(turns) | _message_prints(conversation_id, turns)
    traces: frozenset[str] = frozenset()
    if is_mail(conversation_id) and access.members is not None:
        known_by |= _thread_prints(access.members, (turn.id for turn in turns))
    if _had_no_id(conversation_id, turns):
        audiences = _ANYBODY, sorted(access.readers | access.revoked)
        known_by |= fingerprints.run_prints(turns, SAME_DAY) or _openings(conversation_id, turns, *audiences)
        if any(turn.at for turn in turns):
            known_by.add(_wording_print(turns))
        if len(words_of(*(turn.text for turn in turns))) >= DISTINCTIVE:
            known_by.add(_OF_CHAT)
            traces = going.traces(positions)
    return Marker(keys.forgotten_conversation(conversation_id), frozenset(known_by), traces)


def of_revokes(keys: Keys, going: Going) -> Iterator[Marker]:
    """For a conversation that is about to go, and may come back under another id."""
    conversation_id, turns, _, access = going
    known_by = _message_prints(conversation_id, turns)
    if access.revoked and _had_no_id(conversation_id, turns):
        known_by |= fingerprints.exact_prints(turns) | _openings(conversation_id, turns, _ANYBODY)
    for reader in sorted(access.revoked) if known_by else ():
        yield Marker(keys.revoke(conversation_id, reader), frozenset(_for(reader, known_by)))


def of_turns(keys: Keys, going: Going) -> Iterator[Marker]:
    for position in going.positions:
        turn = going.turns[position]
        known_by = fingerprints.turn_prints(turn, SAME_DAY) | _message_prints(going.conversation_id, [turn])
        key = keys.forgotten_turn(going.conversation_id, turn.id)
        yield Marker(key, frozenset(known_by), going.traces([position]))


def of_speaker(keys: Keys, account: SpeakerRef, names: Iterable[str], going: Going) -> Marker:
    """A speaker who has only a name may be given another, and is then known by what they said."""
    turns = [going.turns[position] for position in going.positions]
    hashes = {_OF_SPEAKER, *map(_name_print, names), *_message_prints(going.conversation_id, turns)}
    nameless = (position for position in going.positions if not going.turns[position].speaker_id)
    traces = frozenset() if account.id else going.traces(nameless)
    if not account.id and is_label(account.name):  # In another transcript, "Speaker 2" is somebody else.
        key = keys.key("forgotten label", going.conversation_id, account.name)
        return Marker(
            key, frozenset({_OF_SPEAKER, _alias_print(going.conversation_id, account.name)}), traces
        )
    return Marker(keys.forgotten_speaker(account), frozenset(hashes), traces)


class Found(NamedTuple):
    """What keeps the turns of an incoming conversation out."""

    by_turn: dict[str | None, set[str]]
    """The markers' keys, by turn id."""
    new_names: dict[str, set[str]]
    """By the key of a forgotten speaker's marker, what this export calls them."""


class Markers:
    """Those of a space. Methods that look for markers return their keys."""

    def __init__(self, keys: Keys, markers: Iterable[Marker]) -> None:
        self._keys = keys
        self._stored: dict[str, frozenset[str]] = {}
        self._holders: defaultdict[str, list[str]] = defaultdict(list)
        self._traces: defaultdict[str, list[tuple[str, str, Trace]]] = defaultdict(list)
        """By each hash of a forgotten turn: its marker's key, its conversation's hash and its trace."""
        self._trace_counts: Counter[tuple[str, str]] = Counter()
        for marker in markers:
            self._add(marker)

    def _add(self, marker: Marker) -> None:
        key, known = marker.key, self._stored.get(marker.key, frozenset())
        self._stored[key] = known | marker.hashes
        for hashed in marker.hashes - known:
            self._holders[hashed].append(key)
        for home, _, packed in (trace.partition(";") for trace in sorted(marker.traces)):
            trace = Trace.unpack(packed)
            self._trace_counts[key, home] += 1
            for hashed in trace.times | trace.wordings | trace.neighbours:
                self._traces[hashed].append((key, home, trace))

    @property
    def redacted(self) -> frozenset[str]:
        return self._stored.get(self._keys.redactions(), frozenset())

    def on_turns(self, conversation_ids: Collection[str], incoming: Incoming, *, of_chats: bool) -> Found:
        """Those that keep each turn out of one of these conversations, whichever form it was forgotten in.

        Markers `of_chats` do not count for another copy of the chat, which is stored and goes on.
        """
        found = Found(defaultdict(set), defaultdict(set))
        if not self._stored:
            return found
        turns, is_mail = incoming.chat.turns, isinstance(incoming.chat, MailThread)
        for version in incoming.versions:
            for turn, form in (
                *zip(turns, version.turns, strict=True),
                *zip(turns, self._undated(version), strict=False),
            ):
                found.by_turn[turn.id] |= self._on_turn(conversation_ids, form)
        for turn in turns if is_mail else ():
            found.by_turn[turn.id].update(self._holding([_message_print(turn.id)]))
        for key, positions, names in self._recognised(conversation_ids, incoming):
            if _OF_SPEAKER in self._stored[key]:
                found.new_names[key] |= names
                positions |= {position for position, turn in enumerate(turns) if turn.speaker in names}
            for position in positions if of_chats or _OF_CHAT not in self._stored[key] else ():
                found.by_turn[turns[position].id].add(key)
        return found

    def on_chat(self, incoming: Incoming, readers: Collection[str]) -> set[str]:
        """Those of the forgotten chats that it repeats, continues or overlaps, with a date or without."""
        if not self._stored:
            return set()
        if isinstance(thread := incoming.chat, MailThread):
            return set(self._holding(_prints_of_thread(thread)))
        found = set()
        for chat in incoming.versions:
            found |= self._on_chat(chat.turns, readers)
            if earlier := self._undated(chat):
                found |= self._on_chat(earlier, readers)
            if isinstance(chat, TextConversation) and not any(turn.at for turn in chat.turns):
                found.update(self._holding([_wording_print(chat.turns)]))
        return found

    def learn(
        self, conversation_id: str, chat: Conversation, found: Found, barred_by: Iterable[str]
    ) -> list[Marker]:
        """Extends the markers to know an export that begins after this one. Returns what they gain."""
        hashes = {
            key: {_alias_print(conversation_id, name) for name in names}
            for key, names in found.new_names.items()
        }
        if isinstance(chat, MailThread):
            hashes |= dict.fromkeys(barred_by, _prints_of_thread(chat))
        learned = [Marker(key, frozenset(new)) for key, new in hashes.items() if not new <= self._stored[key]]
        for marker in learned:
            self._add(marker)
        return learned

    def _on_turn(self, conversation_ids: Collection[str], turn: Turn) -> set[str]:
        by_key = {key for name in conversation_ids for key in self._keys.markers_on(name, turn)}
        if not self._holders:
            return by_key & self._stored.keys()
        aliases = (_alias_print(name, turn.speaker) for name in conversation_ids)
        return (by_key & self._stored.keys()).union(
            self._holding(
                [*fingerprints.turn_prints(turn, NEARBY_DAYS), *fingerprints.nameless_print(turn), *aliases]
            )
        )

    def _recognised(
        self, conversation_ids: Iterable[str], incoming: Incoming
    ) -> Iterator[tuple[str, set[int], set[str]]]:
        """For each marker, the positions of its turns, and the names that their speakers now have."""
        homes = set(map(short_hash, conversation_ids))
        for export in incoming.traces if self._traces else ():
            postings = (self._traces.get(hashed, ()) for hashed in export.hashes())
            rare = chain.from_iterable(entries for entries in postings if len(entries) <= _COMMON)
            groups = defaultdict(list)
            for key, home, trace in dict.fromkeys(rare):
                groups[key, home].append(trace)
            for (key, home), traces in groups.items():
                is_one_turn = self._stored[key].isdisjoint({_OF_SPEAKER, _OF_CHAT})
                least = 0 if is_one_turn else _NEARLY_ALL * self._trace_counts[key, home]
                yield key, *_forms_of(traces, export, home in homes, least)

    def _undated(self, chat: Conversation) -> list[Turn]:
        """Its turns as they would have been read without a date, or by a version that gave them no ids."""
        return undated(chat.turns) if isinstance(chat, TextConversation) else []

    def _on_chat(self, turns: Sequence[Turn], readers: Collection[str]) -> set[str]:
        """Many transcripts open alike, so an untimed one keeps out longer ones only for its own readers."""
        ids = map(content_id, fingerprints.opening_digests(turns))
        openings = fingerprints.opening_prints(turns, _ANYBODY)
        if readers:
            openings[1:] = fingerprints.opening_prints(turns, sorted(readers))
        # A speaker or a turn may have been forgotten before the rest was.
        kept = [turn for turn in turns if not self._on_turn([""], turn)]
        runs = fingerprints.run_prints(turns, NEARBY_DAYS)
        if 0 < len(kept) < len(turns):
            runs |= fingerprints.run_prints(kept, NEARBY_DAYS)
        return (set(map(self._keys.forgotten_conversation, ids)) & self._stored.keys()).union(
            self._holding(openings),
            self._mostly_holding(fingerprints.exact_prints(turns)),
            self._mostly_holding(runs, turns_each=fingerprints.SEVERAL),
        )

    def revoked(self, incoming: Incoming, readers: Collection[str]) -> dict[str, set[str]]:
        """By reader, the revokes of gone conversations that it repeats, continues or overlaps."""
        if not (self._holders and readers):
            return {}
        if isinstance(thread := incoming.chat, MailThread):
            sure, exact = [_message_print(message) for message in thread.message_ids], set()
        else:
            versions = [version.turns for version in incoming.versions]
            sure = [opening for turns in versions for opening in fingerprints.opening_prints(turns, _ANYBODY)]
            exact = set().union(*map(fingerprints.exact_prints, versions))
        found = {
            reader: {*self._holding(_for(reader, sure)), *self._mostly_holding(_for(reader, exact))}
            for reader in readers
        }
        return {reader: keys for reader, keys in found.items() if keys}

    def is_forgotten_name(self, name: str) -> bool:
        return _name_print(name) in self._holders

    def _holding(self, hashes: Iterable[str]) -> Counter[str]:
        return Counter(key for each in hashes for key in self._holders.get(each, ()))

    def _mostly_holding(self, hashes: Iterable[str], turns_each: int = 1) -> set[str]:
        # A marker holds about two hashes a turn.
        return {
            key
            for key, hits in self._holding(hashes).items()
            if hits + turns_each - 1 >= max(fingerprints.SEVERAL, min(_SURE, len(self._stored[key]) / 4))
        }


def _forms_of(
    traces: Sequence[Trace], export: Traces, is_home: bool, least: float
) -> tuple[set[int], set[str]]:
    """The positions of one conversation's forgotten turns in an export, and their speakers' new names.

    Those that are found by their place, not their time, count only if at `least` so many turns are found.
    """
    timely = [
        trace
        for trace in traces
        if export.has_time_of(trace) and (is_home or export.has_neighbours_of(trace, 1 / 2))
    ]
    company = set().union(*(trace.company for trace in traces))
    renames = export.renames([(trace, export.at_same_time(trace)) for trace in timely], company)
    forms = {trace: export.timed_forms(trace, renames) for trace in timely}
    if len(traces) >= least:
        placed = {trace: forms.get(trace) or export.placed_forms(trace) for trace in traces}
        positions = set().union(*placed.values())
        words = len(words_of(*(export.turns[position].text for position in positions)))
        if not least or (sum(map(bool, placed.values())) >= least and words >= DISTINCTIVE):
            forms, renames = placed, export.renames(placed.items(), company) | renames
    return set().union(*forms.values()), export.names_of(renames.values())


def _had_no_id(conversation_id: str, turns: Sequence[Turn]) -> bool:
    return bool(opening_of(conversation_id)) or any(map(came_without_id, turns[:10]))


def _openings(conversation_id: str, turns: Sequence[Turn], *audiences: object) -> set[str]:
    """The prints of what it held when it was first stored, and of what it holds now."""
    ids = filter(opening_of, [conversation_id, content_id(fingerprints.opening_digests(turns)[0])])
    return {fingerprints.opening_print(each, audience) for each in ids for audience in audiences}


def _wording_print(turns: Sequence[Turn]) -> str:
    return digest("undated", [(turn.speaker, turn.text) for turn in turns])


def _for(reader: str, hashes: Iterable[str]) -> Iterator[str]:
    return (digest("revoke", reader, each) for each in hashes)


def _name_print(name: str) -> str:
    return digest("forgotten name", fold(name))


def _alias_print(conversation_id: str, name: str) -> str:
    """Only within one conversation: one phone's "Dad" is not another's."""
    return digest("new name", conversation_id, fold(name))


def _message_print(message_id: str | None) -> str:
    return digest("message", message_id)


def _message_prints(conversation_id: str, turns: Iterable[Turn]) -> set[str]:
    """Mail that was stored with `--conversation` is known only by the "@" in its ids."""
    return {_message_print(turn.id) for turn in turns if is_mail(conversation_id) or "@" in (turn.id or "")}


def _thread_prints(audience: Iterable[str], messages: Iterable[str | None]) -> set[str]:
    members = digest(*sorted(audience))
    return {digest("thread", members, message) for message in messages}


def _prints_of_thread(thread: MailThread) -> set[str]:
    return _thread_prints(thread.members or (), thread.message_ids)
