"""DRIFT: from what the best reports say to follow-up questions for `search`, and from its turns to more."""

import heapq
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import NamedTuple, Protocol

from kgstore.language.terms import fold, terms
from kgstore.model import Evidence
from kgstore.reports.asked import Asked
from kgstore.reports.brief import FEW_TURNS
from kgstore.reports.model import Digest, Finding, Kind, Part, Report, citation, cited
from kgstore.reports.quotations import passage_of, quotations

PRIMER = 8
MAX_SEARCHES = 20
MAX_DEPTH = 3

Search = Callable[[str], Sequence[Evidence]]

_FOLLOW_UPS = 2
"""Of a report, and of a search."""
NEW_TURNS = 4
"""Of a search."""
_FORMS: dict[Kind, str] = {
    "point": "What about {}?",
    "decision": "What did we decide or agree about {}?",
    "promise": "Who will do what about {}?",
    "open": "What is still open about {}?",
}


class Guide(Protocol):
    """Asks the follow-up questions, and reads what their searches find."""

    def first_questions(self, question: str, part: Part) -> Sequence[str]: ...

    def read(
        self, question: str, search: str, turns: Sequence[Evidence], community: str
    ) -> tuple[Sequence[Finding], Sequence[str]]:
        """What `turns` say on `question`, and what to ask next."""


class _FollowUp(NamedTuple):
    """The least is asked first."""

    cost: float
    search: str
    depth: int
    origin: int
    """The place in the primer of the part that led to it."""


@dataclass
class Drift:
    parts: list[Part] = field(default_factory=list)
    searches: list[str] = field(default_factory=list)
    exhausted: bool = False


def follow_up(question: str, primer: Sequence[Part], guide: Guide, find: Search) -> Drift:
    queue: list[_FollowUp] = []
    queued, seen, drift = {fold(question)}, set(map(citation, cited(primer))), Drift()

    def add(searches: Iterable[str], cost: float, depth: int, origin: int) -> None:
        new = {fold(each): each for each in searches if fold(each) not in queued}
        if new and depth > MAX_DEPTH:
            drift.exhausted = True
            return
        for place, (folded, search) in enumerate(islice(new.items(), _FOLLOW_UPS), 1):
            queued.add(folded)
            heapq.heappush(queue, _FollowUp(cost * place, search, depth, origin))

    for origin, part in enumerate(primer):
        add(guide.first_questions(question, part), 1 + origin, 1, origin)
    while queue and len(drift.searches) < MAX_SEARCHES:
        cost, search, depth, origin = heapq.heappop(queue)
        drift.searches.append(search)
        if turns := [each for each in find(search) if citation(each) not in seen]:
            findings, further = guide.read(question, search, turns, primer[origin].community)
            if findings:
                seen.update(map(citation, cited(findings)))
                drift.parts.append(Part.of_report(Digest.of(findings), primer[origin], search))
            add(further, 3 * cost, depth + 1, origin)
    drift.exhausted |= bool(queue)
    return drift


class ByMembers:
    """The guide that needs no model: it joins the question to the members that come up with its subject."""

    def __init__(self, asked: Asked, reports: Iterable[Report]) -> None:
        self._asked, self._reports = asked, {each.community: each for each in reports}
        self._wanted: dict[str, frozenset[str]] = {}
        """The terms of the member that each search asks about."""

    def first_questions(self, question: str, part: Part) -> Sequence[str]:
        report = self._reports[part.community]
        return self._questions([*_named(part.findings, report), *report.members[:1]], report)

    def read(
        self, question: str, search: str, turns: Sequence[Evidence], community: str
    ) -> tuple[Sequence[Finding], Sequence[str]]:
        asked, report = self._asked, self._reports[community]
        if report.turns <= FEW_TURNS and asked.is_named_in(terms(report.title)):
            asked = replace(asked, keywords=frozenset())  # Each of its members is then on the subject.
        findings = findings_in(turns, asked, self._wanted[search])[:NEW_TURNS]
        return findings, self._questions(_named(findings, report), report)

    def _questions(self, members: Iterable[str], report: Report) -> list[str]:
        asked, searches = self._asked, []
        known = frozenset(terms(" ".join(report.members)))
        subject = (
            " ".join(word for word in asked.subject.split() if known.issuperset(terms(word))) or asked.subject
        )
        keywords = frozenset(terms(subject))
        for member in members:
            if not (own := frozenset(terms(member))) <= keywords:
                about = member if own >= keywords else f"{subject} and {member}"
                searches.append(_FORMS[asked.kinds[0] if asked.kinds else "point"].format(about))
                self._wanted[searches[-1]] = own
        return searches


def _named(findings: Sequence[Finding], report: Report) -> list[str]:
    """The members that `findings` name, most often first."""
    said = [frozenset(terms(each.text)) for each in findings]
    counts = {member: sum(map(frozenset(terms(member)).issubset, said)) for member in report.members}
    return sorted(filter(counts.get, counts), key=lambda member: -counts[member])


def findings_in(
    turns: Iterable[Evidence], asked: Asked, wanted: frozenset[str] = frozenset()
) -> list[Finding]:
    """Of each turn, the best sentence that bears on the question and has the `wanted` terms, if any does."""
    found = []
    for turn in turns:
        bearing = [
            (asked.cover(each.terms), each.finding())
            for each in quotations(passage_of(turn))
            if not each.is_flawed and wanted <= each.terms and asked.is_named_in(each.terms)
        ]
        if admitted := [each for each in bearing if asked.admits(each[1])]:
            found.append(max(admitted, key=lambda each: (each[0], each[1].weight))[1])
    return found
