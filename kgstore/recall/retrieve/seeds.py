"""Where the export of a subgraph starts: the turns that match a question, and the names in it."""

import math
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import regex

from kgstore.language.terms import STOP_WORDS, fold
from kgstore.recall.corpus import Corpus
from kgstore.recall.question import Question
from kgstore.recall.retrieve.candidates import Candidate
from kgstore.recall.retrieve.subgraph import Exporter, Subgraph, name_node

MEANING, CIRCUMSTANCE = 2.0, 0.5
"""What the cosine, and the named speaker or day, add to a turn's match. The best BM25 adds 1."""
SHARPNESS = 4.0
NAME_SEED = 0.7
"""A name in the question weighs this, over the root of the number of its turns. The turns weigh 1 in all."""
_MAX_PHRASES, _MAX_WORDS = 100, 8
_WORD = regex.compile(r"[\w#.](?:\S*[\w+#])?")
_POSSESSIVE = regex.compile(r"['’]s$")
_LIKE_A_NAME = regex.compile(r"[\p{Lu}0-9_]|\w[./]\w")


class Reach(NamedTuple):
    rounds: tuple[int, ...]
    """How many turns each expands: first the best matches, then the unexpanded with most mass."""
    topics: bool


NEAR, FAR = Reach((5,), topics=False), Reach((10, 5), topics=True)


def grow_subgraph(
    corpus: Corpus, question: Question, candidates: Sequence[Candidate], reach: Reach
) -> Subgraph:
    if not (seeds := seed_turns(question, candidates, reach.rounds[0])):
        return Subgraph()
    # The next link of a chain has the part of the question that the first link lacks.
    had = {term for each in candidates if each.key == next(iter(seeds)) for term in each.matched}
    exporter = Exporter(corpus, corpus.index.idf(set(question.keywords) - had), whole=reach.topics)
    phrases = list(islice(_phrases(question.text, reach.topics), _MAX_PHRASES))
    names = {fold(phrase): name_node(phrase) for phrase in phrases}
    exporter.expand(seeds, phrases)
    graph = exporter.graph
    found = [phrase for phrase, name in names.items() if name in graph.links]
    for phrase in found:
        if not any(f" {phrase} " in f" {other} " for other in found if other != phrase):
            graph.named[names[phrase]] = NAME_SEED / math.sqrt(len(graph.links[names[phrase]]))
    for count in reach.rounds[1:]:
        if frontier := [
            node.key for node in graph.masses(seeds) if node.kind == "turn" and node not in graph.links
        ]:
            exporter.expand(frontier[:count])
    return graph


def seed_turns(question: Question, candidates: Sequence[Candidate], count: int) -> dict[str, float]:
    """The turns that match the question best by themselves, best first, with weights that sum to 1."""
    best_bm25 = max((candidate.bm25 for candidate in candidates), default=0.0) or 1.0

    def match(turn: Candidate) -> float:
        by_them = question.names_speaker(turn.speaker, turn.speaker_id)
        then = bool(question.days) and question.is_timely(None, turn.at)
        return turn.bm25 / best_bm25 + MEANING * turn.cosine + CIRCUMSTANCE * (by_them + then)

    odds: dict[str, float] = {}
    for cost, key in sorted((-match(each), each.key) for each in candidates):
        if len(odds) < count:
            odds.setdefault(key, math.exp(-SHARPNESS * cost))
    total = math.fsum(odds.values())
    return {key: each / total for key, each in odds.items()}


def _phrases(text: str, topics: bool) -> Iterator[str]:
    """The runs of words that could be names. If some words look like names, runs between those."""
    words = list(islice(_WORD.finditer(text), _MAX_PHRASES))
    marked = {
        at
        for at, word in enumerate(words)
        if _LIKE_A_NAME.search(word[0]) and (at or word[0].lower() not in STOP_WORDS)
    }
    is_edge = [
        at in marked or (not marked and topics and word[0].lower() not in STOP_WORDS)
        for at, word in enumerate(words)
    ]
    for start, first in enumerate(words):
        for end in range(start, min(start + _MAX_WORDS, len(words))) if is_edge[start] else ():
            if is_edge[end]:
                yield _POSSESSIVE.sub("", text[first.start() : words[end].end()])
