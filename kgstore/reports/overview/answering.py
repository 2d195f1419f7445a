"""Maps the best reports to partial answers, adds what searches find, and reduces them to one answer."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import get_args

from kgstore import advice
from kgstore.errors import InputError
from kgstore.index import Filter
from kgstore.language.terms import terms
from kgstore.llm.client import LanguageModel
from kgstore.model import citation
from kgstore.reports.briefs.extractive import MAX_LISTED
from kgstore.reports.communities.outline import Outline
from kgstore.reports.concurrency import map_unordered
from kgstore.reports.model import (
    CitedReport,
    Digest,
    Finding,
    Kind,
    Map,
    Overview,
    OverviewMethod,
    Part,
    Reduce,
    Report,
)
from kgstore.reports.overview.drift import (
    MAX_DEPTH,
    MAX_SEARCHES,
    PRIMER_REPORTS,
    DriftResult,
    MemberGuide,
    Search,
    findings_in,
    follow_up,
)
from kgstore.reports.overview.extractive import ExtractiveSteps
from kgstore.reports.overview.question import OverviewQuestion
from kgstore.reports.overview.ranking import RankedReport
from kgstore.reports.overview.writer import ModelSteps

_NEAREST_REPORTS = 5
_FELL_BACK = "The language model refused some text or gave no usable reply, so that part was done without it."
_KIND_NAMES: dict[Kind, str] = {"decision": "decision", "promise": "promise", "open": "open matter"}


@dataclass(frozen=True)
class OverviewOptions:
    method: OverviewMethod
    limit: int
    map: Map | None
    reduce: Reduce | None

    def __post_init__(self) -> None:
        if self.method not in (methods := get_args(OverviewMethod)):
            raise InputError(f'There is no method "{self.method}". Choose one of {", ".join(methods)}.')
        if self.limit < 1:
            raise InputError(f"limit is {self.limit}. It must be at least 1.")


def answer_overview(
    question: OverviewQuestion,
    ranked: Sequence[RankedReport],
    outline: Outline,
    options: OverviewOptions,
    search: Search,
    model: LanguageModel | None,
) -> Overview:
    """Each step is the caller's if `options` has it, else the language model's, else the extractive one."""
    extractive = ExtractiveSteps(question, ranked, outline)
    writer = ModelSteps(model, question, extractive) if model else None
    steps = writer or extractive
    maps_by_rule, reduces_by_rule = not (options.map or model), not (options.reduce or model)

    reports = [entry.report for entry in ranked]
    # Any other map judges for itself whether a report bears on the question.
    candidates = [entry.report for entry in ranked if entry.is_relevant] if maps_by_rule else reports
    mapped = candidates[: min(options.limit, PRIMER_REPORTS) if options.method == "drift" else options.limit]
    threads = model.settings.llm_concurrency if model and not options.map else 1
    parts = _map_reports(question.text, mapped, options.map or steps.map, threads)
    if maps_by_rule and question.keywords and reports:
        parts += _search_subject(question, reports, parts, search)
    drift = DriftResult()
    if options.method == "drift":
        drift = follow_up(question.text, parts, writer or MemberGuide(question, reports), search)
    parts += drift.parts
    answer = (options.reduce or steps.reduce)(question.text, parts) if parts else Finding(text="")

    limits = []
    if len(mapped) < len(candidates):
        limits.append(f"The best {len(mapped)} of {len(candidates):,} reports were read.")
    if question.kinds and reduces_by_rule and sum(len(part.findings) for part in parts) > MAX_LISTED:
        limits.append(f"At most {MAX_LISTED} are listed. Name a period or a conversation to see others.")
    if drift.exhausted:
        limits.append(f"The budget of {MAX_SEARCHES} searches, {MAX_DEPTH} deep, ran out.")
    if answer.text.strip():
        overview = _answered(answer, parts)
        basis = f"From {outline.extent}." if question.is_broad and reduces_by_rule else None
    else:
        overview = Overview(answered=False, answer=None, reports=_cited_reports(reports[:_NEAREST_REPORTS]))
        basis = _why_unanswered(question, reports)
    fell_back = (writer and writer.fell_back) or any(report.note for report in mapped)
    notes = [basis, question.scope, _FELL_BACK if fell_back else None, *limits]
    if question.kinds and any(finding.likelihood for finding in overview.findings):
        notes.append(f"Likely items are guesses, and in a meeting most are wrong. {advice.ENRICH}")
    note = " ".join(filter(None, notes))
    return overview.model_copy(
        update={"searches": tuple(drift.searches), "exhausted": bool(limits), "note": note or None}
    )


def _map_reports(question: str, reports: Sequence[Report], step: Map, threads: int) -> list[Part]:
    with map_unordered(lambda report: (report.community, step(question, report)), reports, threads) as done:
        findings = dict(done)
    return [
        Part.of_report(finding, report)
        for report in reports
        if (finding := findings[report.community]) and finding.text.strip()
    ]


def _search_subject(
    question: OverviewQuestion, reports: Sequence[Report], parts: Sequence[Part], search: Search
) -> list[Part]:
    """Searches for the question's subject, since the few lines that a report keeps need not be on it."""
    text = question.text if question.scope is None else question.subject
    known = {finding.text for part in parts for finding in part.findings}
    findings = [finding for finding in findings_in(search(text), question) if finding.text not in known]
    related = (report for report in reports if question.keywords & set(terms(" ".join(report.members))))
    return [Part.of_report(Digest.of(findings), next(related, reports[0]), text)] if findings else []


def _answered(answer: Finding, parts: Sequence[Part]) -> Overview:
    """The overview cites the reports whose turns the answer cites, and any where that cannot be told."""
    citations = set(map(citation, answer.sources))
    used = [
        part
        for part in parts
        if not (citations and part.sources) or citations.intersection(map(citation, part.sources))
    ]
    digest = {name: value for name, value in answer if name in ("lead", "findings")}
    return Overview(
        answered=True, answer=answer.text, sources=answer.sources, reports=_cited_reports(used), **digest
    )


def _why_unanswered(question: OverviewQuestion, reports: Sequence[Report]) -> str:
    if not reports:
        return f"There is nothing to report on{' yet' * (question.filter == Filter())}."
    return none_found(question) if question.kinds else "No report bears on the question."


def none_found(question: OverviewQuestion) -> str:
    return f"No {' or '.join(_KIND_NAMES[kind] for kind in question.kinds)} was found."


def _cited_reports(reports: Sequence[Report | Part]) -> tuple[CitedReport, ...]:
    cited = (CitedReport(community=report.community, title=report.title) for report in reports)
    return tuple(dict.fromkeys(cited))
