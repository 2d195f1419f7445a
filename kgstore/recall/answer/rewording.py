"""Has the language model put an answer into its own words."""

import logging

from kgstore.errors import ModelError
from kgstore.llm.client import load_prompt, open_model, truncated
from kgstore.llm.replies import StatementsReply
from kgstore.model import Answer, as_source, citation
from kgstore.settings import Settings

_PROMPT = load_prompt("recall/answer/rewording")

_log = logging.getLogger(__name__)


def reworded(question: str, answer: Answer, settings: Settings) -> Answer:
    """The evidence stays as it is, and so does our own wording if the model fails or has nothing to say."""
    behind = [
        source for relation in answer.relations for value in relation.values for source in value.sources
    ]
    turns = {citation(source): source for source in (*answer.sources, *behind, *answer.evidence)}
    fields = {"question": truncated(question), "draft": truncated(answer.answer or "")}
    with open_model(settings) as model:
        if not (model and answer.answered and turns):
            return answer
        try:
            reply, sent = model.complete_with_turns(_PROMPT, fields, turns.values(), StatementsReply)
        except ModelError as error:
            _log.warning("%s", error)  # The error names the endpoint, which is not for every reader to know.
            return _with_note(answer, "The language model failed. This answer was made without it.")
    if not reply.statements:
        return answer
    cited = {
        citation(turn): as_source(turn) for statement in reply.statements for turn in statement.cited(sent)
    }
    text = " ".join(statement.text for statement in reply.statements)
    answer = answer.model_copy(update={"answer": text, "sources": tuple(cited.values())})
    return _with_note(answer, f"Worded by the language model from {' '.join(cited)}.")


def _with_note(answer: Answer, note: str) -> Answer:
    return answer.model_copy(update={"note": " ".join(filter(None, [answer.note, note]))})
