"""Questions about a whole view, answered from its reports."""

from collections.abc import Sequence, Set
from dataclasses import dataclass

from kgstore.index import Filter
from kgstore.language.terms import terms
from kgstore.reports.asked import Asked
from kgstore.reports.brief import MAX_LISTED
from kgstore.reports.digest import Digester
from kgstore.reports.drift import (
    MAX_DEPTH,
    MAX_SEARCHES,
    PRIMER,
    ByMembers,
    Drift,
    Guide,
    Search,
    findings_in,
    follow_up,
)
from kgstore.reports.fallback import Fallback, FallbackGuide
from kgstore.reports.model import (
    CitedReport,
    Digest,
    Finding,
    Kind,
    Map,
    Overview,
    Part,
    Reduce,
    Report,
    citation,
)
from kgstore.reports.outline import Outline
from kgstore.reports.ranking import Ranked
from kgstore.reports.threads import finishing

_NEAREST = 5
_FELL_BACK = "The language model refused some text or gave no usable reply, so that part was done without it."
_CALLED: dict[Kind, str] = {"decision": "decision", "promise": "promise", "open": "open matter"}


@dataclass(frozen=True)
class Steps:
    """A step that is left out needs no model."""

    search: Search
    drifts: bool = False
    limit: int = 24
    map: Map | None = None
    """It judges for itself whether a report bears on the question. The default goes by the ranking."""
    reduce: Reduce | None = None
    guide: Guide | None = None
    concurrency: int = 1


def overview(asked: Asked, ranked: Sequence[Ranked], outline: Outline, how: Steps) -> Overview:
    """Maps the best reports and reduces once, with DRIFT's searches in between."""
    if asked.is_asker_unknown:
        return Overview(answered=False, answer=None, note='To ask about "I", set KGSTORE_ME, or give a name.')
    digester, fallback = Digester(asked, ranked, outline), Fallback()
    relevant = {entry.report.community for entry in ranked if entry.relevant}

    def default_map(question: str, report: Report) -> Finding | None:
        return digester.map(question, report) if report.community in relevant else None

    candidates = [each.report for each in ranked if each.relevant or how.map]
    reports = candidates[: min(how.limit, PRIMER) if how.drifts else how.limit]
    parts = _mapped(
        asked.text, reports, fallback.around(how.map or default_map, default_map), how.concurrency
    )
    if asked.keywords and ranked and not how.map:
        known = {each.text for part in parts for each in part.findings}
        parts += _searched(asked, [each.report for each in ranked], how.search, known)
    drift = Drift()
    if how.drifts:
        guide = how.guide or ByMembers(asked, (each.report for each in ranked))
        drift = follow_up(asked.text, parts, FallbackGuide(guide, asked, fallback), how.search)
    parts += drift.parts
    reduce = fallback.around(how.reduce or digester.reduce, digester.reduce)
    answer = reduce(asked.text, parts) if parts else None
    limits = []
    if len(reports) < len(candidates):
        limits.append(f"The best {len(reports)} of {len(candidates):,} reports were read.")
    if asked.kinds and not how.reduce and sum(len(part.findings) for part in parts) > MAX_LISTED:
        limits.append(f"At most {MAX_LISTED} are listed. Name a period or a conversation to see others.")
    if drift.exhausted:
        limits.append(f"The budget of {MAX_SEARCHES} searches, {MAX_DEPTH} deep, ran out.")
    is_answered = bool(answer and answer.text.strip())
    basis = f"From {outline.extent}." if asked.is_broad and not how.reduce else None
    why = basis if is_answered else _why_not(asked, ranked)
    fell_back = fallback.was_used or any(report.note for report in reports)
    result = Overview(
        answered=False,
        answer=None,
        reports=_cited([each.report for each in ranked[:_NEAREST]]),
        searches=tuple(drift.searches),
        exhausted=bool(limits),
        note=" ".join(filter(None, [why, asked.scope, _FELL_BACK if fell_back else None, *limits])) or None,
    )
    if not (answer and is_answered):
        return result
    made_of = {name: value for name, value in answer if name in ("lead", "findings")}
    told = {"answer": answer.text, "sources": answer.sources, "reports": _cited(_behind(answer, parts))}
    return result.model_copy(update={"answered": True, **told, **made_of})


def _mapped(question: str, reports: Sequence[Report], step: Map, threads: int) -> list[Part]:
    with finishing(lambda each: (each.community, step(question, each)), reports, threads) as done:
        findings = dict(done)
    return [
        Part.of_report(finding, report)
        for report in reports
        if (finding := findings[report.community]) and finding.text.strip()
    ]


def _searched(asked: Asked, reports: Sequence[Report], search: Search, known: Set[str]) -> list[Part]:
    """A report keeps few lines, which need not be those on the subject. So that is also searched for."""
    text = asked.text if asked.scope is None else asked.subject
    findings = [each for each in findings_in(search(text), asked) if each.text not in known]
    has_it = (each for each in reports if not asked.keywords.isdisjoint(terms(" ".join(each.members))))
    return [Part.of_report(Digest.of(findings), next(has_it, reports[0]), text)] if findings else []


def _why_not(asked: Asked, ranked: Sequence[Ranked]) -> str:
    if not ranked:
        return f"There is nothing to report on{' yet' * (asked.only == Filter())}."
    if asked.kinds:
        return f"No {' or '.join(_CALLED[kind] for kind in asked.kinds)} was found."
    return "No report bears on the question."


def _behind(answer: Finding, parts: Sequence[Part]) -> list[Part]:
    used = set(map(citation, answer.sources))
    return [
        part
        for part in parts
        if not (used and part.sources) or used.intersection(map(citation, part.sources))
    ]


def _cited(reports: Sequence[Report | Part]) -> tuple[CitedReport, ...]:
    return tuple(dict.fromkeys(CitedReport(community=each.community, title=each.title) for each in reports))
