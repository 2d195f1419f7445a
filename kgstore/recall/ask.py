"""From a question to an answer and its evidence."""

from collections.abc import Callable
from itertools import islice

from kgstore.graph.view import ViewReads
from kgstore.language.embedding import Embedder
from kgstore.model import Answer, Evidence, Method
from kgstore.recall.hits import Hit
from kgstore.recall.question import Question
from kgstore.recall.relations import relations_of
from kgstore.recall.walk import cited_turns, walk


def ask(
    reads: ViewReads,
    question: Question,
    embedder: Callable[[], Embedder],
    method: Method,
    k: int,
    explain: bool,
) -> Answer:
    walked = walk(reads, question)
    hits = [Hit(key, step.fit) for key, step in islice(cited_turns(walked), k)]
    if method == "pagerank":
        from kgstore.recall.pagerank import pagerank

        hits = pagerank(reads, question, embedder(), k)
    sources = reads.sources(hit.turn for hit in hits)
    evidence = tuple(Evidence(**dict(sources[hit.turn]), score=hit.score) for hit in hits)
    if not walked:
        return Answer(answered=False, answer=None, evidence=evidence)
    relations = relations_of(reads, ((step.edge, step.fit) for step in walked[0]))
    return Answer(
        answered=True,
        answer=", ".join(v.value for r in relations for v in r.values),
        relations=relations,
        evidence=evidence,
    )
