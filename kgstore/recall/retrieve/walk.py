"""The one-hop relation walk: stand on the names in a question, and see which assertions fit the rest.

Reach, fit and grouping are in `cypher/read/reach.cypher` and `fit.cypher`. The method is that of
hanzoai/semantic.
"""

import math
from collections.abc import Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, replace
from typing import NamedTuple

from kgstore.graph.edges import Edge
from kgstore.graph.keys import name_hash
from kgstore.graph.read.view import ViewReads
from kgstore.graph.read.walk import Anchor, Reached, Start, reach, weigh
from kgstore.language.spellings import of_identifier, singular_and_plural
from kgstore.language.terms import stems, terms, words
from kgstore.recall.matching import paraphrases
from kgstore.recall.question import Question
from kgstore.search.index import Index
from kgstore.search.supports import greatest_share, within_reach

SHORTLIST = 50
"""How many assertions are weighed in full, unless more turns than that are asked for."""
DISCOUNTS = {"speaker": 0.8, "period": 0.25, "polarity": 0.5}
_SPARE = 2
"""The index picks so many times the shortlist, since it knows less of an assertion than Cypher does."""
_MAX_PHRASES = 250
"""So many runs of a question's words, singular and plural, are tried as names."""
_MAX_FOCUS = 200
"""Of a longer focus, the walk looks for the terms that the fewest turns have."""


@dataclass(frozen=True)
class Match:
    """An assertion that fits the question."""

    edge: Edge
    fit: float
    cover: float
    """The share of the question's focus that it has."""
    anchor: str
    """The name that it was reached from."""
    implies: frozenset[str] | None = None
    """For a single-valued relation, the terms that it answers in other words: "live", for "move to"."""


class Scope(NamedTuple):
    """How many assertions a walk weighs."""

    shortlist: int = SHORTLIST
    lesser: int = SHORTLIST
    """Where some assertions have the whole focus, how many of the rest are weighed too."""
    least: float = 0.0
    """An assertion must have more of the focus than this."""


class Walk(NamedTuple):
    relations: list[list[Match]]
    """The assertions that fit, a relation at a time, best first."""
    weighed: int = 0
    cut_at: float | None = None
    """If some may have been left out, the most cover that one of those can have."""


def walk(reads: ViewReads, index: Index, question: Question, scope: Scope) -> Walk:
    weights = index.weights(_focus(index, question))
    if (
        scope.least
        and weights
        and not paraphrases(question)
        and greatest_share(index, weights) <= scope.least
    ):
        return Walk([])  # Most searches end here, before any run of their words is tried as a name.
    start = _start(question, weights)
    among = within_reach(index, start, scope.least, _SPARE * scope.shortlist) if start.anchors else {}
    reads = reads.within(among.values())
    reached = reach(reads, start, among, scope.shortlist) if among else []
    if question.keeps_to_period:
        reached = [each for each in reached if each.timely]
    if not reached:
        return Walk([])
    whole = sum(each.timely and math.isclose(each.cover, 1) for each in reached)
    weighed = min(len(reached), whole + scope.lesser if whole else scope.shortlist)
    is_cut = weighed < len(reached) or weighed == scope.shortlist
    del reached[weighed:]
    relations = [
        matches
        for relation in weigh(reads, start, reached, _weights(index, reached))
        if (matches := [match for each in relation if (match := _kept_to_period(question, Match(*each)))])
    ]
    return Walk(relations, weighed, reached[-1].cover if is_cut and reached[-1].timely else None)


def _kept_to_period(question: Question, match: Match) -> Match | None:
    """For a question that keeps to its period, with only the turns that said it then."""
    if not question.keeps_to_period:
        return match
    supports = tuple(each for each in match.edge.supports if question.is_timely(each.when, each.at))
    return replace(match, edge=replace(match.edge, supports=supports)) if supports else None


def _start(question: Question, weights: Mapping[str, float]) -> Start:
    speakers_terms = {term for name in question.speakers for term in terms(name)}
    return Start(
        _anchors(question, weights, speakers_terms),
        weights,
        sorted(map(name_hash, question.speakers)),
        sorted(speakers_terms),
        question.days,
        question.negated,
        DISCOUNTS,
        paraphrases(question),
    )


def _focus(index: Index, question: Question) -> list[str]:
    """A whole that no turn has is left to its parts, which turns have that were not reindexed."""
    turns = index.frequencies(question.keywords)
    keywords = [term for term in question.keywords if turns[term] or term not in question.wholes]
    if len(keywords) > _MAX_FOCUS:
        return (
            sorted(filter(turns.get, keywords), key=turns.__getitem__)[:_MAX_FOCUS] or keywords[:_MAX_FOCUS]
        )
    return keywords


def _weights(index: Index, reached: Sequence[Reached]) -> dict[str, float]:
    return index.weights(term for each in reached for term in each.far if term)


def _anchors(question: Question, weights: Mapping[str, float], speakers_terms: Set[str]) -> dict[str, Anchor]:
    wholes = {term: f" {' '.join(words(term))} " for term in weights if term in question.wholes}

    def anchor(name: str) -> Anchor:
        own = set(terms(name))
        own.update(whole for whole, parts in wholes.items() if parts in f" {' '.join(words(name))} ")
        keywords = [term for term in weights if term not in own and term not in speakers_terms]
        return Anchor(name, sorted(own), keywords, sum(map(weights.__getitem__, keywords)))

    people = {name_hash(name): anchor(name) for name in sorted(question.speakers)} | {
        name_hash(name): anchor(person.name) for person in question.people for name in sorted(person.names)
    }
    others: dict[str, Anchor] = {}
    for name, spelling in _other_names(question):
        if len(others) == _MAX_PHRASES:
            break
        if (key := name_hash(spelling)) not in people and key not in others:
            others[key] = anchor(name)
    return people | others


def _other_names(question: Question) -> Iterator[tuple[str, str]]:
    """What may be the name of a thing in it, and each way in which a turn may spell that."""
    for term, typed in question.identifiers:
        yield from ((typed, spelling) for spelling in of_identifier(term))
    for name in map(" ".join, question.phrases()):
        if not question.people or not question.proper.isdisjoint(stems(name)):
            yield from ((name, spelling) for spelling in singular_and_plural(name))


def turns_behind(relations: Sequence[Sequence[Match]], question: Question) -> Iterator[tuple[str, Match]]:
    """The keys of the turns behind a walk, each once: a turn for each value, then the restatements."""
    turns: set[str] = set()
    values: set[tuple[object, ...]] = set()
    matches = [match for relation in relations for match in relation]
    for match in matches:
        value = (match.edge.relation, *words(match.edge.subject), None, *words(match.edge.value))
        keys = [
            each.turn
            for each in sorted(
                match.edge.supports, key=lambda each: not question.is_timely(each.when, each.at)
            )
        ]
        if value not in values and turns.isdisjoint(keys):
            turns.add(keys[0])
            yield keys[0], match
        values.add(value)
    for match in matches:
        for support in match.edge.supports:
            if support.turn not in turns:
                turns.add(support.turn)
                yield support.turn, match
