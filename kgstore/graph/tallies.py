"""Keeps the tallies, by which the owner's view finds what has changed without looking at every conversation.

A conversation's stamp is a hash of its turns, its title and its readers. A tally is the sum of the stamps of
the conversations whose keys begin with its own. Unlike a counter or a time, a sum keeps no trace of the past.
"""

from collections import Counter
from collections.abc import Collection, Iterable

from kgstore.graph.connection import Run
from kgstore.graph.keys import Keys, digest, tally_key

_STAMP_DIGITS = 11
"""In hex. That leaves room in Neo4j's integers to add half a million, or 130 million a space."""


def update_checksums(run: Run, keys: Keys, conversations: Iterable[str], going: Collection[str] = ()) -> None:
    """Ends any transaction that changes these conversations. Those `going` are about to be deleted."""
    stamps, sums, leaving = [], Counter[str](), set(going)
    for key, old, *state in run("stored/stamps", keys=sorted(conversations))[0]["conversations"]:
        new = 0 if key in leaving else int(digest(*state)[:_STAMP_DIGITS], 16) + 1
        if new != old:
            stamps.append([key, new])
            sums[tally_key(key)] += new - old
    if stamps:
        run("write/tallies", space=keys.space_name, stamps=stamps, sums=sorted(sums.items()))
