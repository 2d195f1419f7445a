"""Who speaks in a view, and how much."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import compress

import numpy as np

from kgstore.graph.read.blocks import Contents
from kgstore.graph.sketches import account_of, hash_of
from kgstore.graph.speaker_refs import SpeakerRef, service_of
from kgstore.search.index import Index
from kgstore.search.segment import spans


@dataclass(frozen=True)
class Totals:
    """Statistics of a view's turns, and of nothing else."""

    conversations: Mapping[str, Contents] = field(default_factory=dict)
    """By key, those with a turn that the filter admits, and with only the speakers of such turns."""
    speakers: Counter[SpeakerRef] = field(default_factory=Counter)
    """How many turns each has."""
    turns: int = 0

    def speaker_ref(self, conversation: str, speaker: str, speaker_id: str | None) -> SpeakerRef:
        its = self.conversations.get(conversation)
        return SpeakerRef.of(its.id if its else "", speaker, speaker_id)

    def cast(self, conversation: str) -> Iterator[SpeakerRef]:
        """Its speakers."""
        if its := self.conversations.get(conversation):
            for name, speaker_id in zip(its.speakers, its.speaker_ids, strict=True):
                yield SpeakerRef.of(its.id, name, speaker_id)

    def changed(self, now: Mapping[str, Contents | None], index: Index) -> "Totals":
        """`index` has the change already. A conversation that has gone has no contents."""
        held = {key: its for key, its in now.items() if its}
        if not index.filter.admits_all:
            held = dict(_admitted(held, index))
        conversations, speakers = dict(self.conversations), self.speakers.copy()
        gained = _turns(held.values())
        gained.subtract(_turns([conversations.pop(key) for key in now if key in conversations]))
        for speaker_ref, turns in gained.items():
            speakers[speaker_ref] += turns
            if not speakers[speaker_ref]:
                del speakers[speaker_ref]
        conversations.update(held)
        return Totals(conversations, speakers, self.turns + gained.total())


def _turns(conversations: Collection[Contents]) -> Counter[SpeakerRef]:
    counts: defaultdict[tuple[str, str, str], int] = defaultdict(int)
    for its in conversations:
        service = service_of(its.id)
        for name, speaker_id, turns in zip(its.speakers, its.speaker_ids, its.speaker_turns, strict=True):
            counts[service, name, speaker_id] += turns
    found: Counter[SpeakerRef] = Counter()
    for speaker, turns in counts.items():
        found[SpeakerRef.of(*speaker)] += turns
    return found


def _admitted(conversations: Mapping[str, Contents], index: Index) -> Iterator[tuple[str, Contents]]:
    counts: defaultdict[str, Counter[tuple[int, int]]] = defaultdict(Counter)
    for part in index.parts:
        table, blocks = part.segment.passages, np.array(part.blocks_of(conversations), int)
        rows = spans(table.block_starts[blocks], np.diff(table.block_starts)[blocks])
        rows = rows[part.passages.mask[rows] & (table.heads["number"][rows] == 0)]
        columns = (
            each[rows].tolist() for each in (table.block, table.heads["speaker"], table.heads["account"])
        )
        for (block, speaker, account), turns in Counter(zip(*columns, strict=True)).items():
            counts[part.segment.conversations[block]][speaker, account] += turns
    for key, said in counts.items():
        its = conversations[key]
        cast = zip(its.speakers, its.speaker_ids, strict=True)
        each = [said[hash_of(name), account_of(speaker_id)] for name, speaker_id in cast]
        names, ids = (list(compress(column, each)) for column in (its.speakers, its.speaker_ids))
        yield key, its._replace(speakers=names, speaker_ids=ids, speaker_turns=list(filter(None, each)))
