"""What the model writes: reports, the steps of an overview, and the wording of an answer."""

import json
import logging
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from importlib.resources import files
from itertools import islice, zip_longest
from typing import Any

from kgstore.graph.keys import digest
from kgstore.language.passages import Quotable
from kgstore.llm.endpoint import Endpoint
from kgstore.llm.replies import (
    MAX_NUMBERS,
    Conclusions,
    Questions,
    Searched,
    Statement,
    Statements,
    Written,
    citing,
    uncited,
)
from kgstore.model import Answer, Evidence, Source
from kgstore.reports.brief import telling
from kgstore.reports.model import (
    Digest,
    Finding,
    Material,
    ModelError,
    Part,
    ReplyError,
    Report,
    Summarizer,
    Summary,
    as_source,
    citation,
    cited,
)
from kgstore.settings import Settings

_BYTES_A_TOKEN = 3
"""Fewer than most tokenizers manage, for we do not have the model's own."""
_LONGEST = 650
"""Bytes of one turn, question or note, so that a long one leaves room for the rest. A passage fits."""
_MEMBERS = 12

_log = logging.getLogger(__name__)


class Writer:
    def __init__(self, settings: Settings) -> None:
        self._settings, self._endpoint = settings, Endpoint(settings)

    def close(self) -> None:
        self._endpoint.close()

    @property
    def summarizer(self) -> Summarizer:
        settings = self._settings
        configuration = {
            "model": settings.llm_model,
            "prompt": digest(_prompt("report")),
            "input_tokens": settings.llm_input_tokens,
            "output_tokens": settings.llm_output_tokens,
        }
        return Summarizer(self.summarize, "llm-3", json.dumps(configuration), settings.llm_concurrency)

    def summarize(self, material: Material) -> Summary:
        about = {"things": _cut(", ".join(material.members[:_MEMBERS]))}
        reply, sent = self._from_turns("report", about, (each.source for each in telling(material)), Written)
        return Summary(title=reply.title, lead=reply.lead, findings=_findings(reply.statements, sent))

    def map(self, question: str, report: Report) -> Finding | None:
        if report.note:  # The model has failed on these turns once, so they are not sent again.
            raise ReplyError(report.note)
        if not report.sources:
            return None
        about = {"question": _cut(question), "report": _cut(f"{report.title}. {report.lead}")}
        reply, sent = self._from_turns("map", about, report.sources, Statements)
        return Digest.of(_findings(reply.statements, sent))

    def first_questions(self, question: str, part: Part) -> list[str]:
        about = {
            "question": _cut(question),
            "topic": _cut(part.title, 100),
            "notes": _cut(uncited(part.text)),
        }
        return self._endpoint.complete(_prompt("questions"), about, Questions).questions

    def read(
        self, question: str, search: str, turns: Sequence[Evidence], community: str
    ) -> tuple[Sequence[Finding], Sequence[str]]:
        about = {"question": _cut(question), "search": search}
        reply, sent = self._from_turns("search", about, map(as_source, turns), Searched)
        return _findings(reply.statements, sent), reply.questions

    def reduce(self, question: str, parts: Sequence[Part]) -> Finding:
        about = {"question": _cut(question)}
        # A note for each finding, so that a statement cites only the turns that it rests on. Every part's
        # first comes before any second, so that the last topics are not lost to the first.
        ranks = zip_longest(
            *([(part, each) for each in part.findings or [part] if each.sources] for part in parts)
        )
        notes = [note for rank in ranks for note in rank if note]
        share = max(self._room("reduce", about) // max(len(parts), 1) - 150, 150)
        rows = (
            {"topic": _cut(part.title, 100), "kind": each.kind, "text": _cut(uncited(each.text), share)}
            for part, each in notes
        )
        if not (sent := self._fitting("reduce", about, rows)):
            return Finding(text="")
        reply = self._endpoint.complete(
            _prompt("reduce"), about | {"notes": sent}, citing(Conclusions, len(sent))
        )
        return Digest.of(
            Finding(
                text=each.text, sources=cited(notes[number - 1][1] for number in each.cites), kind=each.kind
            )
            for each in reply.statements
        )

    def answer(self, question: str, answer: Answer) -> Answer:
        """`answer` in the model's words. Its evidence stands, and so does our wording if the model fails."""
        behind = [source for each in answer.relations for value in each.values for source in value.sources]
        sources = {citation(source): source for source in (*answer.sources, *behind, *answer.evidence)}
        if not (answer.answered and sources):
            return answer
        about = {"question": _cut(question), "draft": _cut(answer.answer or "")}
        try:
            reply, sent = self._from_turns("answer", about, sources.values(), Statements)
        except ModelError as error:
            _log.warning("%s", error)  # It names the endpoint, which is not for every reader to know.
            text, note = answer.answer, "The language model failed. This answer was made without it."
        else:
            if not (findings := _findings(reply.statements, sent)):
                return answer
            text = " ".join(finding.text for finding in findings)
            answer = answer.model_copy(update={"sources": tuple(map(as_source, cited(findings)))})
            note = f"Worded by the language model from {' '.join(map(citation, cited(findings)))}."
        return answer.model_copy(update={"answer": text, "note": " ".join(filter(None, [answer.note, note]))})

    def _from_turns(
        self, task: str, about: Mapping[str, str], sources: Iterable[Source], shape: Any
    ) -> tuple[Any, list[Source]]:
        """Sends as many of `sources` as fit. Returns the reply, and the turns that its numbers stand for."""
        offered: list[Source] = []
        subject = " ".join(about.values())

        def row(source: Source) -> dict[str, str]:
            offered.append(source)
            day = {"date": str(source.at.date())} if source.at else {}
            text = Quotable(source).about(subject).text
            return {"speaker": _cut(source.speaker, 100), **day, "text": _cut(text)}

        sent = self._fitting(task, about, map(row, sources))
        data = {**about, "turns": sent}
        return self._endpoint.complete(_prompt(task), data, citing(shape, len(sent))), offered

    def _fitting(
        self, task: str, about: Mapping[str, str], rows: Iterable[Mapping[str, str]]
    ) -> list[dict[str, object]]:
        """The first `rows`, numbered, that the budget has room for. One is always sent."""
        room = self._room(task, about)
        sent: list[dict[str, object]] = []
        for number, row in enumerate(islice(rows, MAX_NUMBERS), 1):
            numbered = {"number": number, **row}
            room -= _size(numbered) + len(", ")
            if room < 0 and sent:
                break
            sent.append(numbered)
        return sent

    def _room(self, task: str, about: Mapping[str, str]) -> int:
        return self._settings.llm_input_tokens * _BYTES_A_TOKEN - _size([_prompt(task), about, "turns"])


@cache
def _prompt(task: str) -> str:
    folder = files("kgstore.llm") / "data"
    return "\n".join((folder / f"{name}.txt").read_text(encoding="utf-8") for name in (task, "rules"))


def _findings(statements: Iterable[Statement[int]], sent: Sequence[Source]) -> tuple[Finding, ...]:
    return tuple(
        Finding(text=each.text, sources=tuple(sent[number - 1] for number in each.cites), kind=each.kind)
        for each in statements
    )


def _cut(text: str, size: int = _LONGEST) -> str:
    return text[:size].encode(errors="replace")[:size].decode(errors="ignore")


def _size(data: object) -> int:
    return len(json.dumps(data, ensure_ascii=False).encode())
