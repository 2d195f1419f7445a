"""The undirected graph that partitions work on, and conversions between its keys and its rows."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import Generic, TypeAlias

import numpy as np
from scipy.sparse import csr_array, diags_array

from kgstore.algorithms.errors import ArgumentError
from kgstore.algorithms.matrices import K, Matrix, canonical, weight_matrix
from kgstore.algorithms.moves import Labels


@dataclass(frozen=True, eq=False)
class Graph(Generic[K]):
    """A graph as a sparse matrix: `weights[i, j]` is the edge from `keys[i]` to `keys[j]`."""

    keys: Sequence[K]
    weights: Matrix

    def __post_init__(self) -> None:
        size = len(self.keys)
        if self.weights.shape != (size, size):
            raise ArgumentError(f"{size} keys need a {size} by {size} matrix, not {self.weights.shape}.")
        if len(set(self.keys)) != size:
            raise ArgumentError("Each row of the matrix needs a key of its own, but a key is repeated.")


GraphLike: TypeAlias = Graph[K] | Iterable[tuple[K, K, float]]
# Every node in one community. Members are sorted; communities run largest first, ties by key.
Partition: TypeAlias = list[tuple[K, ...]]


def undirected(graph: GraphLike[K], allowed: Collection[K] | None, *, self_links: bool = False) -> Graph[K]:
    """The allowed nodes in key order, with the weights of opposing edges averaged."""
    if isinstance(graph, Graph):
        row = {key: i for i, key in enumerate(graph.keys)}
        keys = sorted(row if allowed is None else row.keys() & allowed)
        rows = np.array([row[key] for key in keys], dtype=np.int64)
        weights = canonical(csr_array(graph.weights)[rows][:, rows])
    else:
        keys, weights = weight_matrix(graph, allowed=allowed)
    if not self_links:
        weights = weights - diags_array(weights.diagonal())
    return Graph(keys, canonical((weights + weights.T) * 0.5))


def partition_of(keys: Sequence[K], labels: Labels) -> Partition[K]:
    """The keys, grouped by label."""
    members = defaultdict(list)
    for key, label in zip(keys, labels.tolist(), strict=True):
        members[label].append(key)
    return largest_first(tuple(group) for group in members.values())


def largest_first(communities: Iterable[tuple[K, ...]]) -> Partition[K]:
    return sorted(communities, key=lambda members: (-len(members), members))


def labels_of(keys: Sequence[K], communities: Iterable[Collection[K]]) -> Labels:
    """Each key's position among the communities, or -1 if it is in none."""
    label: dict[K, int] = {}
    for position, members in enumerate(communities):
        for member in members:
            if label.setdefault(member, position) != position:
                raise ArgumentError(f"Communities must not overlap, but {member!r} is in two.")
    return np.array([label.get(key, -1) for key in keys], dtype=np.int64)
