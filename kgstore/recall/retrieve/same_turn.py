"""Finds the assertions that were made in the same turn as a question's words.

An assertion keeps few of its turn's words: "I had a setback when I hurt my ankle" gives Ana -have-> setback.
"""

from typing import NamedTuple

from kgstore.graph.edges import Edge, owners
from kgstore.index import PassageQuery
from kgstore.language.terms import words
from kgstore.recall.corpus import Corpus
from kgstore.recall.question import Question
from kgstore.recall.retrieve.walk import DISCOUNTS

_TURNS, _BOOST = 20, 2.0


class SameTurn(NamedTuple):
    cover: float
    """The share of the question's keywords that the turn has."""
    edge: Edge
    """An assertion of the turn that is one hop from a name in the question."""


def asserted_in_matching_turns(corpus: Corpus, question: Question) -> dict[str, SameTurn]:
    """By turn key, best first. A turn must assert something about the question's names, or be said by one."""
    index, idf = corpus.index, corpus.index.bm25_idf(question.keywords)
    if not idf or question.keeps_to_period:
        return {}
    query = PassageQuery(idf, speakers=question.speakers, days=question.days)
    best = [passage.turn for passage in index.by_terms(query, _BOOST, _TURNS)]
    covers, names = index.covers(best, idf), question.names or set(question.phrases())
    by_turn: dict[str, SameTurn] = {}
    for edge in corpus.cited((), asserting=best).edges:
        ends = (name for end in (edge.subject, edge.value) for name in (end, *owners(end)))
        is_about_a_name = any(tuple(words(name)) in names for name in ends)
        for support in edge.supports:
            is_by_a_name = question.names_speaker(support.speaker, support.speaker_id)
            if (is_about_a_name or is_by_a_name) and support.turn in covers:
                discount = 1.0 if question.is_timely(support.when, support.at) else DISCOUNTS["period"]
                by_turn.setdefault(support.turn, SameTurn(covers[support.turn] * discount, edge))
    return {key: by_turn[key] for key in best if key in by_turn}
