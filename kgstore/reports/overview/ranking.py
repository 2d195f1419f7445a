"""Ranks reports by how much they bear on a question."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

from kgstore.inference.embedder import Embedder
from kgstore.language.terms import terms
from kgstore.reports.model import Report
from kgstore.reports.overview.question import OverviewQuestion

_EMBEDDED_REPORTS = 100
"""This many reports, the best by keywords and size, are also compared with the question by meaning."""
_MIN_COVER, _MIN_COSINE = 0.2, 0.25
"""A report that reaches either is relevant."""
_SIZE_WEIGHT = 0.1


class RankedReport(NamedTuple):
    report: Report
    score: float
    is_relevant: bool
    is_on_subject: bool = False
    """The title has the question's words or its meaning, so all the findings bear on the question."""


def rank_reports(
    question: OverviewQuestion, reports: Sequence[Report], embedder: Callable[[], Embedder]
) -> list[RankedReport]:
    """Ranks by keywords, meaning and size, or by size alone if the question has no keywords.

    Reports that have no finding of the kind, or of the person, that is asked for come last.
    """
    if question.keywords and reports:
        ranked = _with_meaning(question, [_by_keywords(question, report) for report in reports], embedder())
    else:
        ranked = [RankedReport(report, _size_score(report), is_relevant=True) for report in reports]
    if question.kinds or question.people:
        for position, entry in enumerate(ranked):
            if not any(map(question.admits, entry.report.all_findings)):
                ranked[position] = entry._replace(is_relevant=False)
    return sorted(ranked, key=lambda entry: (not entry.is_relevant, -entry.score))


def _by_keywords(question: OverviewQuestion, report: Report) -> RankedReport:
    """A keyword counts most in the title, less among the members, and least in the text."""
    body = " ".join([report.lead, *(finding.text for finding in (*report.all_findings, *report.assertions))])
    fields = (body, 0.4), (" ".join(report.members), 0.6), (report.title, 1.0)
    boosts = {term: boost for text, boost in fields for term in question.keywords.intersection(terms(text))}
    cover = sum(question.weights.get(term, 0.0) * boost for term, boost in sorted(boosts.items()))
    return RankedReport(report, cover + _size_score(report), cover >= _MIN_COVER)


def _with_meaning(
    question: OverviewQuestion, ranked: Sequence[RankedReport], embedder: Embedder
) -> list[RankedReport]:
    ranked = sorted(ranked, key=lambda entry: -entry.score)
    question_vector = embedder.embed(question.subject or question.text)
    # Where the view lacks most of the keywords, meaning is all that there is to go by.
    lacks_keywords = len(question.weights) <= len(question.keywords) / 2
    for position, (report, score, is_relevant, _) in enumerate(ranked[:_EMBEDDED_REPORTS]):
        report_vector = embedder.embed(f"{report.title}: {', '.join(report.members[:15])}")
        cosine = max(float(report_vector @ question_vector), 0.0)
        is_near = cosine >= _MIN_COSINE
        is_on_subject = question.is_covered_by(terms(report.title)) or (is_near and lacks_keywords)
        ranked[position] = RankedReport(report, score + cosine, is_relevant or is_near, is_on_subject)
    return ranked


def _size_score(report: Report) -> float:
    return _SIZE_WEIGHT * math.log(1 + report.turns)
