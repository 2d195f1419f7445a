"""From keyed edges to a sparse matrix that depends neither on their order nor on disallowed nodes."""

from collections.abc import Collection, Hashable, Iterable
from typing import Any, Protocol, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from kgstore.algorithms.errors import ArgumentError


class Key(Hashable, Protocol):
    """A node's name: a string, an integer, a tuple of those. Keys sort, because ties are broken by key."""

    def __lt__(self, other: Any, /) -> bool: ...


K = TypeVar("K", bound=Key)
Vector: TypeAlias = NDArray[np.float64]
Matrix: TypeAlias = "csr_array[np.float64]"


def weight_matrix(
    edges: Iterable[tuple[K, K, float]], *, allowed: Collection[K] | None = None, nodes: Iterable[K] = ()
) -> tuple[list[K], Matrix]:
    """The sorted keys, and the matrix whose cell (i, j) sums the edges from key i to key j.

    The keys are `nodes` and the ends of the edges that join two allowed nodes.
    """
    if allowed is not None:
        permitted = frozenset(allowed)
        edges = (edge for edge in edges if edge[0] in permitted and edge[1] in permitted)
    kept = list(edges)
    keys = sorted({*nodes, *(edge[0] for edge in kept), *(edge[1] for edge in kept)})
    position = {key: i for i, key in enumerate(keys)}
    rows = np.array([position[source] for source, _, _ in kept], dtype=np.int64)
    columns = np.array([position[target] for _, target, _ in kept], dtype=np.int64)
    weights = np.array([weight for _, _, weight in kept], dtype=np.float64)
    check_weights(weights, "Edge weights")

    # Floating-point addition is not associative, so parallel edges are added lightest first.
    cells = rows * len(keys) + columns
    order = np.lexsort((weights, cells))
    _, starts = np.unique(cells[order], return_index=True)
    sums, firsts = np.add.reduceat(weights[order], starts), order[starts]
    return keys, csr_array((sums, (rows[firsts], columns[firsts])), shape=(len(keys), len(keys)))


def canonical(weights: Matrix) -> Matrix:
    """A checked copy of a square matrix: floats, each row in column order, no repeated or zero cell."""
    if weights.ndim != 2 or weights.shape[0] != weights.shape[1]:
        raise ArgumentError(f"The weights must be a square matrix, not one of shape {weights.shape}.")
    matrix = csr_array(weights).astype(np.float64, copy=True)
    check_weights(matrix.data, "Edge weights")
    matrix.sum_duplicates()
    matrix.eliminate_zeros()
    return matrix


def check_weights(weights: Vector, what: str) -> None:
    """Refuse weights that cannot be normalised."""
    bad = weights[~np.isfinite(weights) | (weights < 0)]
    if bad.size:
        raise ArgumentError(f"{what} must be finite and not negative, but one is {bad.min()}.")
    with np.errstate(over="ignore"):
        if np.isinf(weights.sum()):
            raise ArgumentError(f"{what} are too large to add up. Scale them down.")
