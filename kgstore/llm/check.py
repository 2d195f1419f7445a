"""Tries the endpoint with made-up text, to find what would go wrong in use."""

import secrets
from contextlib import suppress

from kgstore.errors import ContextError, InputError, ModelError, RefusalError, ReplyError
from kgstore.llm.budget import BYTES_PER_TOKEN
from kgstore.llm.client import LanguageModel, open_model, read_prompt
from kgstore.llm.quotations import find_quotation
from kgstore.llm.replies import StrictReply
from kgstore.model import Model
from kgstore.progress import Progress, silent
from kgstore.settings import Settings

_PROMPT = read_prompt("llm/check")
_SENTENCE = "Priya moved the launch to Friday"
_FILLER = " of"
"""One token for every tokenizer, and as many bytes as we estimate a token at."""


class Check(Model):
    name: str
    ok: bool
    message: str


class _Copy(StrictReply):
    # The prompt does not name this field, so only an endpoint that applies the schema can send it.
    copied_words: str


def check_model(settings: Settings, progress: Progress = silent) -> list[Check]:
    """Sends one short request and, if that works, one that fills the budget."""
    with open_model(settings) as model:
        if model is None:
            raise InputError(
                "KGSTORE_LLM_URL is not set. Set it to an endpoint, such as http://localhost:11434/v1."
            )
        try:
            with progress("Waiting for a short reply", None):
                copied = _copy(model, {})
        except ReplyError as error:
            return [_reached(settings), _unusable(error)]
        except ModelError as error:
            return [Check(name="endpoint", ok=False, message=f"{error}{_hint(model)}")]
        schema = Check(name="schema", ok=True, message="The reply follows the JSON schema.")
        with progress("Waiting for a long request", None):
            return [_reached(settings), schema, _quoting(copied), _context(model)]


def _copy(model: LanguageModel, more: dict[str, str]) -> str:
    while True:
        with suppress(ContextError):
            return model.request(_PROMPT, more | {"sentence": _SENTENCE}, _Copy).copied_words


def _reached(settings: Settings) -> Check:
    return Check(name="endpoint", ok=True, message=f'The model "{settings.llm_model}" replies.')


def _hint(model: LanguageModel) -> str:
    if not (model.settings.llm_url or "").rstrip("/").endswith("/v1"):
        return " Most addresses end in /v1."
    names = model.served_models()
    if names and model.settings.llm_model not in names:
        return f" The endpoint's models are {', '.join(names[:10])}{', …' * (len(names) > 10)}."
    return ""


def _unusable(error: ReplyError) -> Check:
    is_ignored = not isinstance(error, RefusalError) and "KGSTORE_" not in str(error)
    message = "The reply ignores the JSON schema. Use a server and a model that support `json_schema`."
    return Check(name="schema", ok=False, message=message if is_ignored else str(error))


def _quoting(copied: str) -> Check:
    if find_quotation(_SENTENCE, copied):
        return Check(name="quoting", ok=True, message="The model copies a sentence exactly.")
    message = "The model cannot copy a sentence, so its answers would be declined. Choose a larger one."
    return Check(name="quoting", ok=False, message=message)


def _context(model: LanguageModel) -> Check:
    """A server that silently cuts a request, as Ollama does, gives itself away by its count of tokens."""
    while True:
        words, before = model.budget.room(_PROMPT) * 9 // 10 // BYTES_PER_TOKEN, model.usage
        # The random start keeps a cache from lowering the count.
        data = {"rest": secrets.token_hex(4) + _FILLER * words, "sentence": _SENTENCE}
        try:
            model.request(_PROMPT, data, _Copy)
        except ContextError:
            continue
        except ReplyError:
            pass  # Only the count matters here.
        except ModelError as error:
            return Check(name="context", ok=False, message=str(error))
        if (read := model.usage.input - before.input) < words:
            message = (
                f"The endpoint read only {read:,} of {words:,} tokens, and dropped the rest. For Ollama, set "
                "OLLAMA_CONTEXT_LENGTH=16384 and restart it. Otherwise lower KGSTORE_LLM_INPUT_TOKENS."
            )
            return Check(name="context", ok=False, message=message)
        sent, written = model.budget
        return Check(
            name="context", ok=True, message=f"A request may have {sent:,} tokens, and a reply {written:,}."
        )
