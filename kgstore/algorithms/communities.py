"""Communities that last while a graph grows: a warm start, and ids that follow the members."""

import hashlib
import json
from collections import Counter
from collections.abc import Collection, Container, Iterable, Mapping
from itertools import count

import numpy as np

from kgstore.algorithms.errors import ArgumentError
from kgstore.algorithms.graphs import GraphLike, Partition, labels_of, largest_first, partition_of, undirected
from kgstore.algorithms.matrices import K
from kgstore.algorithms.moves import move_communities, move_nodes, singletons, split_disconnected
from kgstore.algorithms.partitions import PartitionFunction, check_resolution, modularity

_ID_LENGTH = 8


def warm_start(
    graph: GraphLike[K],
    previous: Iterable[Collection[K]],
    changed: Collection[K],
    *,
    allowed: Collection[K] | None = None,
    resolution: float = 1.0,
) -> Partition[K]:
    """The previous partition, in which only new nodes and those whose edges `changed` have moved.

    They move one at a time, and then as groups: the new things of one turn hold on to each other, so none
    would leave alone for the community where all belong. A disconnected community is split.
    """
    check_resolution(resolution)
    graph = undirected(graph, allowed)
    if not graph.keys:
        return []
    weights, labels, changed = graph.weights, labels_of(graph.keys, previous), frozenset(changed)
    new = labels < 0
    movable = new | np.array([key in changed for key in graph.keys])

    labels = np.where(new, labels.max() + 1 + singletons(weights), labels)
    labels = move_nodes(weights, labels, np.flatnonzero(movable).tolist(), resolution)
    labels = split_disconnected(weights, labels)
    labels = move_communities(weights, labels, np.setdiff1d(labels, labels[~movable]).tolist(), resolution)
    return partition_of(graph.keys, split_disconnected(weights, labels))


def repartition(
    graph: GraphLike[K],
    previous: Iterable[Collection[K]],
    changed: Collection[K],
    *,
    method: PartitionFunction,
    allowed: Collection[K] | None = None,
    resolution: float = 1.0,
    slack: float = 0.05,
) -> Partition[K]:
    """`warm_start`, unless its modularity is more than the share `slack` below that of `method` afresh.

    Warm starts alone keep the outlines that a graph had when it was small, however badly they come to fit.
    With no previous partition, this is `method`.
    """
    if not 0 <= slack <= 1:
        raise ArgumentError(f"slack must be between 0 and 1, not {slack}.")
    graph, previous = undirected(graph, allowed), list(previous)
    fresh = method(graph, resolution=resolution)
    if not previous:
        return fresh
    warm = warm_start(graph, previous, changed, resolution=resolution)
    attainable = modularity(graph, fresh, resolution=resolution)
    lost = attainable - modularity(graph, warm, resolution=resolution)
    return warm if lost <= slack * abs(attainable) else fresh


def carry_ids(
    previous: Mapping[str, Collection[K]], communities: Iterable[Collection[K]]
) -> dict[str, tuple[K, ...]]:
    """The communities by id, largest first.

    An id passes to at most one community: best overlap (Jaccard) first, and only where the two share at
    least half of the smaller. Any other community gets a hash of its members that is no previous id.
    """
    partition = largest_first(tuple(sorted(members)) for members in communities)
    id_at: dict[int, str] = {}
    taken: set[str] = set()
    for old_id, position in _overlaps(previous, partition):
        if position not in id_at and old_id not in taken:
            id_at[position] = old_id
            taken.add(old_id)

    taken.update(previous)
    for position, members in enumerate(partition):
        if position not in id_at:
            id_at[position] = _new_id(members, taken)
            taken.add(id_at[position])
    return {id_at[position]: members for position, members in enumerate(partition)}


def _overlaps(previous: Mapping[str, Collection[K]], partition: Partition[K]) -> list[tuple[str, int]]:
    """The pairs (previous id, position in `partition`) that may be one community, likeliest first."""
    position_of = {member: position for position, members in enumerate(partition) for member in members}
    ranked = []
    for old_id, members in previous.items():
        for position, shared in Counter(position_of[m] for m in members if m in position_of).items():
            sizes = len(members), len(partition[position])
            if 2 * shared >= min(sizes):
                ranked.append((-shared / (sum(sizes) - shared), old_id, position))
    return [(old_id, position) for _, old_id, position in sorted(ranked)]


def _new_id(members: tuple[K, ...], taken: Container[str]) -> str:
    names = [str(member) for member in members]
    hashes = (hashlib.sha256(json.dumps([salt, names]).encode()).hexdigest()[:_ID_LENGTH] for salt in count())
    return next(candidate for candidate in hashes if candidate not in taken)
