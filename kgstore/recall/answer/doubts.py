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


def cover(found: Retrieved, lines: Sequence[Line]) -> float:
    """The share of the question's focus, by weight, that the lines or their titles have."""
    held = found.titled.terms.union(*(line.terms for line in lines))
    shared = sum(weight for term, weight in found.weights.items() if term in held)
    return shared / (sum(found.weights.values()) or 1.0)


def of_the_question(question: Question, found: Retrieved, lines: Sequence[Line]) -> Signals:
    """Whether anything is about what was asked. None of it grows with the view."""
    read = {line.ranked.turn.conversation for line in lines if line.ranked}
    lacking = set(question.keywords) - found.titled.terms - found.idf.keys()
    return {
        "best chance": max(line.chance for line in lines),
        "unknown words": len(lacking) / max(len(question.keywords), 1),
        "terms": math.log1p(len(question.keywords)),
        "names somebody": float(bool(question.people)),
        "names several": float(len(question.people) > 1),
        "with an assistant": float(
            any(each.role == "assistant" for each in found.candidates if each.conversation in read)
        ),
        "in threads": float(any(line.ranked and line.ranked.turn.thread for line in lines)),
        "summary wanted": float(question.wants_summary),
        "set wanted": float(question.wants_set),
        "who": float(question.kind == "who"),
        "how many": float(question.kind in ("how many", "how long")),
        "whether": float(question.kind == "whether"),
    }


def of_the_line(question: Question, found: Retrieved, line: Line, lines: Sequence[Line]) -> Signals:
    """Whether it, or its thread, is about what was asked, and whether it tells or only asks the same."""
    thread = [each for each in lines if each.thread == line.thread]
    ranked, own = [each.ranked for each in thread if each.ranked], line.ranked.signals if line.ranked else {}
    asking = [
        each
        for each in thread[: thread.index(line)]
        if each.ranked and each.speaker != line.speaker and "?" in each.text
    ]
    held = found.titled.terms.union(*(each.terms for each in thread))
    missing = found.weights.keys() - held - question.sought
    has_asked = float(any(each.speaker == line.speaker and "?" in each.text for each in thread))
    in_threads = any(other.turn.thread for other in ranked)
    by_them = float(any(line.speaker in person.names for person in question.people))
    by_another = bool(question.people) - by_them
    return {
        "passage's chance": line.chance,
        "passage's log chance": math.log(line.chance + 0.01),
        "passage's reranker": own.get("reranker", 0.0),
        "passage's cover": cover(found, [line]),
        "passage asks": ("?" in line.text) * own.get("reranker", 0.0),
        "passage answers": max(
            (each.ranked.signals.get("reranker", 0.0) for each in asking if each.ranked), default=0.0
        ),
        "said by who asked": has_asked,
        "said by who asked, in threads": has_asked * (in_threads and question.kind != "who"),
        "passage's chance, in threads": line.chance * in_threads,
        "passage is theirs": own.get("speaker", 0.0),
        "said by another": by_another,
        "they speak of self": by_them * _of_self(line.text),
        "another speaks of self": by_another * _of_self(line.text),
        "thread's chance": sum(each.chance for each in thread),
        "thread's reranker": max(each.signals.get("reranker", 0.0) for each in ranked),
        "thread's meaning": max(each.turn.cosine for each in ranked),
        "thread's like words": max(each.turn.max_sim for each in ranked),
        "thread's least like word": max(each.turn.least_max_sim for each in ranked),
        "thread's cover": cover(found, thread),
        "thread lacks a rare word": max((found.weights[term] for term in missing), default=0.0)
        / max(found.weights.values(), default=1.0),
        "thread lacks a name": float(bool(missing & (question.proper | question.compounds))),
        "date missed": bool(question.period) - max(each.signals["date"] for each in ranked),
    }


def of_the_person(question: Question, ranked: Sequence[Ranked], weights: Mapping[str, float]) -> Signals:
    """Whether somebody else's turns fit the question better than those of the person whom it names."""
    whoever = {name: weight for name, weight in weights.items() if name not in WHO}
    theirs = [each for each in ranked if each.signals["speaker"] or any(each.turn.assertions)]
    others = [each for each in ranked if not each.signals["speaker"]]
    scores = {each: weighted(whoever, each.signals) for each in ranked}
    best = max(theirs, key=scores.__getitem__, default=ranked[0])
    rival = max(others, key=scores.__getitem__, default=None)
    gap = -_MAX_GAP if rival is None else scores[rival] - scores[best] if theirs else _MAX_GAP
    gap = max(-_MAX_GAP, min(gap, _MAX_GAP))
    # In a group, people tell of each other. Between two, what one says is mostly of themselves.
    two_talk = float(
        len({each.turn.speaker for each in ranked if each.turn.sitting == ranked[0].turn.sitting}) <= 2
        and not ranked[0].turn.thread
    )

    def lead(signal: str) -> float:
        """By how much the best of somebody else's turns beats the best of theirs on one signal."""
        other, own = (max((each.signals[signal] for each in side), default=0.0) for side in (others, theirs))
        return other - own

    return {
        "is of somebody": 1.0,
        "gap": gap,
        "two talk": two_talk,
        "gap, if two talk": gap * two_talk,
        "rival asserts of them": float(any(rival.turn.assertions)) if rival else 0.0,
        "rival asserts of others": math.log1p(rival.turn.assertions.count(False)) if rival else 0.0,
        "rival is elsewhere": float(rival is not None and (rival.turn.sitting != best.turn.sitting)),
        "rival near them": rival.signals["people around"] if rival else 0.0,
        "gap, if of self": max(0, gap) * (_of_self(rival.turn.text) if rival else 0),
        "lead in walk": lead("walk"),
        "lead in like words": lead("like words"),
        "lead in reranker": lead("reranker"),
        "speaks of self": _of_self(best.turn.text),
        "rival speaks of self": _of_self(rival.turn.text) if rival else 0.0,
    }


def _of_self(text: str) -> float:
    first, second = (len(pattern.findall(text)) for pattern in (FIRST_PERSON, _YOU))
    return (first - second) / (first + second + 1)
