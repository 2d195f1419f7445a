"""The default map and reduce: they choose among the reports' own lines, with no model."""

from collections.abc import Sequence

from kgstore.language.terms import terms
from kgstore.reports.model import Finding, Part, Report, cited
from kgstore.reports.ranking import focus_of

_FINDINGS = 3


def excerpt(question: str, report: Report) -> Finding:
    """A report's lead, and its findings that have most of the question's words.

    If none has any: how the matter began and how it stands, and what is nearest the title in between.
    """
    focus, title = focus_of(question), frozenset(terms(report.title))
    bearing = [each for each in report.findings if focus.intersection(terms(each.text))]
    ends = () if bearing else report.findings[:1] + report.findings[-1:]

    def merit(finding: Finding) -> tuple[bool, int, int]:
        held = terms(finding.text)
        return finding in ends, len(focus.intersection(held)), len(title.intersection(held))

    best = sorted(bearing or report.findings, key=merit, reverse=True)[:_FINDINGS]
    kept = [each for each in report.findings if each in best]
    lines = [" ".join(report.lead.split()), *(f"- {finding}" for finding in kept)]
    return Finding(text="\n".join(filter(None, lines)) or report.title, sources=cited(kept))


def outline(question: str, parts: Sequence[Part]) -> Finding:
    """The partial answers, under the titles of their reports."""
    sections: dict[str, list[str]] = {}
    for part in parts:
        heading = f"{len(sections) + 1}. {' '.join(part.title.split())} [report {part.community}]"
        sections.setdefault(part.community, [heading]).extend(f"   {line}" for line in part.text.splitlines())
    return Finding(text="\n\n".join(map("\n".join, sections.values())), sources=cited(parts))
