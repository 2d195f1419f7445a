"""Which reports bear on a question, and which most."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

from kgstore.inference.embedder import Embedder
from kgstore.language.terms import terms
from kgstore.reports.asked import Asked
from kgstore.reports.model import Report

_EMBEDDED = 100
"""Reports that are also compared with the question by meaning: those best by words and size."""
_LEAST_COVER = 0.2
_NEAR = 0.25
_SIZE = 0.1


class Ranked(NamedTuple):
    report: Report
    score: float
    relevant: bool
    is_on_subject: bool = False
    """Its title has the question's words or its meaning, so all its findings bear on the question."""


def rank(asked: Asked, reports: Sequence[Report], embedder: Callable[[], Embedder]) -> list[Ranked]:
    """By the question's words, then its meaning and the reports' sizes. With no focus, by size alone.

    Those that have no finding of the kind or the person that it asks for come last.
    """
    ranked = (
        _by_focus(asked, reports, embedder)
        if asked.keywords
        else [Ranked(r, _size(r), True) for r in reports]
    )
    if asked.kinds or asked.people:
        ranked = [
            each._replace(relevant=each.relevant and any(map(asked.admits, each.report.all_findings)))
            for each in ranked
        ]
    return sorted(ranked, key=lambda each: (not each.relevant, -each.score))


def _by_focus(asked: Asked, reports: Sequence[Report], embedder: Callable[[], Embedder]) -> list[Ranked]:
    keywords = asked.keywords
    covers = [
        sum(
            asked.weights.get(term, 0.0) * prominence
            for term, prominence in sorted(_matches(keywords, each).items())
        )
        for each in reports
    ]
    ranked = [
        Ranked(report, cover + _size(report), cover >= _LEAST_COVER)
        for report, cover in zip(reports, covers, strict=True)
    ]
    ranked.sort(key=lambda each: -each.score)
    if not ranked:
        return []
    embed = embedder().embed
    meaning = embed(asked.subject or asked.text)
    for position, (report, score, relevant, _) in enumerate(ranked[:_EMBEDDED]):
        cosine = max(float(embed(f"{report.title}: {', '.join(report.members[:15])}") @ meaning), 0.0)
        is_near = cosine >= _NEAR
        # Where the view lacks most of the words, meaning is all that there is to go by.
        is_on_subject = asked.is_named_in(terms(report.title)) or (
            is_near and len(asked.weights) <= len(keywords) / 2
        )
        ranked[position] = Ranked(report, score + cosine, relevant or is_near, is_on_subject)
    return ranked


def _size(report: Report) -> float:
    return _SIZE * math.log(1 + report.turns)


def _matches(keywords: frozenset[str], report: Report) -> dict[str, float]:
    """How prominent each term of the focus is in a report that has it."""
    said = " ".join([report.lead, *(each.text for each in (*report.all_findings, *report.assertions))])
    places = ((said, 0.4), (" ".join(report.members), 0.6), (report.title, 1.0))
    return {term: prominence for text, prominence in places for term in keywords.intersection(terms(text))}
