"""Three ways to partition a graph into communities, and the modularity that they all maximise.

Each takes (source, target, weight) edges or a `Graph`, averages opposing edges and drops self-links. The
partition depends only on the allowed part of the graph and the resolution, never on the order of edges or
rows. Every community is connected. A higher resolution gives smaller communities.
"""

from collections.abc import Collection, Iterable, Mapping
from typing import Protocol

import graspologic_native
import numpy as np

from kgstore.algorithms.errors import ArgumentError
from kgstore.algorithms.graphs import (
    Graph,
    GraphLike,
    Partition,
    labels_of,
    largest_first,
    partition_of,
    undirected,
)
from kgstore.algorithms.matrices import K, Matrix
from kgstore.algorithms.moves import (
    MAX_PASSES,
    Labels,
    move_communities,
    move_nodes,
    singletons,
    split_disconnected,
)

MAX_LEVELS = 16


class PartitionFunction(Protocol):
    """The signature of `local`, `louvain` and `leiden`."""

    def __call__(
        self, graph: GraphLike[K], *, allowed: Collection[K] | None = None, resolution: float = 1.0
    ) -> Partition[K]: ...


def local(
    graph: GraphLike[K], *, allowed: Collection[K] | None = None, resolution: float = 1.0
) -> Partition[K]:
    """From singletons, move nodes in key order while modularity gains; then split what is not connected.

    Communities never merge as wholes, so they come out smaller than those of the other two methods.
    """
    check_resolution(resolution)
    graph = undirected(graph, allowed)
    return partition_of(graph.keys, _local_labels(graph.weights, resolution))


def louvain(
    graph: GraphLike[K], *, allowed: Collection[K] | None = None, resolution: float = 1.0
) -> Partition[K]:
    """`local`, then the same moves on the graph of its communities, and so on until none merge."""
    # Not networkx's: its passes have no bound, and rounding keeps them going for ever on some small graphs.
    check_resolution(resolution)
    graph = undirected(graph, allowed)
    labels = _local_labels(graph.weights, resolution)
    for _ in range(MAX_LEVELS if graph.keys else 0):
        merged = move_communities(graph.weights, labels, range(labels.max() + 1), resolution)
        if np.array_equal(merged, labels):
            break
        labels = split_disconnected(graph.weights, merged)
    return partition_of(graph.keys, labels)


def leiden(
    graph: GraphLike[K], *, allowed: Collection[K] | None = None, resolution: float = 1.0
) -> Partition[K]:
    """The Leiden algorithm, seeded. This is the first and coarsest of `leiden_levels`."""
    check_resolution(resolution)
    graph = undirected(graph, allowed)
    return partition_of(graph.keys, _leiden_labels(graph.weights, resolution))


def leiden_levels(
    graph: GraphLike[K], *, max_size: int, allowed: Collection[K] | None = None, resolution: float = 1.0
) -> list[Partition[K]]:
    """Ever finer partitions: each runs `leiden` inside those communities that still exceed `max_size`.

    Every level holds every node, so a community's parent is the one above that holds its first member. A
    community that no split improves, such as a clique or a star, stays whole whatever its size.
    """
    if not max_size >= 1:
        raise ArgumentError(f"max_size must be at least 1, not {max_size}.")
    graph = undirected(graph, allowed)
    weights, row = graph.weights, {key: i for i, key in enumerate(graph.keys)}

    def parts(members: tuple[K, ...]) -> Partition[K]:
        if len(members) <= max_size:
            return [members]
        rows = np.array([row[member] for member in members])
        return leiden(Graph(members, weights[rows][:, rows]), resolution=resolution)

    levels = [leiden(graph, resolution=resolution)]
    while len(levels) < MAX_LEVELS:
        finer = largest_first(part for members in levels[-1] for part in parts(members))
        if finer == levels[-1]:
            break
        levels.append(finer)
    return levels


METHODS: Mapping[str, PartitionFunction] = {"local": local, "leiden": leiden, "louvain": louvain}


def modularity(
    graph: GraphLike[K],
    communities: Iterable[Collection[K]],
    *,
    allowed: Collection[K] | None = None,
    resolution: float = 1.0,
) -> float:
    """The share of weight inside communities, less `resolution` times the share that chance puts there.

    Self-links count, as in networkx. A graph with no weight scores 0.
    """
    check_resolution(resolution)
    graph = undirected(graph, allowed, self_links=True)
    labels = labels_of(graph.keys, communities)
    if (labels < 0).any():
        left_out = graph.keys[int(labels.argmin())]
        raise ArgumentError(f"Every node needs a community, but {left_out!r} has none.")
    if not graph.weights.nnz:
        return 0.0
    edges = graph.weights.tocoo()
    shares = edges.data / edges.data.sum()
    inside = shares[labels[edges.row] == labels[edges.col]].sum()
    by_chance = np.square(np.bincount(labels[edges.row], shares)).sum()
    return float(inside - resolution * by_chance)


def check_resolution(resolution: float) -> None:
    if not 0 < resolution < np.inf:
        raise ArgumentError(f"resolution must be finite and greater than 0, not {resolution}.")


def _local_labels(weights: Matrix, resolution: float) -> Labels:
    moved = move_nodes(weights, singletons(weights), range(weights.shape[0]), resolution)
    return split_disconnected(weights, moved)


def _leiden_labels(weights: Matrix, resolution: float) -> Labels:
    if not weights.nnz:  # graspologic refuses such a graph.
        return singletons(weights)
    size = weights.shape[0]
    _, label = graspologic_native.leiden_csr(
        weights.indptr.astype(np.int64),
        weights.indices.astype(np.int32),
        # Its randomness is on the scale of the weights, so give them one scale.
        weights.data / weights.data.mean(),
        size,
        resolution=resolution,
        iterations=2,
        seed=1,
        max_local_moving_iterations=MAX_PASSES,
    )
    # Leiden promises connected communities only when its passes are not cut short.
    return split_disconnected(weights, np.array([label[node] for node in range(size)], dtype=np.int64))
