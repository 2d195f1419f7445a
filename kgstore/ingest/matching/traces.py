"""Recognises a known turn in an export that may hold it in another form.

The known turn is given by its trace, which is made of hashes. So the same search serves for a stored turn,
which the new form replaces, and for a forgotten one, of which nothing else is left.
"""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from kgstore.ingest.fingerprints import SEVERAL
from kgstore.ingest.matching.match import DISTINCTIVE, clocks_of, words_of
from kgstore.ingest.plan import came_without_id
from kgstore.language.sentences import sentences
from kgstore.language.terms import fold
from kgstore.model import Turn

_NEIGHBOURS, _WINDOW = 8, 16
"""How many nearby turns a trace records, and how many turns away they may be."""
_SENTENCE = 5
"""Words. A shorter sentence is too common to identify a turn, and too easy to guess from its hash."""
_COMPARED = 50
"""Turns that are compared among those with one time or one wording."""
_PERMUTATIONS, _RESEMBLING = 64, 0.66
"""The size of a MinHash, and the Jaccard similarity from which a long turn is taken for a corrected one."""


def short_hash(*parts: object) -> str:
    """32 bits, which is enough because no single hash decides a match."""
    return hashlib.blake2b(repr(parts).encode(errors="replace"), digest_size=4).hexdigest()


class Trace(NamedTuple):
    speaker: str
    is_edited: bool
    min_hash: str
    """Of its set of words. Each value is cut to four bits, so that it gives away no word."""
    times: frozenset[str]
    wordings: frozenset[str]
    """Its text, and each long sentence of it, without case or punctuation."""
    neighbours: frozenset[str]
    """One wording of each of the nearest turns."""
    adjacent: frozenset[str]
    """The turn before it and the turn after it, which tell two repeats apart."""
    company: frozenset[str]
    """The speakers of its neighbours."""

    def pack(self) -> str:
        sets = (" ".join(sorted(hashes)) for hashes in self[3:])
        return ";".join([self.speaker, "1" * self.is_edited, self.min_hash, *sets])

    @classmethod
    def unpack(cls, packed: str) -> Self:
        speaker, is_edited, min_hash, *sets = packed.split(";")
        return cls(speaker, bool(is_edited), min_hash, *(frozenset(hashes.split()) for hashes in sets))


