"""Looks up the names that a view's turns mention, and the turns that mention a name."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from kgstore.index.masks import MaskedSegment, find_turns
from kgstore.index.segment import ranges
from kgstore.index.tokens import FIRST, NAME_BITS, SAID, SPELLING_BITS, TIMES, TOPIC, sound_tag

_FLAGS = 2**NAME_BITS - 1


class NamingTurn(NamedTuple):
    """A turn that mentions a name, or whose speaker has it."""

    turn: str
    times: int
    is_first: bool
    """Whether the name is the turn's first mention."""


@dataclass(frozen=True)
class NameIndex:
    """A name is given and returned as its `name_id`."""

    space: str
    segments: Sequence[MaskedSegment]

    def proper_names_in(self, turns: Collection[str]) -> dict[str, list[int]]:
        """The proper names in each turn, in order. A name that is only part of a longer one is left out."""
        keys, names = list(turns), {}
        for masked, positions, rows in find_turns(self.segments, keys):
            table = masked.segment.passages
            for position, row in zip(positions.tolist(), rows.tolist(), strict=True):
                end = table.row_starts.item(row + 1)
                tags = table.vocabulary[table.tokens[end - table.heads["names"].item(row) : end]].tolist()
                names[keys[position]] = [
                    tag & ~_FLAGS for tag in tags if tag & TIMES and not tag & (SAID | TOPIC)
                ]
        return names

    def count_naming(self, words: Sequence[str]) -> dict[str, int]:
        """How many turns have each folded word in a proper name."""
        tags = np.fromiter(map(sound_tag, words), np.uint64)
        counts = sum(
            (masked.passages.frequencies(tags) for masked in self.segments), np.zeros(len(tags), int)
        )
        return dict(zip(words, counts.tolist(), strict=True))

    def sounding_like(self, word: str) -> list[str]:
        """A turn for each other word of a proper name that has this one's sound key, the commonest first."""
        own = sound_tag(word)
        counts: Counter[int] = Counter()
        examples: defaultdict[int, list[str]] = defaultdict(list)
        for masked in self.segments:
            table = masked.segment.passages
            for token in table.find_range(own >> SPELLING_BITS << SPELLING_BITS, SPELLING_BITS):
                if len(rows := masked.passages.rows_with(token)):
                    tag = table.vocabulary.item(token)
                    counts[tag] += len(rows)
                    examples[tag] += table.keys(rows[[table.heads["key"][rows].argmin()]], self.space)
        others = sorted(counts.keys() - {own}, key=lambda tag: (-counts[tag], tag))
        return [min(examples[tag]) for tag in others]

    def turns_naming(self, names: Collection[int], max_turns: int) -> dict[int, list[NamingTurn]]:
        """The turns of each name. A name with no turn, or with more than `max_turns`, is left out."""
        ids, totals = np.fromiter(names, np.uint64), np.zeros(len(names), int)
        name_tokens = []
        for masked in self.segments:
            vocabulary = masked.segment.passages.vocabulary
            starts = vocabulary.searchsorted(ids)
            sizes = vocabulary.searchsorted(ids | np.uint64(_FLAGS), "right") - starts
            tokens, name_numbers = ranges(starts, sizes), np.repeat(np.arange(len(names)), sizes)
            np.add.at(totals, name_numbers, masked.passages.counts[tokens])
            name_tokens.append((masked.passages, tokens, name_numbers))
        turns: defaultdict[int, list[NamingTurn]] = defaultdict(list)
        for passages, tokens, name_numbers in name_tokens:
            for token in tokens[(totals[name_numbers] <= max_turns) & (passages.counts[tokens] > 0)].tolist():
                tag = passages.table.vocabulary.item(token)
                for key in passages.table.keys(passages.rows_with(token), self.space):
                    turns[tag & ~_FLAGS].append(NamingTurn(key, tag & TIMES, bool(tag & FIRST)))
        return {name: sorted(turns[name]) for name in sorted(turns)}
