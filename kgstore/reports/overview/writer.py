"""The steps of an overview as the language model does them: map, reduce, and DRIFT's questions."""

from collections.abc import Sequence
from itertools import zip_longest
from typing import Annotated, Generic

from pydantic import AfterValidator

from kgstore.errors import ReplyError
from kgstore.llm.client import LanguageModel, load_prompt, truncated
from kgstore.llm.replies import (
    CitedStatement,
    Number,
    StatementsReply,
    StrictReply,
    citing,
    max_length,
    max_statements,
    without_citations,
)
from kgstore.model import Evidence, as_source
from kgstore.reports.briefs.writer import findings_from
from kgstore.reports.model import Digest, Finding, Part, Report, cited
from kgstore.reports.overview.drift import FINDINGS_PER_SEARCH, findings_in
from kgstore.reports.overview.extractive import ExtractiveSteps
from kgstore.reports.overview.question import OverviewQuestion

_MAP, _REDUCE, _QUESTIONS, _SEARCH = (
    load_prompt(f"reports/overview/{step}") for step in ("map", "reduce", "questions", "search")
)


class QuestionsReply(StrictReply):
    questions: Annotated[
        list[Annotated[str, max_length(200)]], AfterValidator(lambda questions: list(filter(None, questions)))
    ]


class SearchReply(QuestionsReply, StatementsReply[Number], Generic[Number]):
    pass


class ReduceReply(StrictReply, Generic[Number]):
    statements: Annotated[list[CitedStatement[Number]], max_statements(8)]


class ModelSteps:
    """The steps for one question. A step whose reply is refused or unusable is done without the model."""

    def __init__(self, model: LanguageModel, question: OverviewQuestion, fallback: ExtractiveSteps) -> None:
        self._model, self._question, self._fallback = model, question, fallback
        self._fields = {"question": truncated(question.text)}
        self.fell_back = False

    def map(self, text: str, report: Report) -> Finding | None:
        if report.note:  # The model has failed on these turns once, so they are not sent again.
            return self._fallback.map(text, report)
        if not report.sources:
            return None
        fields = self._fields | {"report": truncated(f"{report.title}. {report.lead}")}
        try:
            reply, sent = self._model.complete_with_turns(_MAP, fields, report.sources, StatementsReply)
        except ReplyError:
            self.fell_back = True
            return self._fallback.map(text, report)
        return Digest.of(findings_from(reply.statements, sent))

    def reduce(self, text: str, parts: Sequence[Part]) -> Finding:
        # Each finding is a note of its own, so that a statement cites only the turns that it rests on. Every
        # part's first note comes before any second one, so that the last topics are not lost to the first.
        by_part = ([(part, note) for note in part.findings or [part] if note.sources] for part in parts)
        notes = [pair for rank in zip_longest(*by_part) for pair in rank if pair]
        size = max(self._model.room(_REDUCE, self._fields) // max(len(parts), 1) - 150, 150)
        rows = (
            {
                "topic": truncated(part.title, 100),
                "kind": note.kind,
                "text": truncated(without_citations(note.text), size),
            }
            for part, note in notes
        )
        if not (sent := self._model.numbered(_REDUCE, self._fields, rows)):
            return Finding(text="")
        try:
            reply = self._model.complete(
                _REDUCE, self._fields | {"notes": sent}, citing(ReduceReply, len(sent))
            )
        except ReplyError:
            self.fell_back = True
            return self._fallback.reduce(text, parts)
        findings = [note for _, note in notes]
        return Digest.of(
            Finding(text=statement.text, sources=cited(statement.cited(findings)), kind=statement.kind)
            for statement in reply.statements
        )

    def first_questions(self, part: Part) -> Sequence[str]:
        notes = truncated(without_citations(part.text))
        fields = self._fields | {"topic": truncated(part.title, 100), "notes": notes}
        try:
            return self._model.complete(_QUESTIONS, fields, QuestionsReply).questions
        except ReplyError:
            self.fell_back = True
            return ()

    def read(
        self, search: str, turns: Sequence[Evidence], community: str
    ) -> tuple[Sequence[Finding], Sequence[str]]:
        fields = self._fields | {"search": search}
        try:
            reply, sent = self._model.complete_with_turns(_SEARCH, fields, map(as_source, turns), SearchReply)
        except ReplyError:
            self.fell_back = True
            return findings_in(turns, self._question)[:FINDINGS_PER_SEARCH], ()
        return findings_from(reply.statements, sent), reply.questions
