"""Recognises a known turn in an export that may hold it in another form.

The known turn is described by its trace, which is made of hashes. So the same search serves for a stored
turn, which the new form replaces, and for a forgotten one, of which nothing else is left. Markers hold
traces, so no hash here may change. A "wording" is the hash of a text without its case and punctuation.
"""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from kgstore.ingest.content_ids import MIN_SHARED_TURNS, came_without_id
from kgstore.ingest.matching.alignment import DISTINCTIVE_WORDS, clocks_of, words_of
from kgstore.language.sentences import sentences
from kgstore.language.terms import fold
from kgstore.model import Turn

_NEIGHBOURS, _WINDOW = 8, 16
"""How many nearby turns a trace records, and how many turns away they may be."""
_MIN_WORDS = 5
"""A sentence of fewer words is too common to identify a turn, and too easy to guess from its hash."""
_MAX_COMPARED = 50
"""At most this many turns with one time or one wording are compared."""
_PERMUTATIONS, _MIN_JACCARD = 64, 0.66
"""The size of a MinHash, and the Jaccard similarity from which a long turn is taken for a corrected one."""


def short_hash(*parts: object) -> str:
    """32 bits, which is enough because no single hash decides a match."""
    return hashlib.blake2b(repr(parts).encode(errors="replace"), digest_size=4).hexdigest()


class Trace(NamedTuple):
    speaker: str
    is_edited: bool
    min_hash: str
    """The MinHash of the turn's words. Each value is cut to four bits, so that it gives away no word."""
    times: frozenset[str]
    wordings: frozenset[str]
    """The wordings of the whole text, and of each long sentence."""
    neighbours: frozenset[str]
    """One wording of each of the nearest turns."""
    adjacent: frozenset[str]
    """The turn before it and the turn after it, which tell two repeats apart."""
    nearby_speakers: frozenset[str]

    def pack(self) -> str:
        sets = (" ".join(sorted(hashes)) for hashes in self[3:])
        return ";".join([self.speaker, "1" * self.is_edited, self.min_hash, *sets])

    @classmethod
    def unpack(cls, packed: str) -> Self:
        speaker, is_edited, min_hash, *sets = packed.split(";")
        return cls(speaker, bool(is_edited), min_hash, *(frozenset(hashes.split()) for hashes in sets))


