"""The part of a view's graph that one question needs, exported a few turns at a time.

A turn leads to the names that it mentions and to the turns either side of it. A name leads to the turns that
mention it. Every bound is counted inside the view. The method is after HippoRAG and mari-kit.
"""

import math
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from kgstore.graph.read.mentions import Leads, leads
from kgstore.graph.tags import name_family
from kgstore.recall.corpus import Corpus
from kgstore.search.names import Mentioned, Mentioning, names_in, turns_naming

DAMPING = 0.75
HUB = 50
"""A name that more turns than this mention says little of any of them, and is left out."""
PULL = 3.0
"""A turn that has all the wanted terms draws e to this power times as much from a name as one with none."""
_MAX_NAMES = 50
"""Of one turn."""
FIRST, PART = 8.0, 0.25
"""What a turn draws if the name is the first that it mentions, and if it is only part of a longer one."""
TOPIC = 0.2
"""What a common noun draws from a turn, beside a proper name."""
TO_NAMES, TO_NEXT, TO_PREVIOUS = 1.0, 1.0, 0.5
"""How a turn divides what it passes on. A reply holds the answer more often than what was replied to."""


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
    """Of the names, as a turn of the view or the question has them."""

    def masses(self, turns: Mapping[str, float]) -> Mapping[Node, float]:
        """By Personalized PageRank from these turns and the question's names, greatest first."""
        from kgstore.algorithms.pagerank import personalized_pagerank  # SciPy is slow to import.

        seeds = {Node("turn", key): weight for key, weight in turns.items()} | self.named
        edges = [(source, *link) for source, links in self.links.items() for link in links.items()]
        return personalized_pagerank(edges, seeds, damping=DAMPING).scores if seeds else {}

    def shared(self, turns: Mapping[str, float]) -> dict[str, float]:
        """The mass that these turns pass to others through names: PageRank's first two steps."""
        found: defaultdict[str, float] = defaultdict(float)
        for key, mass in turns.items():
            for other, flow in self._step(self._step({Node("turn", key): mass}, "name"), "turn").items():
                found[other.key] += flow * (other.key != key)
        return dict(found)

    def of_the_named(self) -> dict[str, float]:
        """The mass that the question's names pass to each turn."""
        return {node.key: mass for node, mass in self._step(self.named, "turn").items()}

    def _step(self, masses: Mapping[Node, float], to: str) -> dict[Node, float]:
        found: defaultdict[Node, float] = defaultdict(float)
        for source, mass in masses.items():
            links = {node: weight for node, weight in self.links.get(source, {}).items() if node.kind == to}
            total = math.fsum(links.values())
            for node, weight in links.items():
                found[node] += mass * weight / total
        return found


def name_node(name: str) -> Node:
    return _name(name_family(name))


def _name(family: int) -> Node:
    return Node("name", f"{family:016x}")


class Exporter:
    """Adds to a subgraph."""

    def __init__(self, corpus: Corpus, wanted: Mapping[str, float], *, whole: bool) -> None:
        """`wanted` weighs the terms that make a turn worth going to.

        A `whole` one, for PageRank, reads each turn's edges from the graph, with common nouns and the turns
        either side. Otherwise the index's copy of the mentions is enough, which saves a query.
        """
        self.graph = Subgraph()
        self._corpus, self._wanted, self._whole = corpus, wanted, whole
        self._known: set[int] = set()

    def expand(self, turns: Collection[str], names: Collection[str] = ()) -> None:
        """Adds the edges out of these turns, out of the names that they lead to, and out of `names`."""
        index, led = self._corpus.index, self._leads(turns, names) if self._whole else []
        mentioned = {
            each.turn: [Mentioned(name_family(wording), kind == "topic") for wording, kind in each.names]
            for each in led
        } or {
            turn: [each for each in its if not each.is_topic][:_MAX_NAMES]
            for turn, its in sorted(names_in(index, turns).items())
        }
        new = {
            *map(name_family, names),
            *(each.name for its in mentioned.values() for each in its),
        } - self._known
        self._known |= new
        mentions = turns_naming(index, new, HUB)
        covers = index.covers({each.turn for edges in mentions.values() for each in edges}, self._wanted)
        for name, edges in mentions.items():
            pulls: defaultdict[Node, float] = defaultdict(float)
            for each in edges:
                pulls[Node("turn", each.turn)] += _pull(each) * math.exp(PULL * covers[each.turn])
            self.graph.links[_name(name)] = dict(pulls)
        for turn, its in mentioned.items():
            self.graph.links[Node("turn", turn)] = self._to_names(its)
        for key, _, before, after in led:
            beside = dict.fromkeys(after, TO_NEXT) | dict.fromkeys(before, TO_PREVIOUS)
            self.graph.links[Node("turn", key)] |= {
                Node("turn", other): pull for other, pull in beside.items()
            }

    def _to_names(self, names: Iterable[Mentioned]) -> dict[Node, float]:
        # A name that no other turn mentions would only hand the mass back.
        rarity = {
            _name(name): (TOPIC if is_topic else 1.0) / math.sqrt(count)
            for name, is_topic in names
            if (count := len(self.graph.links.get(_name(name), ()))) > 1
        }
        total = math.fsum(rarity.values())
        return {name: TO_NAMES * weight / total for name, weight in rarity.items()}

    def _leads(self, turns: Collection[str], names: Iterable[str]) -> list[Leads]:
        led = list(leads(self._corpus.reads_of(turns), turns, _MAX_NAMES))
        for wording in (*(wording for each in led for wording, _ in each.names), *names):
            self.graph.wordings.setdefault(name_node(wording), wording)
        return led


def _pull(mention: Mentioning) -> float:
    """A turn that opens with a name, or repeats it, is about it."""
    return (mention.times**2 or PART) * (FIRST if mention.is_first else 1.0)
