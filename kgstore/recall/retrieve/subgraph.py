"""The part of a view's graph that one question needs, read a few turns at a time.

A turn links to the names that it mentions and to the turns on either side of it. A name links to the turns
that mention it. Every limit is counted inside the view. The method follows HippoRAG and mari-kit.
"""

import math
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from kgstore.graph.read.mentions import TurnLinks, turn_links
from kgstore.index import name_id
from kgstore.recall.corpus import Corpus

DAMPING = 0.75
HUB = 50
"""A name that more turns than this mention says little about any of them, and is left out."""
_MAX_NAMES = 50
"""How many of a turn's mentions count."""
_TERMS_PULL = 3.0
"""A name's link to a turn with all the wanted terms weighs exp(this) times its link to a turn with none."""
_FIRST_MENTION, _PART_OF_A_NAME = 8.0, 0.25
"""The weight of a name's link to a turn that mentions it first, and to one that has it in a longer name."""
_COMMON_NOUN = 0.2
"""The weight of a turn's link to a common noun, relative to a proper name."""
_TO_NAMES, _TO_NEXT, _TO_PREVIOUS = 1.0, 1.0, 0.5
"""How a turn divides its mass. A reply holds the answer more often than the turn that it replies to."""


class Node(NamedTuple):
    kind: Literal["name", "turn"]
    key: str


@dataclass
class Subgraph:
    named: dict[Node, float] = field(default_factory=dict)
    """The names in the question, each with its weight as a seed."""
    links: dict[Node, dict[Node, float]] = field(default_factory=dict)
    """The weighted edges out of each node that has been expanded."""
    wordings: dict[Node, str] = field(default_factory=dict)
    """How the question, or a turn of the view, spells each name."""

    def masses(self, turns: Mapping[str, float]) -> Mapping[Node, float]:
        """Personalized PageRank from these turns and the question's names, greatest mass first."""
        from kgstore.algorithms.pagerank import personalized_pagerank  # SciPy is slow to import.

        seeds = {Node("turn", key): weight for key, weight in turns.items()} | self.named
        edges = [(source, *link) for source, links in self.links.items() for link in links.items()]
        return personalized_pagerank(edges, seeds, damping=DAMPING).scores if seeds else {}

    def through_names(self, turns: Mapping[str, float]) -> dict[str, float]:
        """The mass that these turns pass to other turns through shared names: PageRank's first two steps."""
        flows: defaultdict[str, float] = defaultdict(float)
        for key, mass in turns.items():
            for other, flow in self._step(self._step({Node("turn", key): mass}, "name"), "turn").items():
                flows[other.key] += flow * (other.key != key)
        return dict(flows)

    def from_question_names(self) -> dict[str, float]:
        """The mass that the question's names pass to each turn."""
        return {node.key: mass for node, mass in self._step(self.named, "turn").items()}

    def _step(self, masses: Mapping[Node, float], to: str) -> dict[Node, float]:
        passed: defaultdict[Node, float] = defaultdict(float)
        for source, mass in masses.items():
            links = {node: weight for node, weight in self.links.get(source, {}).items() if node.kind == to}
            total = math.fsum(links.values())
            for node, weight in links.items():
                passed[node] += mass * weight / total
        return passed


def name_node(name: str) -> Node:
    return _node_of(name_id(name))


def _node_of(name: int) -> Node:
    return Node("name", f"{name:016x}")


class SubgraphBuilder:
    def __init__(self, corpus: Corpus, wanted: Mapping[str, float], *, full: bool) -> None:
        """`wanted` weighs the terms that make a turn worth going to.

        A `full` subgraph, for PageRank, reads each turn's edges from the database, with common nouns and
        neighbouring turns. Otherwise the index's copy of the mentions is enough, which saves a query.
        """
        self.graph = Subgraph()
        self._corpus, self._wanted, self._full = corpus, wanted, full
        self._expanded_names: set[int] = set()

    def expand(self, turns: Collection[str], names: Collection[str] = ()) -> None:
        """Adds the edges out of these turns, out of the names that they mention, and out of `names`."""
        stored = self._read_links(turns, names) if self._full else []
        mentions = {
            links.turn: [
                (name_id(name), _COMMON_NOUN if kind == "topic" else 1.0) for name, kind in links.names
            ]
            for links in stored
        } or {
            turn: [(name, 1.0) for name in proper_names[:_MAX_NAMES]]
            for turn, proper_names in sorted(self._corpus.index.names.proper_names_in(turns).items())
        }
        self._expand_names(
            {*map(name_id, names), *(name for pairs in mentions.values() for name, _ in pairs)}
        )
        for turn, pairs in mentions.items():
            self.graph.links[Node("turn", turn)] = self._links_to_names(pairs)
        for turn, _, before, after in stored:
            neighbours = dict.fromkeys(after, _TO_NEXT) | dict.fromkeys(before, _TO_PREVIOUS)
            self.graph.links[Node("turn", turn)] |= {
                Node("turn", key): weight for key, weight in neighbours.items()
            }

    def _expand_names(self, names: set[int]) -> None:
        index = self._corpus.index
        turns_by_name = index.names.turns_naming(names - self._expanded_names, HUB)
        self._expanded_names |= names
        covers = index.covers(
            {naming.turn for turns in turns_by_name.values() for naming in turns}, self._wanted
        )
        for name, turns in turns_by_name.items():
            links: defaultdict[Node, float] = defaultdict(float)
            for turn, times, is_first in turns:
                # A turn that opens with a name, or repeats it, is about it.
                aboutness = (times**2 or _PART_OF_A_NAME) * (_FIRST_MENTION if is_first else 1.0)
                links[Node("turn", turn)] += aboutness * math.exp(_TERMS_PULL * covers[turn])
            self.graph.links[_node_of(name)] = dict(links)

    def _links_to_names(self, names: Iterable[tuple[int, float]]) -> dict[Node, float]:
        # A name that no other turn mentions would only hand the mass back.
        by_rarity = {
            _node_of(name): weight / math.sqrt(turns)
            for name, weight in names
            if (turns := len(self.graph.links.get(_node_of(name), ()))) > 1
        }
        total = math.fsum(by_rarity.values())
        return {name: _TO_NAMES * weight / total for name, weight in by_rarity.items()}

    def _read_links(self, turns: Collection[str], names: Iterable[str]) -> list[TurnLinks]:
        stored = list(turn_links(self._corpus.reads_of(turns), turns, _MAX_NAMES))
        for wording in (*(wording for links in stored for wording, _ in links.names), *names):
            self.graph.wordings.setdefault(name_node(wording), wording)
        return stored
