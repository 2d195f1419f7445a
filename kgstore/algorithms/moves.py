"""The steps that partitions are made of, over a symmetric matrix and a community label for each row."""

from collections import defaultdict
from collections.abc import Sequence
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from kgstore.algorithms.matrices import Matrix, Vector

Labels: TypeAlias = NDArray[np.int64]

MAX_PASSES = 32
# A gain below this share of the node's degree is rounding error. Taking it could swing the node between
# two equally good communities on every pass.
_NOISE = 1e-10


def singletons(weights: Matrix) -> Labels:
    """Each node in a community of its own."""
    return np.arange(weights.shape[0], dtype=np.int64)


def move_nodes(weights: Matrix, labels: Labels, movable: Sequence[int], resolution: float) -> Labels:
    """Move each movable node in turn to the neighbouring community that gains the most modularity.

    Repeats until a pass moves nothing, at most `MAX_PASSES` times. On a tie a node stays, or else joins
    its first neighbour.
    """
    if not weights.nnz:
        return labels
    shares = weights * float(1 / weights.sum())
    degrees: Vector = shares.sum(axis=1)
    # Lists, because this loop is sequential by definition and numpy is slow one element at a time.
    label, degree, volume = labels.tolist(), degrees.tolist(), np.bincount(labels, degrees).tolist()
    starts, neighbours, share = shares.indptr.tolist(), shares.indices.tolist(), shares.data.tolist()

    for _ in range(MAX_PASSES):
        before = label.copy()
        for node in movable:
            links: defaultdict[int, float] = defaultdict(float)
            for edge in range(starts[node], starts[node + 1]):
                if neighbours[edge] != node:
                    links[label[neighbours[edge]]] += share[edge]
            own, pull = label[node], resolution * degree[node]
            best, best_gain = own, links.pop(own, 0.0) - pull * (volume[own] - degree[node])
            for community, link in links.items():
                gain = link - pull * volume[community]
                if gain > best_gain + _NOISE * degree[node]:
                    best, best_gain = community, gain
            if best != own:
                label[node] = best
                volume[own] -= degree[node]
                volume[best] += degree[node]
        if label == before:
            break
    return np.array(label, dtype=np.int64)


def move_communities(weights: Matrix, labels: Labels, movable: Sequence[int], resolution: float) -> Labels:
    """`move_nodes` on the graph whose nodes are the communities, so that whole communities merge."""
    membership = csr_array((np.ones(len(labels)), (singletons(weights), labels)))
    between = (membership.T @ weights @ membership).tocsr().sorted_indices()
    return move_nodes(between, singletons(between), movable, resolution)[labels]


def split_disconnected(weights: Matrix, labels: Labels) -> Labels:
    """The connected components of each community, numbered from zero."""
    edges = weights.tocoo()
    inside = labels[edges.row] == labels[edges.col]
    kept = csr_array((edges.data[inside], (edges.row[inside], edges.col[inside])), shape=weights.shape)
    return connected_components(kept, directed=False)[1].astype(np.int64)