class TracedTurns:
    """Makes the traces of a conversation's turns, and finds the positions of a known turn among them."""

    def __init__(self, turns: Sequence[Turn]) -> None:
        self.turns = turns
        self._speakers = [short_hash(fold(turn.speaker)) for turn in turns]
        self.speakers = set(self._speakers)
        self._times = [frozenset(short_hash(str(clock)) for clock in clocks_of(turn)) for turn in turns]
        self._wordings_cache: dict[int, dict[str, int]] = {}
        self._min_hash_cache: dict[int, str] = {}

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
        """The turns at the known turn's time: first any that share its words, then any that may be edits."""
        same_time = sorted({position for time in known.times for position in self._by_time.get(time, ())})
        alike = [position for position in same_time if self._shares_words(known, position)]
        edits = [position for position in same_time if known.is_edited or self.turns[position].edited_at]
        return list(dict.fromkeys([*alike[:_MAX_COMPARED], *edits[:_MAX_COMPARED]]))

    def renames(self, matches: Iterable[tuple[Trace, Sequence[int]]], others: Set[str]) -> dict[str, str]:
        """Maps each known speaker who is missing here to the speaker who now has most of their turns.

        `matches` are known turns with their candidates. `others` are the speakers who were there beside the
        known ones. It takes more evidence to map a speaker to one of them.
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
            if count * 2 > turns[old] and (new not in others or count >= MIN_SHARED_TURNS)
        }

    def names_of(self, speakers: Iterable[str]) -> set[str]:
        hashes = set(speakers)
        return {turn.speaker for turn, name in zip(self.turns, self._speakers, strict=True) if name in hashes}

    def spoken_by(self, known: Trace, renames: Mapping[str, str], positions: Iterable[int]) -> list[int]:
        speaker = renames.get(known.speaker, known.speaker)
        return [position for position in positions if self._speakers[position] == speaker]

    def find_by_time(self, known: Trace, renames: Mapping[str, str]) -> list[int]:
        """The turns with the known speaker, time and words, or else the edits that are not its neighbours."""
        spoken = self.spoken_by(known, renames, self.at_same_time(known))
        return [position for position in spoken if self._shares_words(known, position)] or [
            position for position in spoken if known.neighbours.isdisjoint(self._wordings(position))
        ]

    def find_by_neighbours(self, known: Trace) -> list[int]:
        """The turns among the known turn's neighbours, at any time, that have its words or nearly so."""
        forms: set[int] = set()
        for wording in known.wordings:
            positions = self._by_wording.get(wording, [])
            if len(positions) > _MAX_COMPARED:
                positions = [other for other in self._near(known) if wording in self._wordings(other)]
            forms.update(
                self._likeliest(known, [other for other in positions if self._is_same_turn(known, other)])
            )
        if forms or not self.has_neighbours_of(known, 1 / 2):
            return sorted(forms)
        spoken = self.spoken_by(known, {}, self._near(known))
        return self._likeliest(
            known, [position for position in spoken if self._is_correction(known, position)]
        )

    def _is_same_turn(self, known: Trace, position: int) -> bool:
        """Whether a turn with some of the known words is the known turn. Fewer words need more neighbours."""
        lengths = self._wordings(position)
        whole = next(iter(lengths.values()))
        words = min(sum(lengths[wording] for wording in known.wordings & lengths.keys()), whole)
        near = self._neighbours_near(known, position)
        if words >= DISTINCTIVE_WORDS and 2 * words >= whole:
            return True
        if not self._may_be_retimed(known, position):
            return False
        if words >= _MIN_WORDS and 2 * words >= whole and near and 4 * len(near) >= len(known.neighbours):
            return True
        # Turns that were forgotten before it may now stand between it and its neighbours.
        is_surrounded = 4 * len(near) >= len(known.neighbours) and self.has_neighbours_of(known, 0.7)
        is_alike_in_size = bool(near) and len(known.neighbours) == len(self._neighbours(position))
        return (is_surrounded or len(near) >= len(known.neighbours) * 3 // 4) and (
            words + sum(near.values()) >= DISTINCTIVE_WORDS
            or (is_alike_in_size and not self._are_both_timed(known, position))
        )

    def _is_correction(self, known: Trace, position: int) -> bool:
        """Whether a turn differs from the known one by about a word, as in a corrected transcript."""
        near = self._neighbours_near(known, position)
        if not (near and 2 * len(near) >= len(known.neighbours) and self._may_be_retimed(known, position)):
            return False
        size = len(set(words_of(self.turns[position].text)))
        agreeing = sum(map(str.__eq__, known.min_hash, self._min_hash(position)))
        least = min(_MIN_JACCARD, (size - 1) / (size + 1) - 0.1)
        is_new = known.neighbours.isdisjoint(self._wordings(position))
        return is_new and size >= 3 and agreeing >= least * _PERMUTATIONS

    def _may_be_retimed(self, known: Trace, position: int) -> bool:
        """If an export gives a turn both an id and a time, that time is trusted."""
        return not self._are_both_timed(known, position) or came_without_id(self.turns[position])

    def _are_both_timed(self, known: Trace, position: int) -> bool:
        return bool(known.times and self._times[position])

    def _likeliest(self, known: Trace, positions: Sequence[int]) -> list[int]:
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
        """The positions around the rarest of the known turn's neighbours."""
        postings = (self._by_wording[wording] for wording in known.neighbours & self._by_wording.keys())
        anchors = min(postings, key=lambda positions: (len(positions), positions), default=[])
        return sorted({other for anchor in anchors[:_MAX_COMPARED] for other in self._around(anchor)})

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
        """Yields the positions on both sides, nearest first."""
        for distance in range(1, window + 1):
            for other in (position - distance, position + distance):
                if 0 <= other < len(self.turns):
                    yield other

    def _main_wording(self, position: int) -> str:
        """The longest sentence, which is the likeliest to survive when the text is cut into other turns."""
        whole, *parts = wordings = self._wordings(position)
        return max(parts, key=wordings.__getitem__, default=whole)

    def _wordings(self, position: int) -> dict[str, int]:
        """A turn's wordings, with their numbers of words. The whole text comes first."""
        if position not in self._wordings_cache:
            text = self.turns[position].text
            whole, unquoted = words_of(text) or [text], words_of(text.partition("\n> ")[0])
            long = (words for words in map(words_of, sentences(text)) if len(words) >= _MIN_WORDS)
            parts = filter(None, [whole, unquoted, *long])
            self._wordings_cache[position] = {short_hash("".join(words)): len(words) for words in parts}
        return self._wordings_cache[position]

    def _min_hash(self, position: int) -> str:
        if position not in self._min_hash_cache:
            words = set(words_of(self.turns[position].text)) or {""}
            hashed = b"".join(hashlib.shake_128(word.encode()).digest(4 * _PERMUTATIONS) for word in words)
            least = np.frombuffer(hashed, "<u4").reshape(len(words), _PERMUTATIONS).min(axis=0)
            self._min_hash_cache[position] = (least & 15).astype(np.uint8).tobytes().hex()[1::2]
        return self._min_hash_cache[position]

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
