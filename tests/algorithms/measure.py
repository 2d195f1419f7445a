"""Measure the partitions on synthetic conversations: `python -m tests.algorithms.measure scale|growth`."""

import argparse
import resource
import sys
import time
from statistics import mean

from kgstore.algorithms.communities import repartition, warm_start
from kgstore.algorithms.graphs import undirected
from kgstore.algorithms.partitions import METHODS, modularity
from tests.algorithms.co_mentions import edges_of, mentions


def scale():
    """The cost of partitioning 100,000 turns, from keyed edges."""
    edges = edges_of(mentions(100_000, topics=3_000))
    graph = undirected(edges, None)
    print(f"{len(graph.keys):,} nodes, {graph.weights.nnz // 2:,} edges")
    for name, method in METHODS.items():
        start = time.process_time()
        partition = method(edges)
        seconds = time.process_time() - start
        print(f"{name:8} {seconds:5.1f} s of CPU, modularity {modularity(graph, partition):.3f}")
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    print(f"peak memory {peak / 1e6:.0f} MB")


def growth():
    """Modularity after growing from 60 turns to 600 one at a time, and what each turn disturbs."""
    turns = mentions(600, topics=20)
    for name, method in METHODS.items():
        fresh = warm = kept = method(edges_of(turns[:60]))
        fresh_changes, kept_changes = [], []
        for i in range(60, len(turns)):
            graph = undirected(edges_of(turns[: i + 1]), None)
            fresh_before, kept_before = fresh, kept
            fresh = method(graph)
            warm = warm_start(graph, warm, turns[i])
            kept = repartition(graph, kept, turns[i], method=method)
            fresh_changes.append(mean(members not in fresh_before for members in fresh))
            kept_changes.append(mean(members not in kept_before for members in kept))
        print(
            f"{name:8} modularity: fresh {modularity(graph, fresh):.3f}, "
            f"warm_start {modularity(graph, warm):.3f}, repartition {modularity(graph, kept):.3f}; "
            f"communities changed a turn: fresh {mean(fresh_changes):.0%}, "
            f"repartition {mean(kept_changes):.0%}"
        )


if __name__ == "__main__":
    measurements = {"scale": scale, "growth": growth}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measurement", choices=measurements)
    measurements[parser.parse_args().measurement]()
