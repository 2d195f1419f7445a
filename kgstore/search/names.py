"""From a view's turns to the names that they mention, and back."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from kgstore.graph.tags import FIRST, NAME_BITS, SAID, TIMES, TOPIC
from kgstore.search.best import keys_of
from kgstore.search.index import Index
from kgstore.search.segment import spans

_FLAGS = 2**NAME_BITS - 1


class Mentioned(NamedTuple):
    name: int
    """Its `name_family`."""
    is_topic: bool


class Mentioning(NamedTuple):
    """A turn that mentions a name, or that the name's speaker said."""

    turn: str
    times: int
    is_first: bool
    """It is the first thing that the turn mentions."""


def names_in(index: Index, turns: Collection[str]) -> dict[str, list[Mentioned]]:
    """By turn, in order: those that stand by themselves."""
    keys, found = list(turns), {}
    for part, at, rows in index.first_rows(keys):
        table = part.segment.passages
        for number, row in zip(at.tolist(), rows.tolist(), strict=True):
            end = table.row_starts.item(row + 1)
            tags = table.vocabulary[table.tokens[end - table.heads["names"].item(row) : end]].tolist()
            found[keys[number]] = [
                Mentioned(tag & ~_FLAGS, bool(tag & TOPIC)) for tag in tags if tag & TIMES and not tag & SAID
            ]
    return found


def turns_naming(index: Index, names: Collection[int], hub: int) -> dict[int, list[Mentioning]]:
    """By name, less those that no turn has and the hubs: those with more than `hub` such turns."""
    firsts, totals = np.fromiter(names, np.uint64), np.zeros(len(names), int)
    held = []
    for part in index.parts:
        vocabulary = part.segment.passages.vocabulary
        starts = vocabulary.searchsorted(firsts)
        sizes = vocabulary.searchsorted(firsts | np.uint64(_FLAGS), "right") - starts
        tokens, owners = spans(starts, sizes), np.repeat(np.arange(len(names)), sizes)
        np.add.at(totals, owners, part.passages.counts[tokens])
        held.append((part, tokens, owners))
    found: dict[int, list[Mentioning]] = {}
    for part, tokens, owners in held:
        for token in tokens[(totals[owners] <= hub) & (part.passages.counts[tokens] > 0)].tolist():
            table = part.segment.passages
            tag, keys = table.vocabulary.item(token), keys_of(table, part.passages.postings(token))
            found.setdefault(tag & ~_FLAGS, []).extend(
                Mentioning(index.space + key, tag & TIMES, bool(tag & FIRST)) for key in keys
            )
    return {name: sorted(found[name]) for name in sorted(found)}
