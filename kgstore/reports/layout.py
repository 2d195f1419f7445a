"""Which things belong together: the partition of those that some turns mention."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from kgstore.algorithms.communities import carry_ids, repartition
from kgstore.algorithms.graphs import Graph, GraphLike, Partition
from kgstore.algorithms.matrices import K
from kgstore.algorithms.partitions import METHODS, leiden_levels
from kgstore.graph.read.report_turns import ReadTurn
from kgstore.reports.comentions import co_mentions, signatures
from kgstore.reports.outline import subjects_of
from kgstore.reports.strands import strands_in
from kgstore.reports.things import Wording, mentions_in

MAX_MEMBERS = 25
"""Leiden goes a level down in a larger community, of which no brief could tell.

In a large view the limit is a fortieth of the things, which keeps reports few and their subjects broad.
"""
_LARGEST_SHARE = 40
_SLACK = 0.15
"""The share of modularity that a warm start may lose. Fresh starts differ by a tenth among themselves."""


class Layout(NamedTuple):
    """The first three are by the members' keys."""

    community_of: dict[str, str]
    signatures: dict[str, float]
    """A checksum of each one's edges."""
    wordings: dict[str, Wording]
    left_out: frozenset[str]
    """What may not become a member before the next partition."""


class Before(NamedTuple):
    """What a partition starts from."""

    community_of: Mapping[str, str] = {}
    signatures: Mapping[str, float] = {}
    """With none, as after another method or resolution, only the ids are carried over."""


def layout_of(
    turns: Sequence[ReadTurn], before: Before, method: str, resolution: float
) -> tuple[Layout, list[str]]:
    """The partition of the things in `turns`, and their chief subjects."""
    strands = strands_in(turns)
    mentions = mentions_in(turns, strands)
    graph = co_mentions(strands, mentions.by_turn)
    marks = dict(zip(graph.keys, signatures(graph), strict=True))
    members = _partition(graph, marks, before, method, resolution)
    community_of = dict(sorted((key, community) for community, keys in members.items() for key in keys))
    wordings = {key: mentions.wordings[key] for key in graph.keys}
    return Layout(community_of, marks, wordings, mentions.left_out), subjects_of(turns, mentions)


def _partition(
    graph: Graph[str], marks: Mapping[str, float], previous: Before, method: str, resolution: float
) -> dict[str, tuple[str, ...]]:
    """The members of each community, by id: as near to the `previous` ones as the graph allows."""
    before: defaultdict[str, list[str]] = defaultdict(list)
    for member, community in sorted(previous.community_of.items()):
        before[community].append(member)
    known = previous.signatures
    changed = {key for key, mark in marks.items() if known.get(key) != mark}
    if not changed and len(known) == len(graph.keys):
        return {community: tuple(members) for community, members in before.items()}
    limit = max(MAX_MEMBERS, len(graph.keys) // _LARGEST_SHARE)
    find = partial(_finest_leiden, max_size=limit) if method == "leiden" else METHODS[method]
    start = before.values() if known else ()
    parts = repartition(graph, start, changed, method=find, resolution=resolution, slack=_SLACK)
    if method == "leiden":
        # A warm start never splits. The margin keeps a community at the limit from being redrawn each turn.
        outgrown = [members for members in parts if len(members) > 2 * limit]
        parts = [members for members in parts if len(members) <= 2 * limit]
        for members in outgrown:
            parts += find(graph, allowed=members, resolution=resolution)
    return carry_ids(before, parts)


def _finest_leiden(
    graph: GraphLike[K], *, max_size: int, allowed: Collection[K] | None = None, resolution: float = 1.0
) -> Partition[K]:
    return leiden_levels(graph, max_size=max_size, allowed=allowed, resolution=resolution)[-1]
