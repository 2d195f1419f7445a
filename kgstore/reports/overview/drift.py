"""DRIFT search: the best reports raise follow-up questions, and the turns that those find raise more."""

import heapq
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import NamedTuple, Protocol

from kgstore.language.terms import fold, terms
from kgstore.model import Evidence, as_source, citation
from kgstore.reports.briefs.extractive import SMALL_REPORT_TURNS
from kgstore.reports.briefs.quotations import quotations
from kgstore.reports.model import Digest, Finding, Kind, Part, Passage, Report, Setting, cited
from kgstore.reports.overview.question import OverviewQuestion

PRIMER_REPORTS = 8
MAX_SEARCHES, MAX_DEPTH = 20, 3
FINDINGS_PER_SEARCH = 4

Search = Callable[[str], Sequence[Evidence]]

_FOLLOW_UPS = 2
"""How many questions one report, or one search, may raise."""
_QUESTION_FORMS: dict[Kind, str] = {
    "point": "What about {}?",
    "decision": "What did we decide or agree about {}?",
    "promise": "Who will do what about {}?",
    "open": "What is still open about {}?",
}


class DriftGuide(Protocol):
    """Asks the follow-up questions, and reads what their searches find."""

    def first_questions(self, part: Part) -> Sequence[str]: ...

    def read(
        self, search: str, turns: Sequence[Evidence], community: str
    ) -> tuple[Sequence[Finding], Sequence[str]]:
        """What `turns` say on the overview's question, and what to ask next."""


class _FollowUp(NamedTuple):
    """An entry of the queue. The lowest cost is asked first."""

    cost: float
    search: str
    depth: int
    origin: int
    """The position in the primer of the partial answer that led to this question."""


@dataclass
class DriftResult:
    parts: list[Part] = field(default_factory=list)
    searches: list[str] = field(default_factory=list)
    exhausted: bool = False


def follow_up(question: str, primer: Sequence[Part], guide: DriftGuide, find: Search) -> DriftResult:
    """`primer` holds the partial answers from the best reports."""
    queue: list[_FollowUp] = []
    queued, seen, result = {fold(question)}, set(map(citation, cited(primer))), DriftResult()

    def enqueue(searches: Iterable[str], cost: float, depth: int, origin: int) -> None:
        new = {fold(search): search for search in searches if fold(search) not in queued}
        if new and depth > MAX_DEPTH:
            result.exhausted = True
            return
        for place, (folded, search) in enumerate(islice(new.items(), _FOLLOW_UPS), 1):
            queued.add(folded)
            heapq.heappush(queue, _FollowUp(cost * place, search, depth, origin))

    for origin, part in enumerate(primer):
        enqueue(guide.first_questions(part), 1 + origin, 1, origin)
    while queue and len(result.searches) < MAX_SEARCHES:
        cost, search, depth, origin = heapq.heappop(queue)
        result.searches.append(search)
        if turns := [turn for turn in find(search) if citation(turn) not in seen]:
            findings, further = guide.read(search, turns, primer[origin].community)
            if findings:
                seen.update(map(citation, cited(findings)))
                result.parts.append(Part.of_report(Digest.of(findings), primer[origin], search))
            enqueue(further, 3 * cost, depth + 1, origin)
    result.exhausted |= bool(queue)
    return result


class MemberGuide:
    """The guide that needs no model. It asks about the question's subject together with related members."""

    def __init__(self, question: OverviewQuestion, reports: Iterable[Report]) -> None:
        self._question, self._reports = question, {report.community: report for report in reports}
        self._member_terms: dict[str, frozenset[str]] = {}
        """For each search, the terms of the member that it asks about."""

    def first_questions(self, part: Part) -> Sequence[str]:
        report = self._reports[part.community]
        return self._questions([*_named_members(part.findings, report), *report.members[:1]], report)

    def read(
        self, search: str, turns: Sequence[Evidence], community: str
    ) -> tuple[Sequence[Finding], Sequence[str]]:
        question, report = self._question, self._reports[community]
        if report.turns <= SMALL_REPORT_TURNS and question.is_covered_by(terms(report.title)):
            question = replace(question, keywords=frozenset())  # Every member is then on the subject.
        findings = findings_in(turns, question, self._member_terms[search])[:FINDINGS_PER_SEARCH]
        return findings, self._questions(_named_members(findings, report), report)

    def _questions(self, members: Iterable[str], report: Report) -> list[str]:
        question, report_terms = self._question, frozenset(terms(" ".join(report.members)))
        known_words = [word for word in question.subject.split() if report_terms.issuperset(terms(word))]
        subject = " ".join(known_words) or question.subject
        subject_terms = frozenset(terms(subject))
        form, searches = _QUESTION_FORMS[question.kinds[0] if question.kinds else "point"], []
        for member in members:
            if not (member_terms := frozenset(terms(member))) <= subject_terms:
                search = form.format(member if member_terms >= subject_terms else f"{subject} and {member}")
                searches.append(search)
                self._member_terms[search] = member_terms
        return searches


def _named_members(findings: Sequence[Finding], report: Report) -> list[str]:
    """The members that `findings` name, most often first."""
    term_sets = [frozenset(terms(finding.text)) for finding in findings]
    counts = {member: sum(map(frozenset(terms(member)).issubset, term_sets)) for member in report.members}
    return sorted(filter(counts.get, counts), key=lambda member: -counts[member])


def findings_in(
    turns: Iterable[Evidence], question: OverviewQuestion, required: frozenset[str] = frozenset()
) -> list[Finding]:
    """From each turn, the best sentence that bears on the question and has the `required` terms, if any."""
    findings = []
    for turn in turns:
        # Nothing is known of the turns before one that a search has found, so all its terms count as new.
        setting = Setting(novel=len(set(terms(turn.text))))
        passage = Passage(source=as_source(turn), assertions=(), mentions=(), setting=setting)
        candidates = [
            (question.cover(quotation.terms), finding)
            for quotation in quotations(passage)
            if not quotation.is_flawed
            and required <= quotation.terms
            and question.is_covered_by(quotation.terms)
            and question.admits(finding := quotation.finding())
        ]
        if candidates:
            findings.append(max(candidates, key=lambda pair: (pair[0], pair[1].weight))[1])
    return findings
