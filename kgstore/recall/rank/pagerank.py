"""Ranks turns by Personalized PageRank, for questions whose evidence is a chain of turns."""

import math
from collections.abc import Mapping, Sequence
from itertools import islice

from kgstore.recall.rank.fusion import Ranked, softmax
from kgstore.recall.rank.hits import Hit
from kgstore.recall.retrieve.subgraph import DAMPING, Node, Subgraph

_SEEDS, _MAX_EDGES = 10, 3


def by_mass(graph: Subgraph, ranked: Sequence[Ranked], k: int) -> list[Hit]:
    """The `k` turns with most mass, from the best of `ranked`. If fewer have any, the next best follow."""
    scores: dict[str, float] = {}
    for each in ranked:
        scores.setdefault(each.turn.key, each.score)
    seeds = dict(zip(scores, softmax(list(scores.values())[:_SEEDS]), strict=False))
    mass = graph.masses(seeds)
    turns = dict.fromkeys([*(node.key for node in mass if node.kind == "turn"), *scores])
    return [_hit(graph, Node("turn", key), mass, key in seeds) for key in islice(turns, k)]


def _hit(graph: Subgraph, turn: Node, mass: Mapping[Node, float], is_seed: bool) -> Hit:
    score = mass.get(turn, 0.0)
    inflow = {
        source: DAMPING * mass[source] * links[turn] / math.fsum(links.values())
        for source, links in graph.links.items()
        if turn in links and source in mass
    }
    names = sorted((node for node in inflow if node.kind == "name"), key=lambda node: (-inflow[node], node))
    signals = {
        "match": score - math.fsum(inflow.values()) if is_seed else 0.0,
        "names": math.fsum(inflow[name] for name in names),
        "neighbours": math.fsum(flow for source, flow in inflow.items() if source.kind == "turn"),
    }
    edges = tuple(f"mentions of {wording}" for name in names if (wording := graph.wordings.get(name)))
    return Hit(turn.key, score, {name: part for name, part in signals.items() if part}, edges[:_MAX_EDGES])