class Traces:
    """The traces of a conversation's turns, and the search for a known turn among them, by position."""

    def __init__(self, turns: Sequence[Turn]) -> None:
        self.turns = turns
        self._speakers = [short_hash(fold(turn.speaker)) for turn in turns]
        self.speakers = set(self._speakers)
        self._times = [frozenset(short_hash(str(clock)) for clock in clocks_of(turn)) for turn in turns]
        self._lengths: dict[int, dict[str, int]] = {}
        self._min_hashes: dict[int, str] = {}

    def __getitem__(self, position: int) -> Trace:
        nearest = self._neighbours(position)
        return Trace(
            self._speakers[position],
            bool(self.turns[position].edited_at),
            self._min_hash(position),
            self._times[position],
            frozenset(self._wordings(position)),
            frozenset(nearest),
            self._adjacent(position),
            frozenset(nearest.values()),
        )

    def hashes(self) -> Iterable[str]:
        """Every time and wording. A trace that shares none of them matches nothing here."""
        return [*self._by_time, *self._by_wording]

    def has_time_of(self, known: Trace) -> bool:
        return not known.times.isdisjoint(self._by_time)

    def has_neighbours_of(self, known: Trace, share: float) -> bool:
        return len(known.neighbours & self._by_wording.keys()) >= share * len(known.neighbours)

    def at_same_time(self, known: Trace) -> list[int]:
        """Turns of its time that have its words, and then those that an edit may have made differ."""
        timely = sorted({position for time in known.times for position in self._by_time.get(time, ())})
        alike = [position for position in timely if self._shares_words(known, position)]
        edits = [position for position in timely if known.is_edited or self.turns[position].edited_at]
        return list(dict.fromkeys([*alike[:_COMPARED], *edits[:_COMPARED]]))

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

    def names_of(self, speakers: Iterable[str]) -> set[str]:
        hashes = set(speakers)
        return {turn.speaker for turn, name in zip(self.turns, self._speakers, strict=True) if name in hashes}

    def spoken_by(self, known: Trace, renames: Mapping[str, str], positions: Iterable[int]) -> list[int]:
        speaker = renames.get(known.speaker, known.speaker)
        return [position for position in positions if self._speakers[position] == speaker]

    def timed_forms(self, known: Trace, renames: Mapping[str, str]) -> list[int]:
        """Its speaker's turns of its time that have its words, or else those edits that are no neighbour."""
        spoken = self.spoken_by(known, renames, self.at_same_time(known))
        return [position for position in spoken if self._shares_words(known, position)] or [
            position for position in spoken if known.neighbours.isdisjoint(self._wordings(position))
        ]

    def placed_forms(self, known: Trace) -> list[int]:
        """Whatever the time: turns among its neighbours that have its words, or else nearly its words."""
        forms: set[int] = set()
        for wording in known.wordings:
            positions = self._by_wording.get(wording, [])
            if len(positions) > _COMPARED:
                positions = [other for other in self._near(known) if wording in self._wordings(other)]
            forms.update(self._best(known, [other for other in positions if self._repeats(known, other)]))
        if forms or not self.has_neighbours_of(known, 1 / 2):
            return sorted(forms)
        spoken = self.spoken_by(known, {}, self._near(known))
        return self._best(known, [position for position in spoken if self._corrects(known, position)])

    def _repeats(self, known: Trace, position: int) -> bool:
        """Whether a turn with some of its words is that turn. Fewer words need more neighbours."""
        lengths = self._wordings(position)
        whole = next(iter(lengths.values()))
        words = min(sum(lengths[wording] for wording in known.wordings & lengths.keys()), whole)
        near = self._neighbours_near(known, position)
        if words >= DISTINCTIVE and 2 * words >= whole:
            return True
        if not self._may_be_retimed(known, position):
            return False
        if words >= _SENTENCE and 2 * words >= whole and near and 4 * len(near) >= len(known.neighbours):
            return True
        # Turns that were forgotten before it may now stand between it and its neighbours.
        is_surrounded = 4 * len(near) >= len(known.neighbours) and self.has_neighbours_of(known, 0.7)
        is_alike_in_size = bool(near) and len(known.neighbours) == len(self._neighbours(position))
        return (is_surrounded or len(near) >= len(known.neighbours) * 3 // 4) and (
            words + sum(near.values()) >= DISTINCTIVE
            or (is_alike_in_size and not self._are_both_timed(known, position))
        )

    def _corrects(self, known: Trace, position: int) -> bool:
        """Whether a turn differs from it by about a word, as when a transcript has been corrected."""
        near = self._neighbours_near(known, position)
        if not (near and 2 * len(near) >= len(known.neighbours) and self._may_be_retimed(known, position)):
            return False
        size = len(set(words_of(self.turns[position].text)))
        agreeing = sum(map(str.__eq__, known.min_hash, self._min_hash(position)))
        least = min(_RESEMBLING, (size - 1) / (size + 1) - 0.1)
        is_new = known.neighbours.isdisjoint(self._wordings(position))
        return is_new and size >= SEVERAL and agreeing >= least * _PERMUTATIONS

    def _may_be_retimed(self, known: Trace, position: int) -> bool:
        """A turn that an export gives both an id and a time is what it says it is."""
        return not self._are_both_timed(known, position) or came_without_id(self.turns[position])

    def _are_both_timed(self, known: Trace, position: int) -> bool:
        return bool(known.times and self._times[position])

    def _best(self, known: Trace, positions: Sequence[int]) -> list[int]:
        scores = {
            position: (
                self._speakers[position] == known.speaker,
                len(known.adjacent & self._adjacent(position)),
            )
            for position in positions
        }
        best = max(scores.values(), default=None)
        return [position for position in positions if scores[position] == best]

    def _shares_words(self, known: Trace, position: int) -> bool:
        return not known.wordings.isdisjoint(self._wordings(position))

    def _near(self, known: Trace) -> list[int]:
        """The positions around the rarest of its neighbours."""
        postings = (self._by_wording[wording] for wording in known.neighbours & self._by_wording.keys())
        anchors = min(postings, key=lambda positions: (len(positions), positions), default=[])
        return sorted({other for anchor in anchors[:_COMPARED] for other in self._around(anchor)})

    def _neighbours_near(self, known: Trace, position: int) -> dict[str, int]:
        """The known turn's neighbours that are found around a position, with their numbers of words."""
        return {
            wording: length
            for other in self._around(position)
            for wording, length in self._wordings(other).items()
            if wording in known.neighbours
        }

    def _neighbours(self, position: int) -> dict[str, str]:
        """The nearest distinct wordings, each with its speaker."""
        nearest: dict[str, str] = {}
        for other in self._around(position):
            if len(nearest) == _NEIGHBOURS:
                break
            if (wording := self._main_wording(other)) not in self._wordings(position):
                nearest.setdefault(wording, self._speakers[other])
        return nearest

    def _adjacent(self, position: int) -> frozenset[str]:
        sides = self._around(position, 1)
        return frozenset(short_hash(other < position, self._main_wording(other)) for other in sides)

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

    def _min_hash(self, position: int) -> str:
        if position not in self._min_hashes:
            words = set(words_of(self.turns[position].text)) or {""}
            hashed = b"".join(hashlib.shake_128(word.encode()).digest(4 * _PERMUTATIONS) for word in words)
            least = np.frombuffer(hashed, "<u4").reshape(len(words), _PERMUTATIONS).min(axis=0)
            self._min_hashes[position] = (least & 15).astype(np.uint8).tobytes().hex()[1::2]
        return self._min_hashes[position]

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
