"""The assertions that were said in the same turn as a question's words.

An assertion keeps few of its turn's words: "I had a setback when I hurt my ankle" gives Ana -have-> setback.
"""

from typing import NamedTuple

from kgstore.graph.edges import Edge, owners
from kgstore.language.terms import words
from kgstore.recall.corpus import Corpus
from kgstore.recall.question import Question
from kgstore.recall.retrieve.walk import DISCOUNTS
from kgstore.search.part import Circumstances

_TURNS, _BOOST = 20, 2.0


class Beside(NamedTuple):
    cover: float
    """The share of the question's focus that the turn has."""
    edge: Edge
    """An assertion of the turn that is one hop from a name in the question."""


def said_beside(corpus: Corpus, question: Question) -> dict[str, Beside]:
    """By turn. One that asserts nothing of the question's names is not found, whatever its words."""
    index, weights = corpus.index, corpus.index.idf(question.keywords)
    if not weights or question.keeps_to_period:
        return {}
    named = Circumstances(question.speakers, question.days.told if question.days else None)
    best = [each.turn for each in index.matching(weights, named, _BOOST, _TURNS)]
    covers, names = index.covers(best, weights), question.names or set(question.phrases())
    found: dict[str, Beside] = {}
    for edge in corpus.cited((), asserting=best).edges:
        ends = (name for end in (edge.subject, edge.value) for name in (end, *owners(end)))
        stands_on_a_name = any(tuple(words(name)) in names for name in ends)
        for support in edge.supports:
            is_theirs = stands_on_a_name or question.names_speaker(support.speaker, support.speaker_id)
            if is_theirs and support.turn in covers:
                cover = covers[support.turn] * (
                    1.0 if question.is_timely(support.when, support.at) else DISCOUNTS["period"]
                )
                found.setdefault(support.turn, Beside(cover, edge))
    return {key: found[key] for key in best if key in found}
