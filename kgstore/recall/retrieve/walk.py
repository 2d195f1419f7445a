"""The one-hop relation walk: starts from the names in a question, and finds the assertions that fit the rest.

The index makes the shortlist. `cypher/read/reach.cypher` and `fit.cypher` score and group it. The method is
that of hanzoai/semantic.
"""

import math
from collections.abc import Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, replace
from typing import NamedTuple

from kgstore.graph.edges import Edge
from kgstore.graph.keys import name_hash
from kgstore.graph.read.walk import fit, reach
from kgstore.index import Anchor, ViewIndex, WalkQuery
from kgstore.language.spellings import of_identifier, singular_and_plural
from kgstore.language.terms import stems, terms, words
from kgstore.recall.corpus import Corpus
from kgstore.recall.matching import paraphrases
from kgstore.recall.question import Question
from kgstore.recall.retrieve.limits import WalkLimits

DISCOUNTS = {"speaker": 0.8, "period": 0.25, "polarity": 0.5}
_MAX_PHRASES = 250
"""How many runs of a question's words, singular and plural, are tried as names."""
_MAX_KEYWORDS = 200
"""If a question has more keywords, the walk uses the rarest."""


@dataclass(frozen=True)
class AssertionMatch:
    """An assertion that fits the question."""

    edge: Edge
    fit: float
    cover: float
    """The share of the question's keywords that the assertion has."""
    anchor: str
    """The name that the assertion was reached from."""
    implies: frozenset[str] | None = None
    """For a single-valued relation, the terms that it answers in other words: "live", for "move to"."""


class Walk(NamedTuple):
    relations: list[list[AssertionMatch]]
    """The assertions that fit, grouped by relation, best first."""
    scored: int = 0
    cut_at: float | None = None
    """If the shortlist may have left assertions out, the greatest cover that they can have."""


def walk(corpus: Corpus, question: Question, limits: WalkLimits) -> Walk:
    index = corpus.index
    weights = index.smoothed_idf(_keywords(index, question))
    can_stop_early = limits.min_cover and weights and not paraphrases(question)
    if can_stop_early and index.assertions.best_cover(weights) <= limits.min_cover:
        return Walk([])  # Most searches end here, before any run of their words is tried as a name.
    query = _query(question, weights)
    hits = index.assertions.reach(query, limits.min_cover, limits.shortlist) if query.anchors else []
    if question.keeps_to_period:
        hits = [hit for hit in hits if hit.is_timely]
    reads = corpus.reads.within(hit.conversation for hit in hits)
    if not (hops := reach(reads, query, hits, limits.shortlist) if hits else []):
        return Walk([])
    full = sum(hop.timely and math.isclose(hop.cover, 1) for hop in hops)
    scored = min(len(hops), full + limits.partial if full else limits.shortlist)
    is_cut = scored < len(hops) or scored == limits.shortlist
    del hops[scored:]
    far_weights = index.smoothed_idf(term for hop in hops for term in hop.far if term)
    relations = [
        [match for step in steps if (match := _kept_to_period(question, AssertionMatch(*step)))]
        for steps in fit(reads, hops, far_weights, DISCOUNTS, negated=question.negated)
    ]
    return Walk(list(filter(None, relations)), scored, hops[-1].cover if is_cut and hops[-1].timely else None)


def _kept_to_period(question: Question, match: AssertionMatch) -> AssertionMatch | None:
    """Drops the supports from other days, if the question asks only about its period."""
    if not question.keeps_to_period:
        return match
    supports = tuple(
        support for support in match.edge.supports if question.is_timely(support.when, support.at)
    )
    return replace(match, edge=replace(match.edge, supports=supports)) if supports else None


def _keywords(index: ViewIndex, question: Question) -> list[str]:
    """If a compound term is not indexed, only its words count: "ice-cream" then finds "ice cream"."""
    frequencies = index.frequencies(question.keywords)
    keywords = [term for term in question.keywords if frequencies[term] or term not in question.compounds]
    if len(keywords) <= _MAX_KEYWORDS:
        return keywords
    rarest = sorted(filter(frequencies.get, keywords), key=frequencies.__getitem__)
    return (rarest or keywords)[:_MAX_KEYWORDS]


def _query(question: Question, weights: Mapping[str, float]) -> WalkQuery:
    speakers_terms = {term for name in question.speakers for term in terms(name)}
    return WalkQuery(
        _anchors(question, weights, speakers_terms),
        weights,
        sorted(map(name_hash, question.speakers)),
        sorted(speakers_terms),
        question.days,
        paraphrases(question),
    )


def _anchors(question: Question, weights: Mapping[str, float], speakers_terms: Set[str]) -> dict[str, Anchor]:
    compounds = {term: f" {' '.join(words(term))} " for term in weights if term in question.compounds}

    def anchor(name: str) -> Anchor:
        own = set(terms(name))
        own.update(term for term, parts in compounds.items() if parts in f" {' '.join(words(name))} ")
        keywords = [term for term in weights if term not in own and term not in speakers_terms]
        return Anchor(name, sorted(own), keywords, sum(weights[term] for term in keywords))

    people = {name_hash(name): anchor(name) for name in sorted(question.speakers)} | {
        name_hash(name): anchor(person.name) for person in question.people for name in sorted(person.names)
    }
    things: dict[str, Anchor] = {}
    for name, spelling in _possible_things(question):
        if len(things) == _MAX_PHRASES:
            break
        if (key := name_hash(spelling)) not in people and key not in things:
            things[key] = anchor(name)
    return people | things


def _possible_things(question: Question) -> Iterator[tuple[str, str]]:
    """Yields each phrase of the question that may name a thing, with each way that a turn may spell it."""
    for term, typed in question.identifiers:
        yield from ((typed, spelling) for spelling in of_identifier(term))
    for asked, *others in (respelling.searched for respelling in question.respellings):
        yield from ((asked, spelling) for spelling in others)
    for name in map(" ".join, question.phrases()):
        if not question.people or not question.proper.isdisjoint(stems(name)):
            yield from ((name, spelling) for spelling in singular_and_plural(name))


def turns_behind(
    relations: Sequence[Sequence[AssertionMatch]], question: Question
) -> Iterator[tuple[str, AssertionMatch]]:
    """The keys of the turns that support a walk, each once: one for each value, then the restatements."""
    turns: set[str] = set()
    values: set[tuple[object, ...]] = set()
    matches = [match for relation in relations for match in relation]
    for match in matches:
        edge = match.edge
        value = (edge.relation, *words(edge.subject), None, *words(edge.value))
        if value not in values and turns.isdisjoint(support.turn for support in edge.supports):
            best = max(edge.supports, key=lambda support: question.is_timely(support.when, support.at))
            turns.add(best.turn)
            yield best.turn, match
        values.add(value)
    for match in matches:
        for support in match.edge.supports:
            if support.turn not in turns:
                turns.add(support.turn)
                yield support.turn, match
