"""What each method reads for a question."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice

from kgstore.graph.read.turns import Wanted
from kgstore.inference.embedder import Embedder
from kgstore.recall.corpus import Corpus
from kgstore.recall.question import Question
from kgstore.recall.retrieve.beside import Beside, said_beside
from kgstore.recall.retrieve.candidates import Candidate, Gatherer
from kgstore.recall.retrieve.facts import FactFinder, Facts
from kgstore.recall.retrieve.seeds import FAR, NEAR, Reach, grow_subgraph, seed_turns
from kgstore.recall.retrieve.slot_values import other_relations
from kgstore.recall.retrieve.subgraph import Subgraph
from kgstore.recall.retrieve.walk import SHORTLIST, Scope, turns_behind
from kgstore.recall.timeline.slots import Slot
from kgstore.search.titles import Titled

_WALK_ALONE = 0.5
"""The cover above which an assertion answers for the walk, which has no other evidence."""
_TELLING = 0.5
"""The cover up to which an assertion is not worth a search's two queries."""
_LESSER = 10
"""How many partial matches the walk weighs beside a whole one. They do little but fill its evidence."""
_FROM_WALK = 20
"""How many of the walk's turns become candidates."""
_FROM_NAMES, _LEAST_FLOW, _LEAST_FLOW_FOR_A_SEARCH = 10, 0.01, 0.15
"""How many of the turns that names lead to become candidates, and with how much mass at least."""


@dataclass(frozen=True)
class Found:
    """All that ranking needs."""

    facts: Facts
    idf: Mapping[str, float]
    """BM25's weight of each of the question's terms that some turn has."""
    weights: Mapping[str, float]
    """How much each term of its focus tells."""
    titled: Titled
    """The conversations that it names."""
    other_relations: frozenset[str] = frozenset()
    """Those whose values cannot be the answer."""
    candidates: Sequence[Candidate] = ()
    rarity: Mapping[str, float] = field(default_factory=dict)
    """How much each term of the candidates tells."""
    beside: Mapping[str, Beside] = field(default_factory=dict)
    subgraph: Subgraph = field(default_factory=Subgraph)
    linked: Mapping[str, float] = field(default_factory=dict)
    """By turn, the mass that the best matches pass to it through the names that they share."""


class Retriever:
    def __init__(self, corpus: Corpus, slots: Sequence[Slot], embedder: Callable[[], Embedder]) -> None:
        self._corpus, self._slots, self._embedder = corpus, slots, embedder
        self._finder = FactFinder(corpus, slots, embedder)

    def facts(self, question: Question, k: int) -> Found:
        found = self._found(question, _WALK_ALONE, Scope(max(SHORTLIST, k), max(_LESSER, k)))
        return (
            found
            if len(found.facts.matches) >= k
            else replace(found, beside=said_beside(self._corpus, question))
        )

    def turns(self, question: Question, k: int) -> Found:
        """For a search: few candidates, and only the assertions that could tell it what is current."""
        return self._gather(question, k, NEAR, few=True)

    def facts_and_turns(self, question: Question, k: int) -> Found:
        return self._gather(question, k, NEAR, few=False)

    def facts_turns_and_subgraph(self, question: Question, k: int) -> Found:
        return self._gather(question, k, FAR, few=False)

    def _gather(self, question: Question, k: int, reach: Reach, *, few: bool) -> Found:
        shortlist, least_flow = max(SHORTLIST, k), _LEAST_FLOW_FOR_A_SEARCH if few else _LEAST_FLOW
        found = self._found(question, 1.0, Scope(shortlist, shortlist, _TELLING * few))
        if not (question.words or question.period):
            return found
        reached = [key for key, _ in islice(turns_behind(found.facts.walked, question), _FROM_WALK)]
        gatherer = Gatherer(self._corpus, question, found.titled, self._embedder())
        candidates = gatherer.nearest(reached, k, few=few)
        graph = grow_subgraph(self._corpus, question, candidates, reach)
        linked = graph.shared(seed_turns(question, candidates, NEAR.rounds[0]))
        named = {} if few else graph.of_the_named()
        flows = {key: linked.get(key, 0.0) + named.get(key, 0.0) for key in linked | named}
        best = sorted(flows, key=lambda key: (-flows[key], key))[:_FROM_NAMES]
        if more := {key for key in best if flows[key] >= least_flow} - {each.key for each in candidates}:
            candidates += gatherer.measured(Wanted(turns=more))
        rarity = self._corpus.index.weights(term for each in candidates for term in each.terms)
        return replace(found, candidates=candidates, rarity=rarity, subgraph=graph, linked=linked)

    def _found(self, question: Question, least_cover: float, scope: Scope) -> Found:
        index, facts = self._corpus.index, self._finder.facts(question, least_cover, scope)
        idf, titled = (
            index.idf(question.keywords or question.terms),
            self._corpus.titles.among(question.terms),
        )
        return Found(
            facts, idf, index.weights(question.keywords), titled, other_relations(question, self._slots)
        )
