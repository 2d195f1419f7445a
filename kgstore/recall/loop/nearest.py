"""The turns that each method finds for a question, ranked with none of the small models."""

from dataclasses import replace

from kgstore.model import Evidence, Method
from kgstore.recall.answer.assembly import evidence
from kgstore.recall.ask import METHODS
from kgstore.recall.corpus import Corpus
from kgstore.recall.rank.pagerank import by_mass
from kgstore.recall.rank.rankings import Scorers, by_fit, without_models
from kgstore.recall.respelling.respell import respelt_question
from kgstore.recall.retrieve.subgraph import Subgraph


def nearest_turns(
    corpus: Corpus, scorers: Scorers, text: str, *, method: Method, k: int, me: str | None, explain: bool
) -> tuple[Evidence, ...]:
    retrieve, _ = METHODS[method]
    corpus, question = respelt_question(corpus, text, me)
    found = retrieve(corpus, question, k)
    if method == "pagerank":
        unlinked = replace(found, subgraph=Subgraph(), linked={})
        hits = by_mass(found.subgraph, without_models(question, unlinked, scorers, k).candidates, k)
    else:
        hits = list((by_fit if method == "walk" else without_models)(question, found, scorers, k).hits)
    return evidence(hits, corpus.cited(hit.turn for hit in hits).turns, text, explain=explain)
