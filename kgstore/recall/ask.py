"""From a question to an answer: understand, retrieve, rank, and answer or decline."""

import logging
from collections.abc import Callable
from itertools import islice
from typing import NamedTuple

from kgstore.graph.read.statements import drawing
from kgstore.model import Answer, Evidence, Method
from kgstore.recall.answer.assembly import assemble, evidence, turns_to_cite
from kgstore.recall.answer.replies import reply_to, turns_to_read
from kgstore.recall.corpus import Corpus
from kgstore.recall.phrases import Phrases, exact_first
from kgstore.recall.question import Question
from kgstore.recall.rank.rankings import Ranking, Scorers, by_fit, by_fusion, by_pagerank, without_models
from kgstore.recall.retrieve.retriever import Found, Retriever
from kgstore.recall.understand import understand
from kgstore.timing import timed

_log = logging.getLogger(__name__)


class Stages(NamedTuple):
    """A method. Only `retrieve` reads the database."""

    retrieve: Callable[[Retriever, Question, int], Found]
    rank: Callable[[Question, Found, Scorers, int], Ranking]


METHODS: dict[Method, Stages] = {
    "fused": Stages(Retriever.facts_and_turns, by_fusion),
    "walk": Stages(Retriever.facts, by_fit),
    "pagerank": Stages(Retriever.facts_turns_and_subgraph, by_pagerank),
}


class Asking(NamedTuple):
    text: str
    method: Method = "fused"
    k: int = 10
    me: str | None = None
    explain: bool = False
    exact: bool = True
    """Whether a search looks for its phrases word for word."""


def ask(corpus: Corpus, retriever: Retriever, scorers: Scorers, asking: Asking) -> Answer:
    if not corpus.totals.turns:
        return Answer(answered=False, answer=None)
    stages, k = METHODS[asking.method], asking.k
    with timed(_log, "understand"):
        question = understand(asking.text, corpus.people, asking.me, corpus.today)
    with timed(_log, "retrieve"):
        found = stages.retrieve(retriever, question, k)
    with timed(_log, "rank"):
        ranking = stages.rank(question, found, scorers, k)
    with timed(_log, "read the best turns"):
        read = corpus.cited(turns_to_cite(found.facts, ranking), turns_to_read(question, found, ranking))
    with timed(_log, "answer"):
        reply = reply_to(question, found, ranking, read, scorers)
        return assemble(question, reply, found.facts, ranking.hits, read.turns, k, explain=asking.explain)


def search(corpus: Corpus, retriever: Retriever, scorers: Scorers, asking: Asking) -> tuple[Evidence, ...]:
    """Exact matches, then the first ranking of fused recall. It needs no reranker and no answer model."""
    if not corpus.totals.turns:
        return ()
    question = understand(asking.text, corpus.people, asking.me, corpus.today)
    found = retriever.turns(question, asking.k)
    hits = without_models(question, found, scorers, asking.k).hits
    if asking.exact:
        hits = exact_first(corpus, Phrases.of(asking.text), hits, asking.k)
    turns = corpus.quotable({hit.turn for hit in hits}, found.candidates)
    return evidence(hits, turns, question.text, explain=asking.explain)


def draw(corpus: Corpus, retriever: Retriever, scorers: Scorers, asking: Asking) -> str:
    """A statement for Neo4j Browser: the assertions that fit or, if none answers, the best turns."""
    question = understand(asking.text, corpus.people, asking.me, corpus.today)
    found = retriever.facts_and_turns(question, asking.k)
    if found.facts.matches:
        fits = {match.edge.key: match.fit for match in (*found.facts.roles, *found.facts.matches)}
        return drawing("assertions", islice(fits.items(), 2 * asking.k))
    hits = without_models(question, found, scorers, asking.k // 2).hits
    return drawing("turns", ((hit.turn, hit.score) for hit in hits))
