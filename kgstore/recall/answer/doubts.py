"""The signs that the best turns are no answer: that they are somebody else's, or about something else."""

import math
from collections.abc import Mapping, Sequence

import regex

from kgstore.language.lexicon import FIRST_PERSON
from kgstore.language.terms import stem
from kgstore.recall.answer.context import Line
from kgstore.recall.question import Question
from kgstore.recall.rank.fusion import Ranked
from kgstore.recall.rank.signals import WHO
from kgstore.recall.retrieve.retriever import Retrieved
from kgstore.recall.weights import Signals, weighted

_MAX_GAP = 6.0
_YOU = regex.compile(r"\byour?\b", regex.IGNORECASE)
_NAME = regex.compile(r"\b(?!(?:ETA|EOD|ASAP|FYI|TLDR|OK|PRs?|Dr|Mrs?|Ms)\b)\p{Lu}\w+")
"""Not an initial, nor shorthand that a turn would put in other words."""


def unheard_of(question: Question, found: Retrieved) -> str | None:
    """A ticket, a version or a name in the question that no turn has, as the question spells it."""
    for term, spelling in question.identifiers:
        if spelling in question.asked and term not in found.idf and term not in found.titled.terms:
            return spelling
    unknown = question.proper - question.sought - found.titled.terms - found.idf.keys()
    spelt = (match[0] for match in _NAME.finditer(question.asked))
    return next((word for word in spelt if stem(word.casefold()) in unknown), None)


def of_the_question(question: Question, found: Retrieved, lines: Sequence[Line]) -> Signals:
    """Whether anything is about what was asked. None of it grows with the view."""
    read = {line.ranked.turn.conversation for line in lines if line.ranked}
    lacking = set(question.keywords) - found.titled.terms - found.idf.keys()
    return {
        "unknown words": len(lacking) / max(len(question.keywords), 1),
        "set wanted": float(question.wants_set),
        "at work": float(
            any(each.role == "assistant" for each in found.candidates if each.conversation in read)
            or any(line.ranked and line.ranked.turn.thread for line in lines)
        ),
    }


def of_the_line(question: Question, found: Retrieved, line: Line, lines: Sequence[Line]) -> Signals:
    """Whether it, or its thread, is about what was asked."""
    thread = [other for other in lines if other.thread == line.thread]
    ranked = [other.ranked for other in thread if other.ranked]
    asking = [
        other for other in thread[: thread.index(line)] if other.speaker != line.speaker and "?" in other.text
    ]
    held = found.titled.terms.union(*(other.terms for other in thread))
    missing = found.weights.keys() - held - question.sought
    return {
        "passage's log probability": math.log(line.probability + 0.01),
        "passage's reranker": _relevance(line),
        "passage's cover": _cover(found, line),
        "passage answers": max(map(_relevance, asking), default=0.0),
        "thread's reranker": max(map(_relevance, thread)),
        "thread's like words": max(passage.turn.max_sim for passage in ranked),
        "thread lacks a name": float(bool(missing & (question.proper | question.compounds))),
    }


def of_the_person(ranked: Sequence[Ranked], weights: Mapping[str, float]) -> Signals:
    """Whether somebody else's turns fit the question better than those of the person whom it names."""
    whoever = {name: weight for name, weight in weights.items() if name not in WHO}
    theirs = [passage for passage in ranked if passage.signals["speaker"]]
    others = [passage for passage in ranked if not passage.signals["speaker"]]
    scores = {passage: weighted(whoever, passage.signals) for passage in ranked}
    best = max(theirs, key=scores.__getitem__, default=ranked[0])
    rival = max(others, key=scores.__getitem__, default=None)
    gap = -_MAX_GAP if rival is None else scores[rival] - scores[best] if theirs else _MAX_GAP
    # In a group, people tell of each other. Between two, what one says is mostly of themselves.
    speakers = {passage.turn.speaker for passage in ranked if passage.turn.sitting == ranked[0].turn.sitting}
    two_talk = float(len(speakers) <= 2 and not ranked[0].turn.thread)
    other, own = (
        max((passage.signals["reranker"] for passage in side), default=0.0) for side in (others, theirs)
    )
    return {
        "two talk": two_talk,
        "gap, if two talk": two_talk * max(-_MAX_GAP, min(gap, _MAX_GAP)),
        "rival near them": rival.signals["people around"] if rival else 0.0,
        "lead in reranker": other - own,
        "speaks of self": _of_self(best.turn.text),
    }


def _relevance(line: Line) -> float:
    return line.ranked.signals.get("reranker", 0.0) if line.ranked else 0.0


def _cover(found: Retrieved, line: Line) -> float:
    """The share of the question's keywords, by weight, that the line or its title has."""
    shared = sum(weight for term, weight in found.weights.items() if term in line.terms | found.titled.terms)
    return shared / (sum(found.weights.values()) or 1.0)


def _of_self(text: str) -> float:
    first, second = (len(pattern.findall(text)) for pattern in (FIRST_PERSON, _YOU))
    return (first - second) / (first + second + 1)
