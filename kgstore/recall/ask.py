"""From a question to an answer: understand, retrieve, rank, and answer or decline."""

import logging
from itertools import islice

from kgstore.graph.read.statements import drawing
from kgstore.model import Answer, Method
from kgstore.recall.answer.assembly import assemble, turns_to_cite
from kgstore.recall.answer.replies import reply_to, turns_to_read
from kgstore.recall.corpus import Corpus
from kgstore.recall.rank.rankings import Scorers, by_fit, by_fusion, by_pagerank, without_models
from kgstore.recall.respelling.respell import respelt_question
from kgstore.recall.retrieve.retriever import for_fusion, for_pagerank, for_walk
from kgstore.timing import timed

METHODS = {
    "fused": (for_fusion, by_fusion),
    "walk": (for_walk, by_fit),
    "pagerank": (for_pagerank, by_pagerank),
}
"""How each method retrieves, and how it ranks. Ranking does not read the database."""
_DRAWN_ASSERTIONS, _DRAWN_TURNS, _RETRIEVED_TO_DRAW = 20, 5, 10

_log = logging.getLogger(__name__)


def ask(
    corpus: Corpus, scorers: Scorers, text: str, *, method: Method, k: int, me: str | None, explain: bool
) -> Answer:
    if not corpus.totals.turns:
        return Answer(answered=False, answer=None)
    retrieve, rank = METHODS[method]
    with timed(_log, "understand"):
        corpus, question = respelt_question(corpus, text, me)
    with timed(_log, "retrieve"):
        retrieved = retrieve(corpus, question, k)
    with timed(_log, "rank"):
        ranking = rank(question, retrieved, scorers, k)
    with timed(_log, "read the best turns"):
        cited = corpus.cited(
            turns_to_cite(retrieved.facts, ranking), turns_to_read(question, retrieved, ranking)
        )
    with timed(_log, "answer"):
        reply = reply_to(question, retrieved, ranking, cited, scorers)
        return assemble(question, reply, retrieved.facts, ranking.hits, cited.turns, k, explain=explain)


def draw(corpus: Corpus, scorers: Scorers, text: str, me: str | None) -> str:
    """A statement for Neo4j Browser: the assertions that answer or, if none does, the best turns."""
    corpus, question = respelt_question(corpus, text, me)
    retrieved = for_fusion(corpus, question, _RETRIEVED_TO_DRAW)
    if retrieved.facts.matches:
        fits = {match.edge.key: match.fit for match in (*retrieved.facts.roles, *retrieved.facts.matches)}
        return drawing("assertions", islice(fits.items(), _DRAWN_ASSERTIONS))
    hits = without_models(question, retrieved, scorers, _DRAWN_TURNS).hits
    return drawing("turns", ((hit.turn, hit.score) for hit in hits))
