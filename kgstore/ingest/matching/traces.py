"""Recognises a known turn in an export that may hold it in another form.

The known turn is given by its trace, which is made of hashes. So the same rules serve for a stored turn,
which the new form replaces, and for a forgotten one, of which nothing else is left.
"""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from functools import cached_property
from typing import NamedTuple, Self

from kgstore.ingest.fingerprints import SEVERAL
from kgstore.ingest.matching.match import DISTINCTIVE, clocks_of, words_of
from kgstore.language.sentences import sentences
from kgstore.language.terms import fold
from kgstore.model import Turn

_NEIGHBOURS, _WINDOW = 8, 16
"""How many nearby turns a trace records, and how many turns away they may be."""
_SENTENCE = 5
"""Words. A shorter sentence is too common to identify a turn, and too easy to guess from its hash."""
_COMPARED = 50
"""Turns that are compared among those with one time or one wording."""


def short_hash(*parts: object) -> str:
    """32 bits, which is enough because no single hash decides a match."""
    return hashlib.blake2b(repr(parts).encode(errors="replace"), digest_size=4).hexdigest()


class Trace(NamedTuple):
    speaker: str
    is_edited: bool
    times: frozenset[str]
    wordings: frozenset[str]
    """Its text, and each long sentence of it, without case or punctuation."""
    neighbours: frozenset[str]
    """One wording of each of the nearest turns."""
    adjacent: frozenset[str]
    """Of the turn before it and the turn after it, which tells two repeats apart."""
    company: frozenset[str]
    """The speakers of its neighbours."""

    def pack(self) -> str:
        return ";".join([self.speaker, "1" * self.is_edited, *(" ".join(sorted(part)) for part in self[2:])])

    @classmethod
    def unpack(cls, packed: str) -> Self:
        speaker, is_edited, *parts = packed.split(";")
        return cls(speaker, bool(is_edited), *(frozenset(part.split()) for part in parts))


