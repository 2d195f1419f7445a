"""Lists decisions and action items from the edges that `enrich` stored, with no report and no model."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from kgstore.graph.read.report_turns import by_key
from kgstore.graph.read.view import ViewReads
from kgstore.language.terms import terms, words
from kgstore.model import Evidence, Source, citation
from kgstore.recall.corpus import Corpus
from kgstore.recall.items import Item, stored_items
from kgstore.reports.model import FINDING_KINDS, Digest, Finding, Overview, Report, cited
from kgstore.reports.overview.answering import none_found
from kgstore.reports.overview.question import OverviewQuestion
from kgstore.reports.phrasing import statement_line

MAX_ITEMS = 200
"""How many of each kind are listed."""
_PLURALS = {"decision": "decisions", "action": "action items"}
_MAX_NAMES = 3
"""More names and numbers than this make an item no more concrete."""
_PARTLY_ENRICHED = "Some turns are not enriched, so their items come from reports, which may miss some."


def asks_for_items(question: OverviewQuestion) -> bool:
    return not {"decision", "promise"}.isdisjoint(question.kinds)


def list_items(question: OverviewQuestion, corpus: Corpus, reads: ViewReads) -> Overview:
    """The items that `reads` has and the question asks for: the latest day first, and each day in order."""
    kinds = [kind for kind in FINDING_KINDS if FINDING_KINDS[kind] in question.kinds]
    items = _on_subject(question, corpus, stored_items(reads, kinds))
    listed, limits = [], []
    for kind in kinds:
        of_kind = [item for item in items if item.support.kind == kind and _concerns(question, item)]
        listed += of_kind[:MAX_ITEMS]
        if len(of_kind) > MAX_ITEMS:
            limits.append(f"The latest {MAX_ITEMS} of {len(of_kind):,} {_PLURALS[kind]} are listed.")
    if limits:
        limits.append("Name a period or a conversation to see others.")
    turns = corpus.cited(item.support.turn for item in listed).turns
    listed.sort(key=lambda item: (-_day(item), item.edge.conversation, item.place))
    findings = {item: _finding(item, item.source(turns)) for item in listed if item.support.turn in turns}
    best_first = sorted(findings, key=lambda item: (-_day(item), -findings[item].weight))
    return _overview(
        list(findings.values()),
        sources=cited(map(findings.__getitem__, best_first)),
        exhausted=bool(limits),
        note=_joined(None if findings else none_found(question), question.scope, *limits),
    )


def with_others(question: OverviewQuestion, listed: Overview, others: Overview, *, partly: bool) -> Overview:
    """Adds what the reports gave: open matters and, if only `partly` enriched, the other turns' items."""
    notes = [listed.note] if listed.answered or not others.answered else []
    notes += [_PARTLY_ENRICHED] if partly else []
    if others.answered and others.note:
        notes.append(others.note.replace(question.scope or "", "") if listed.answered else others.note)
    return _overview(
        [*listed.findings, *others.findings],
        sources=tuple({citation(turn): turn for turn in (*listed.sources, *others.sources)}.values()),
        reports=others.reports if others.answered else (),
        searches=others.searches,
        exhausted=listed.exhausted or others.exhausted,
        note=_joined(*notes),
    )


class Unenriched:
    """Leaves out what rests on enriched turns, whose items are listed from their edges."""

    def __init__(self, reads: ViewReads, enriched: Mapping[str, bool]) -> None:
        """`enriched` tells, by key, whether each conversation that has enriched turns has no others."""
        self._reads, self._enriched = reads, enriched

    def turns(self, turns: Sequence[Evidence]) -> list[Evidence]:
        enriched = self._enriched_among(turns)
        return [turn for turn in turns if citation(turn) not in enriched]

    def reports(self, reports: Sequence[Report]) -> list[Report]:
        """Open matters stay, since no edge holds them."""
        enriched = self._enriched_among(cited(found for report in reports for found in report.all_findings))

        def kept(findings: Iterable[Finding]) -> tuple[Finding, ...]:
            return tuple(
                finding
                for finding in findings
                if finding.kind == "open" or not enriched.issuperset(map(citation, finding.sources))
            )

        return [
            report.model_copy(
                update={"findings": findings, "asides": kept(report.asides), "sources": cited(findings)}
            )
            for report in reports
            for findings in [kept(report.findings)]
        ]

    def _enriched_among(self, turns: Iterable[Source]) -> set[str]:
        """Their citations."""
        keys, enriched, unsure, citations = self._reads.keys, set(), {}, {}
        for turn in turns:
            conversation, key = keys.conversation(turn.conversation), keys.turn(turn.conversation, turn.id)
            if self._enriched.get(conversation):
                enriched.add(citation(turn))
            elif conversation in self._enriched:
                unsure[key], citations[key] = conversation, citation(turn)
        stored = by_key(self._reads, unsure, whole=True)
        return enriched | {citations[turn.key] for turn in stored if turn.statements is not None}


def _on_subject(question: OverviewQuestion, corpus: Corpus, items: list[Item]) -> list[Item]:
    """A keyword counts even if only items have it, since the model corrects names that turns garble."""
    if not question.keywords:
        return items
    item_terms = [
        question.keywords.intersection(terms(f"{support.statement} {support.quote} {edge}"))
        for edge, support, _ in items
    ]
    weights = corpus.index.smoothed_idf(sorted(set(question.weights).union(*item_terms)))
    total = math.fsum(weights.values())
    question = replace(question, weights={term: weight / total for term, weight in weights.items()})
    return [item for item, found in zip(items, item_terms, strict=True) if question.is_covered_by(found)]


def _concerns(question: OverviewQuestion, item: Item) -> bool:
    """An action item belongs to its owner, whoever gave it. A decision is also its speaker's."""
    support = item.support
    if not question.people:
        return True
    texts = [support.subject] if support.kind == "action" else [support.speaker, support.statement]
    spaced = [f" {' '.join(words(text))} " for text in texts]
    names = [f" {' '.join(name)} " for name in question.people]
    return any(name in text or text in name for name in names for text in spaced)


def _finding(item: Item, source: Source) -> Finding:
    """It weighs more for having a deadline, for being repeated, and for the names and numbers in it."""
    support = item.support
    names = sum(not word.islower() for word in support.statement.split()[1:])
    weight = min(names, _MAX_NAMES) + bool(support.when) + (len(item.edge.supports) > 1)
    text = statement_line(support, source)
    return Finding(text=text, sources=(source,), kind=FINDING_KINDS[support.kind], weight=weight)


def _day(item: Item) -> int:
    return item.support.at.toordinal() if item.support.at else 0


def _overview(findings: Sequence[Finding], **fields: object) -> Overview:
    digest = Digest.of(findings)
    answer = {"answered": bool(findings), "answer": digest.text or None, "findings": digest.findings}
    return Overview.model_validate(answer | fields)


def _joined(*notes: str | None) -> str | None:
    return " ".join(" ".join(filter(None, notes)).split()) or None
