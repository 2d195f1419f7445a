"""The summarizer that has the language model write a report."""

import json
from collections.abc import Iterable, Sequence
from functools import partial
from itertools import islice, tee
from typing import Annotated, Generic

from pydantic import AfterValidator

from kgstore.graph.keys import digest
from kgstore.llm.client import LanguageModel, load_prompt, truncated
from kgstore.llm.replies import CitedStatement, Number, StrictReply, max_length, max_statements
from kgstore.model import Source
from kgstore.reports.briefs.extractive import turns_by_importance
from kgstore.reports.model import Finding, Material, Summarizer, Summary

_PROMPT = load_prompt("reports/briefs/report")
_SENT_MEMBERS = 12


def _not_empty(value: object) -> object:
    if not value:
        raise ValueError("it is empty")
    return value


class ReportReply(StrictReply, Generic[Number]):
    title: Annotated[str, max_length(100), AfterValidator(_not_empty)]
    lead: Annotated[str, max_length(400)]
    statements: Annotated[list[CitedStatement[Number]], max_statements(10), AfterValidator(_not_empty)]


def model_summarizer(model: LanguageModel) -> Summarizer:
    """Reports' keys hash the version and the configuration, so a change to the prompt rebuilds them all."""
    settings = model.settings
    configuration = {
        "model": settings.llm_model,
        "prompt": digest(_PROMPT),
        "input_tokens": model.report_budget.input,
        "output_tokens": model.report_budget.output,
    }
    return Summarizer(
        partial(_summarize, model), "llm-3", json.dumps(configuration), settings.llm_concurrency
    )


def findings_from(statements: Iterable[CitedStatement[int]], sent: Sequence[Source]) -> tuple[Finding, ...]:
    return tuple(
        Finding(text=statement.text, sources=statement.cited(sent), kind=statement.kind)
        for statement in statements
    )


def _summarize(model: LanguageModel, material: Material) -> Summary:
    fields = {"things": truncated(", ".join(material.members[:_SENT_MEMBERS]))}
    # An enriched turn is sent as its statements, which are shorter and name what the turn only implies.
    stated = {
        passage.source: " ".join(assertion.statement for assertion in passage.statements)
        for passage in material.passages
        if passage.statements
    }
    turns, to_send = tee(turns_by_importance(material))
    shown = (turn.model_copy(update={"text": stated.get(turn, turn.text)}) for turn in to_send)
    reply, offered = model.complete_with_turns(_PROMPT, fields, shown, ReportReply)
    sent = list(islice(turns, len(offered)))
    return Summary(title=reply.title, lead=reply.lead, findings=findings_from(reply.statements, sent))
