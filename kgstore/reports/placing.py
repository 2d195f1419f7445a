"""Gives each turn to one community, so that a discussion stays together."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import groupby

from kgstore.graph.read.report_turns import ReadTurn
from kgstore.reports.strands import Strand

_OWN_VOTE, _FADING, _WINDOW = 1.7, 0.85, 6
"""What a turn's own mentions count for, and those of each next turn on either side."""


def owners_of(
    turns: Sequence[ReadTurn], strands: Sequence[Strand], named: Sequence[Sequence[str]]
) -> list[str | None]:
    """For each turn, the community that it and its neighbours name most. `named` has one for each mention.

    So a word said in passing takes no turn out of its discussion. A turn that names nothing, such as "I'll do
    it on Friday", stays with the talk around it. It has none only if its whole conversation names nothing.
    """
    owners: list[str | None] = [None] * len(turns)
    for strand in strands:
        telling = [(position, Counter(named[position])) for position in strand if named[position]]
        for place, (position, _) in enumerate(telling):
            votes: defaultdict[str, float] = defaultdict(float)
            for other in range(max(place - _WINDOW, 0), min(place + _WINDOW + 1, len(telling))):
                vote = _OWN_VOTE if other == place else _FADING ** abs(other - place)
                for community, count in telling[other][1].items():
                    votes[community] += vote * count**0.5
            owners[position] = max(votes, key=votes.__getitem__)
        _fill(owners, strand)
    for _, positions in groupby(range(len(turns)), key=lambda position: turns[position].conversation):
        _fill(owners, list(positions))
    return owners


def _fill(owners: list[str | None], positions: Sequence[int]) -> None:
    """Gives those of `positions` that have none the owner before them, or else the first."""
    last = next(filter(None, (owners[position] for position in positions)), None)
    for position in positions:
        last = owners[position] = owners[position] or last
