"""Personalized PageRank: where a walker who keeps returning to the seeds spends their time."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from typing import Generic

import numpy as np

from kgstore.algorithms.errors import ArgumentError
from kgstore.algorithms.matrices import K, Matrix, Vector, canonical, check_weights, weight_matrix


@dataclass(frozen=True)
class PageRank(Generic[K]):
    """`scores` runs best first, ties by key, and leaves out the nodes that got no mass."""

    scores: dict[K, float]
    iterations: int
    converged: bool


@dataclass(frozen=True, eq=False)
class Propagation:
    """`mass` has a share for each row of the matrix."""

    mass: Vector
    iterations: int
    converged: bool


def personalized_pagerank(
    edges: Iterable[tuple[K, K, float]],
    seeds: Mapping[K, float],
    *,
    allowed: Collection[K] | None = None,
    damping: float = 0.85,
    tolerance: float = 1e-9,
    max_iterations: int = 200,
) -> PageRank[K]:
    """`propagate` over directed (source, target, weight) edges. Parallel edges add up.

    Disallowed nodes go before anything is checked or normalised, so the result is, to the last bit, that
    of a graph that never had them. `allowed=None` allows every node; an empty `allowed` allows none.
    """
    if allowed is not None:
        allowed = frozenset(allowed)
        seeds = {key: weight for key, weight in seeds.items() if key in allowed}
    keys, weights = weight_matrix(edges, allowed=allowed, nodes=seeds)
    result = propagate(
        weights,
        np.array([seeds.get(key, 0.0) for key in keys], dtype=np.float64),
        damping=damping,
        tolerance=tolerance,
        max_iterations=max_iterations,
    )
    best_first = np.argsort(-result.mass, kind="stable")[: np.count_nonzero(result.mass)]
    return PageRank({keys[i]: float(result.mass[i]) for i in best_first}, result.iterations, result.converged)


def propagate(
    weights: Matrix,
    seeds: Vector,
    *,
    damping: float = 0.85,
    tolerance: float = 1e-9,
    max_iterations: int = 200,
) -> Propagation:
    """Spread a unit of mass from the seeds, where `weights[i, j]` is the edge from i to j.

    At each step a node sends the share `damping` of its mass along its edges, by weight. The rest, and all
    the mass of a node with no edge, returns to the seeds. It has converged when a step moves at most
    `tolerance` (L1). Neither argument need be normalised. With no seed above zero, nothing gets any mass.
    """
    _check_parameters(damping, tolerance, max_iterations)
    transitions = _transition_matrix(weights)
    restart = _restart_vector(seeds, transitions.shape[0])
    if not restart.any():
        return Propagation(restart, iterations=0, converged=True)

    incoming = transitions.T.tocsr()
    dangling = np.diff(transitions.indptr) == 0
    mass = restart
    for iteration in range(1, max_iterations + 1):
        returning = 1 - damping + damping * mass[dangling].sum()
        before, mass = mass, damping * (incoming @ mass) + returning * restart
        if np.abs(mass - before).sum() <= tolerance:
            return Propagation(mass, iteration, converged=True)
    return Propagation(mass, max_iterations, converged=False)


def _transition_matrix(weights: Matrix) -> Matrix:
    transitions = canonical(weights)
    transitions.data /= np.repeat(transitions.sum(axis=1), np.diff(transitions.indptr))
    return transitions


def _restart_vector(seeds: Vector, size: int) -> Vector:
    restart = np.array(seeds, dtype=np.float64)
    if restart.shape != (size,):
        raise ArgumentError(f"The seeds must be one weight for each of {size} nodes, not {restart.shape}.")
    check_weights(restart, "Seed weights")
    return restart / restart.sum() if restart.any() else restart


def _check_parameters(damping: float, tolerance: float, max_iterations: int) -> None:
    if not 0 <= damping < 1:
        raise ArgumentError(f"damping must be at least 0 and less than 1, not {damping}.")
    if not 0 <= tolerance < np.inf:
        raise ArgumentError(f"tolerance must be finite and not negative, not {tolerance}.")
    if not isinstance(max_iterations, int | np.integer) or max_iterations < 1:
        raise ArgumentError(f"max_iterations must be a whole number of at least 1, not {max_iterations}.")