class Traces:
    """The traces of a conversation's turns, and the search for a known turn among them, by position."""

    def __init__(self, turns: Sequence[Turn]) -> None:
        self.turns = turns
        self._speakers = [short_hash(fold(turn.speaker)) for turn in turns]
        self.speakers = set(self._speakers)
        self._times = [frozenset(short_hash(str(clock)) for clock in clocks_of(turn)) for turn in turns]
        self._lengths: dict[int, dict[str, int]] = {}

    def __getitem__(self, position: int) -> Trace:
        own = self._wordings(position)
        nearest: dict[str, str] = {}
        for other in self._around(position):
            if len(nearest) == _NEIGHBOURS:
                break
            if (wording := self._main_wording(other)) not in own:
                nearest.setdefault(wording, self._speakers[other])
        return Trace(
            self._speakers[position],
            bool(self.turns[position].edited_at),
            self._times[position],
            frozenset(own),
            frozenset(nearest),
            frozenset(
                short_hash(other < position, self._main_wording(other)) for other in self._around(position, 1)
            ),
            frozenset(nearest.values()),
        )

    def hashes(self) -> Iterable[str]:
        """Every time and wording. A trace that shares none of them matches nothing here."""
        return [*self._by_time, *self._by_wording]

    def covers(self, known: Trace) -> bool:
        """Whether at least half of the known turn's neighbours are here, so that this is its conversation."""
        return 2 * len(known.neighbours & self._by_wording.keys()) >= len(known.neighbours)

    def at_same_time(self, known: Trace) -> list[int]:
        """Turns of its time that have its words, and then those that an edit may have made differ."""
        found = sorted({position for time in known.times for position in self._by_time.get(time, ())})
        alike = [position for position in found if self._shares_words(known, position)]
        edits = [position for position in found if known.is_edited or self.turns[position].edited_at]
        return list(dict.fromkeys([*alike[:_COMPARED], *edits[:_COMPARED]]))

    def _in_same_place(self, known: Trace) -> list[int]:
        """Turns that stand among its neighbours and have its words, or else that have taken its place."""
        found: set[int] = set()
        for wording in known.wordings:
            positions = self._by_wording.get(wording, [])
            if len(positions) > _COMPARED:
                positions = [other for other in self._near(known) if wording in self._wordings(other)]
            if placed := [position for position in positions if self._is_placed_like(known, position)]:
                scores = {position: self._similarity(known, position) for position in placed}
                best = max(scores.values())
                found.update(position for position in placed if scores[position] == best)
        return sorted(found) or self._in_its_stead(known)

    def forms_of(self, forgotten: Sequence[Trace]) -> tuple[set[int], set[str]]:
        """The positions of all that may be one of these turns, and their speakers' new names."""
        matches = [(known, self.at_same_time(known) or self._in_same_place(known)) for known in forgotten]
        # A turn that is not here, as from before the export begins, says nothing of its speaker's name.
        renames = self.renames(
            [
                (known, found)
                for known, found in matches
                if found or not known.times.isdisjoint(self._by_time)
            ],
            others=set().union(*(known.company for known in forgotten)),
        )
        positions: set[int] = set()
        for known in forgotten:
            theirs = self.spoken_by(known, renames, self.at_same_time(known))
            positions.update(
                [position for position in theirs if self._shares_words(known, position)]
                or [position for position in theirs if known.neighbours.isdisjoint(self._wordings(position))]
                or self._in_same_place(known)
            )
        new = set(renames.values())
        return positions, {
            turn.speaker for turn, name in zip(self.turns, self._speakers, strict=True) if name in new
        }

    def _shares_words(self, known: Trace, position: int) -> bool:
        return not known.wordings.isdisjoint(self._wordings(position))

    def spoken_by(self, known: Trace, renames: Mapping[str, str], positions: Iterable[int]) -> list[int]:
        speaker = renames.get(known.speaker, known.speaker)
        return [position for position in positions if self._speakers[position] == speaker]

    def renames(self, matches: Iterable[tuple[Trace, Sequence[int]]], others: Set[str]) -> dict[str, str]:
        """The new name of each speaker who is gone, where one speaker here has most of their turns.

        `matches` are known turns with their candidates. `others` spoke beside them under the same names.
        """
        turns: Counter[str] = Counter()
        votes: Counter[tuple[str, str]] = Counter()
        for known, positions in matches:
            if known.speaker not in self.speakers:
                turns[known.speaker] += 1
                votes.update(sorted({(known.speaker, self._speakers[position]) for position in positions}))
        return {
            old: new
            for (old, new), count in reversed(votes.most_common())
            if count * 2 > turns[old] and (new not in others or count >= SEVERAL)
        }

    def _is_placed_like(self, known: Trace, position: int) -> bool:
        """Short turns recur in many conversations, so they count only where the rest is alike in size."""
        shared = self._words_near(known, position)
        neighbours = len(known.neighbours & shared.keys())
        if neighbours < len(known.neighbours) * 3 // 4:
            return False
        return sum(shared.values()) >= DISTINCTIVE or (
            neighbours > 0
            and not (known.times and self._times[position])
            and len(known.neighbours) == len(self[position].neighbours)
        )

    def _in_its_stead(self, known: Trace) -> list[int]:
        """A turn with just the same neighbours and no other known speaker, as when a typo was corrected."""
        if len(known.neighbours) <= SEVERAL or not known.neighbours <= self._by_wording.keys():
            return []
        return [
            position
            for position in self._near(known)
            if (self._speakers[position] == known.speaker or known.speaker not in self.speakers)
            and self[position].neighbours == known.neighbours
            and sum(self._words_near(known, position).values()) >= DISTINCTIVE
        ]

    def _near(self, known: Trace) -> list[int]:
        """The positions around the rarest of its neighbours."""
        found = (self._by_wording[wording] for wording in known.neighbours & self._by_wording.keys())
        anchors = min(found, key=lambda positions: (len(positions), positions), default=[])
        return sorted({other for anchor in anchors[:_COMPARED] for other in self._around(anchor)})

    def _words_near(self, known: Trace, position: int) -> dict[str, int]:
        """The known turn's wordings and neighbours that are found around a position, with their lengths."""
        own = self._wordings(position)
        shared = {
            wording: length
            for other in self._around(position)
            for wording, length in self._wordings(other).items()
            if wording in known.neighbours
        }
        longest = max(known.wordings & own.keys(), key=own.__getitem__, default=None)
        return shared if longest is None else shared | {longest: own[longest]}

    def _similarity(self, known: Trace, position: int) -> tuple[bool, bool, int]:
        trace = self[position]
        same_time = not known.times.isdisjoint(trace.times)
        return same_time, trace.speaker == known.speaker, len(known.adjacent & trace.adjacent)

    def _around(self, position: int, window: int = _WINDOW) -> Iterator[int]:
        """Nearest first."""
        for distance in range(1, window + 1):
            for other in (position - distance, position + distance):
                if 0 <= other < len(self.turns):
                    yield other

    def _main_wording(self, position: int) -> str:
        """The longest sentence, which is the likeliest to survive when the text is cut into other turns."""
        whole, *parts = wordings = self._wordings(position)
        return max(parts, key=wordings.__getitem__, default=whole)

    def _wordings(self, position: int) -> dict[str, int]:
        """Each with its number of words. The whole text comes first."""
        if position not in self._lengths:
            text = self.turns[position].text
            whole, unquoted = words_of(text) or [text], words_of(text.partition("\n> ")[0])
            long = (words for words in map(words_of, sentences(text)) if len(words) >= _SENTENCE)
            parts = filter(None, [whole, unquoted, *long])
            self._lengths[position] = {short_hash("".join(words)): len(words) for words in parts}
        return self._lengths[position]

    @cached_property
    def _by_time(self) -> dict[str, list[int]]:
        return _inverted(self._times)

    @cached_property
    def _by_wording(self) -> dict[str, list[int]]:
        return _inverted(map(self._wordings, range(len(self.turns))))


def _inverted(hashes_by_position: Iterable[Iterable[str]]) -> dict[str, list[int]]:
    positions = defaultdict(list)
    for position, hashes in enumerate(hashes_by_position):
        for hashed in hashes:
            positions[hashed].append(position)
    return dict(positions)
