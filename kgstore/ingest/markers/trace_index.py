"""Recognises forgotten turns by their traces, in an export that has them in another form."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, partial

from kgstore.graph.write.records import Marker
from kgstore.ingest.incoming import IncomingChat
from kgstore.ingest.markers.hashes import OF_CHAT, OF_SPEAKER
from kgstore.ingest.matching.alignment import is_distinctive
from kgstore.ingest.matching.traces import Trace, TracedTurns, short_hash

_MAX_POSTINGS = 50
"""A hash that more traces than this hold is that of a turn such as "ok", and is ignored."""
_NEARLY_ALL = 0.9
"""Calls that follow a script share many turns. Only the same conversation shares this fraction."""

_Origin = tuple[str, str]
"""A marker's key, and the short hash of a conversation that its traces came from."""
_Search = Callable[[bool], tuple[frozenset[int], set[str]]]
"""`_find_turns`, given all but its last argument."""


class TraceIndex:
    def __init__(self, markers: Iterable[Marker]) -> None:
        self._postings: defaultdict[str, list[tuple[_Origin, Trace]]] = defaultdict(list)
        self._min_found: defaultdict[_Origin, float] = defaultdict(float)
        """How many turns of a speaker or a chat must be found. It is 0 for the marker of a single turn."""
        for marker in markers:
            by_conversation = defaultdict(list)
            for conversation, _, packed in (trace.partition(";") for trace in sorted(marker.traces)):
                by_conversation[conversation].append(trace := Trace.unpack(packed))
                for hashed in trace.times | trace.wordings | trace.neighbours:
                    self._postings[hashed].append(((marker.key, conversation), trace))
            if not marker.hashes.isdisjoint({OF_SPEAKER, OF_CHAT}):
                for conversation, traces in by_conversation.items():
                    self._min_found[marker.key, conversation] = _NEARLY_ALL * len(traces)
        self._latest: IncomingChat | None = None
        self._searches: list[tuple[_Origin, _Search]] = []

    def recognise(
        self, conversation_ids: Iterable[str], incoming: IncomingChat
    ) -> Iterator[tuple[str, frozenset[int], set[str]]]:
        """Yields a marker's key, the positions of its turns in `incoming`, and their speakers' new names."""
        # A chat is looked up once for each stored copy that it may join, so its searches are cached.
        if self._postings and incoming is not self._latest:
            self._latest, self._searches = incoming, list(self._searches_in(incoming))
        targets = set(map(short_hash, conversation_ids))
        for (key, conversation), search in self._searches:
            yield key, *search(conversation in targets)

    def _searches_in(self, incoming: IncomingChat) -> Iterator[tuple[_Origin, _Search]]:
        for export in incoming.traced_versions:
            postings = (self._postings.get(hashed, ()) for hashed in export.hashes())
            rare = (entry for entries in postings if len(entries) <= _MAX_POSTINGS for entry in entries)
            candidates = defaultdict(list)
            for origin, trace in dict.fromkeys(rare):
                candidates[origin].append(trace)
            for origin, traces in candidates.items():
                yield origin, cache(partial(_find_turns, traces, export, self._min_found[origin]))


def _find_turns(
    traces: Sequence[Trace], export: TracedTurns, min_found: float, is_same_conversation: bool
) -> tuple[frozenset[int], set[str]]:
    """The positions of one conversation's forgotten turns in an export, and their speakers' new names.

    Turns that are found by their neighbours, not by their time, count only if `min_found` turns are found.
    """
    timed = [
        trace
        for trace in traces
        if export.has_time_of(trace) and (is_same_conversation or export.has_neighbours_of(trace, 1 / 2))
    ]
    others = set().union(*(trace.nearby_speakers for trace in traces))
    renames = export.renames([(trace, export.at_same_time(trace)) for trace in timed], others)
    by_time = {trace: export.find_by_time(trace, renames) for trace in timed}
    positions = frozenset().union(*by_time.values())
    if len(traces) >= min_found:
        by_any = {trace: by_time.get(trace) or export.find_by_neighbours(trace) for trace in traces}
        all_positions = frozenset().union(*by_any.values())
        is_enough = sum(map(bool, by_any.values())) >= min_found
        if not min_found or (is_enough and is_distinctive(export.turns[at] for at in all_positions)):
            positions, renames = all_positions, export.renames(by_any.items(), others) | renames
    return positions, export.names_of(renames.values())
