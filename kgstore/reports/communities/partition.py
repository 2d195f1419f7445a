"""Builds the graph of things that are mentioned together, and partitions it into communities."""

import zlib
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array, diags_array

from kgstore.algorithms.communities import carry_ids, repartition
from kgstore.algorithms.graphs import Graph, GraphLike, Partition, undirected
from kgstore.algorithms.matrices import K, Matrix
from kgstore.algorithms.partitions import METHODS, leiden_levels
from kgstore.graph.read.report_turns import ReportTurn
from kgstore.reports.communities.discussions import Discussion, discussions_in
from kgstore.reports.communities.outline import chief_subjects
from kgstore.reports.communities.things import ThingName, things_in

_MAX_MEMBERS, _LARGE_VIEW_DIVISOR = 25, 40
"""Leiden goes a level down in a community of over 25 things, which no one report could cover.

In a large view the limit is a fortieth of the things, which keeps reports few and their subjects broad.
"""
_SLACK = 0.15
"""The share of modularity that a warm start may lose. Fresh starts differ by a tenth among themselves."""
_NEARBY_WEIGHT, _NEARBY_TURNS = 0.4, 3
_SHARED_WORD_WEIGHT = 0.5
_MAX_SHARING = 20
"""A word that is in the names of more things than this does not join them."""


class ThingPartition(NamedTuple):
    """The dictionaries are keyed by the members' keys."""

    community_of: dict[str, str]
    signatures: dict[str, float]
    """A checksum of each member's edges."""
    names: dict[str, ThingName]
    left_out: frozenset[str]
    """The keys that may not become members before the next partition."""


class WarmStart(NamedTuple):
    """The previous partition, from which the next one starts."""

    community_of: Mapping[str, str] = {}
    signatures: Mapping[str, float] = {}
    """If this is empty, as after a change of method or resolution, only the ids are carried over."""


def partition_things(
    turns: Sequence[ReportTurn], start: WarmStart, method: str, resolution: float
) -> tuple[ThingPartition, list[str]]:
    """The partition of the things in `turns`, and the turns' chief subjects."""
    discussions = discussions_in(turns)
    things = things_in(turns, discussions)
    graph = co_mention_graph(discussions, things.by_turn)
    signatures = _signatures(graph)
    members = _communities(graph, signatures, start, method, resolution)
    community_of = dict(sorted((key, community) for community, keys in members.items() for key in keys))
    names = {key: things.names[key] for key in graph.keys}
    return ThingPartition(community_of, signatures, names, things.left_out), chief_subjects(turns, things)


def co_mention_graph(discussions: Sequence[Discussion], mentions: Sequence[Sequence[str]]) -> Graph[str]:
    """Each mention gives a thing a weight of 1, spread over the other things of its turn.

    Many turns name only one thing, so weaker edges join the things of nearby turns, and things that
    share a word.
    """
    keys = sorted({key for things in mentions for key in things})
    if not keys:
        return undirected([], None)
    column = {key: position for position, key in enumerate(keys)}
    by_turn = _incidence([[column[key] for key in things] for things in mentions], len(keys))
    shares = diags_array(1 / np.maximum(by_turn.sum(axis=1), 1)) @ by_turn
    following = shares.T @ _incidence(_previous_turns(discussions, mentions), len(mentions)) @ shares
    sharing: defaultdict[str, list[int]] = defaultdict(list)
    for key in keys:
        for word in dict.fromkeys(key.split()):
            sharing[word].append(column[key])
    groups = [things for word, things in sharing.items() if len(things) <= _MAX_SHARING and word.isalpha()]
    weights = (
        _cliques(by_turn)
        + _NEARBY_WEIGHT * (following + following.T)
        + _SHARED_WORD_WEIGHT * _cliques(_incidence(groups, len(keys)))
    )
    return undirected(Graph(keys, csr_array(weights)), None)


def _previous_turns(discussions: Sequence[Discussion], mentions: Sequence[Sequence[str]]) -> list[list[int]]:
    """For each turn, the last few turns before it in its discussion that mention something."""
    previous: list[list[int]] = [[] for _ in mentions]
    for discussion in discussions:
        mentioning = [position for position in discussion if mentions[position]]
        for place, position in enumerate(mentioning):
            previous[position] = mentioning[max(place - _NEARBY_TURNS, 0) : place]
    return previous


def _incidence(rows: Sequence[Sequence[int]], width: int) -> Matrix:
    columns = np.array([column for row in rows for column in row], dtype=np.int64)
    starts = np.cumsum([0, *map(len, rows)])
    return csr_array((np.ones(len(columns)), columns, starts), shape=(len(rows), width))


def _cliques(groups: Matrix) -> Matrix:
    """Joins all the columns of each row, by weights that sum to 1 for each column."""
    return csr_array(groups.T @ diags_array(1 / np.maximum(groups.sum(axis=1) - 1, 1)) @ groups)


def _signatures(graph: Graph[str]) -> dict[str, float]:
    hashes = np.array([zlib.crc32(key.encode()) / 2**32 for key in graph.keys])
    totals = (graph.weights @ hashes).tolist()
    return {key: round(total, 9) for key, total in zip(graph.keys, totals, strict=True)}


def _communities(
    graph: Graph[str], signatures: Mapping[str, float], start: WarmStart, method: str, resolution: float
) -> dict[str, tuple[str, ...]]:
    """The members of each community, by id. They stay as near to the previous ones as the graph allows."""
    previous: defaultdict[str, list[str]] = defaultdict(list)
    for member, community in sorted(start.community_of.items()):
        previous[community].append(member)
    changed = {key for key, signature in signatures.items() if start.signatures.get(key) != signature}
    if not changed and len(start.signatures) == len(graph.keys):
        return {community: tuple(members) for community, members in previous.items()}
    limit = max(_MAX_MEMBERS, len(graph.keys) // _LARGE_VIEW_DIVISOR)
    find = partial(_finest_leiden, max_size=limit) if method == "leiden" else METHODS[method]
    initial = previous.values() if start.signatures else ()
    parts = repartition(graph, initial, changed, method=find, resolution=resolution, slack=_SLACK)
    if method == "leiden":
        # A warm start never splits. The margin keeps a community at the limit from being redrawn each turn.
        outgrown = [members for members in parts if len(members) > 2 * limit]
        parts = [members for members in parts if len(members) <= 2 * limit]
        for members in outgrown:
            parts += find(graph, allowed=members, resolution=resolution)
    return carry_ids(previous, parts)


def _finest_leiden(
    graph: GraphLike[K], *, max_size: int, allowed: Collection[K] | None = None, resolution: float = 1.0
) -> Partition[K]:
    return leiden_levels(graph, max_size=max_size, allowed=allowed, resolution=resolution)[-1]
