"""Grows a question's subgraph from its seeds: the turns that match it best, and the names in it."""

import math
from collections.abc import Iterator, Sequence
from itertools import islice

import regex

from kgstore.language.terms import STOP_WORDS, fold
from kgstore.recall.corpus import Corpus
from kgstore.recall.question import Question
from kgstore.recall.retrieve.candidates import Candidate
from kgstore.recall.retrieve.limits import Limits
from kgstore.recall.retrieve.subgraph import Subgraph, SubgraphBuilder, name_node

_MEANING, _SPEAKER_OR_DAY = 2.0, 0.5
"""The weights of the cosine, and of a named speaker or day, in a turn's match. The best BM25 adds 1."""
_SHARPNESS = 4.0
_NAME_SEED = 0.7
"""A name's weight as a seed, before division by the square root of its turns. Seed turns weigh 1 in all."""
_MAX_PHRASES, _MAX_WORDS = 100, 8
_WORD = regex.compile(r"[\w#.](?:\S*[\w+#])?")
_POSSESSIVE = regex.compile(r"['’]s$")
_LIKE_A_NAME = regex.compile(r"[\p{Lu}0-9_]|\w[./]\w")


def grow_subgraph(
    corpus: Corpus, question: Question, candidates: Sequence[Candidate], limits: Limits
) -> Subgraph:
    if not (seeds := seed_turns(question, candidates, limits.rounds[0])):
        return Subgraph()
    # The next link of a chain has the part of the question that the first link lacks.
    covered = {term for turn in candidates if turn.key == next(iter(seeds)) for term in turn.matched}
    builder = SubgraphBuilder(
        corpus, corpus.index.bm25_idf(set(question.keywords) - covered), full=limits.full_subgraph
    )
    phrases = list(islice(_phrases(question.text, limits.full_subgraph), _MAX_PHRASES))
    names = {fold(phrase): name_node(phrase) for phrase in phrases}
    builder.expand(seeds, phrases)
    graph = builder.graph
    known = [phrase for phrase, name in names.items() if name in graph.links]
    for phrase in known:
        if not any(f" {phrase} " in f" {other} " for other in known if other != phrase):
            graph.named[names[phrase]] = _NAME_SEED / math.sqrt(len(graph.links[names[phrase]]))
    for count in limits.rounds[1:]:
        if frontier := [
            node.key for node in graph.masses(seeds) if node.kind == "turn" and node not in graph.links
        ]:
            builder.expand(frontier[:count])
    return graph


def seed_turns(question: Question, candidates: Sequence[Candidate], count: int) -> dict[str, float]:
    """The turns that match the question best by themselves, best first, with weights that sum to 1."""
    best_bm25 = max((candidate.bm25 for candidate in candidates), default=0.0) or 1.0

    def match(turn: Candidate) -> float:
        by_named = question.names_speaker(turn.speaker, turn.speaker_id)
        is_timely = bool(question.days) and question.is_timely(None, turn.at)
        return turn.bm25 / best_bm25 + _MEANING * turn.cosine + _SPEAKER_OR_DAY * (by_named + is_timely)

    odds: dict[str, float] = {}
    for cost, key in sorted((-match(turn), turn.key) for turn in candidates):
        if len(odds) < count:
            odds.setdefault(key, math.exp(-_SHARPNESS * cost))
    total = math.fsum(odds.values())
    return {key: weight / total for key, weight in odds.items()}


def _phrases(text: str, common_nouns: bool) -> Iterator[str]:
    """The runs of words that could be names. If some words look like names, runs start and end with them."""
    words = list(islice(_WORD.finditer(text), _MAX_PHRASES))
    marked = {
        index
        for index, word in enumerate(words)
        if _LIKE_A_NAME.search(word[0]) and (index or word[0].lower() not in STOP_WORDS)
    }
    is_boundary = [
        index in marked or (not marked and common_nouns and word[0].lower() not in STOP_WORDS)
        for index, word in enumerate(words)
    ]
    for start, first in enumerate(words):
        for end in range(start, min(start + _MAX_WORDS, len(words))) if is_boundary[start] else ():
            if is_boundary[end]:
                yield _POSSESSIVE.sub("", text[first.start() : words[end].end()])
