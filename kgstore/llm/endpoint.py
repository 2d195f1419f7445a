"""An OpenAI-compatible endpoint that is asked for JSON of a given shape."""

import json
import re
import threading
from collections.abc import Mapping
from contextlib import suppress
from typing import Any
from urllib.parse import urlsplit
from urllib.request import getproxies

from pydantic import ValidationError

from kgstore.errors import ContextError, InputError, ModelError, RefusalError, ReplyError, SetupError
from kgstore.llm.allowance import current_allowance
from kgstore.llm.budget import Usage, estimated_tokens
from kgstore.llm.replies import Reply
from kgstore.loopback import is_loopback
from kgstore.settings import Settings

try:
    import httpx2
    import openai
except ImportError:
    raise SetupError(
        "KGSTORE_LLM_URL is set, but the client is not installed. In a clone: pip install '.[llm]'"
    ) from None

GIVE_UP_AFTER = 5
"""After this many failures in a row, requests fail unsent. A thousand reports must not each wait or pay."""

_FILTER_CODES = ("content_filter", "content_policy_violation")
_TOO_LONG = re.compile(r"context[ _](?:length|size|window)|prompt is too long|tokens'? is too large", re.I)
"""How llama.cpp, vLLM, OpenAI and others say that a request, or the limit on its reply, is too large."""
_CONTEXT_SIZE = re.compile(r"(?:n_ctx': |context length is (?:only )?|configured limit of )(\d{3,9})\b")
_HEADERS = frozenset({"host", "accept", "accept-encoding", "content-type", "content-length"})


class ChatEndpoint:
    """An instance lasts for one command, and is safe to share between threads."""

    def __init__(self, settings: Settings) -> None:
        self._settings, self._allowance = settings, current_allowance.get()
        if self._allowance:
            self._allowance.check()
        self._host = _host(settings.llm_url or "")
        self._key = settings.llm_key.get_secret_value().strip() if settings.llm_key else ""
        if not (self._key.isascii() and self._key.isprintable()):
            raise InputError("KGSTORE_LLM_KEY has a character that no key has. Copy it again.")
        self._client = openai.OpenAI(
            base_url=settings.llm_url,
            api_key="set by _only_our_headers",
            timeout=settings.llm_timeout,
            http_client=self._http_client(settings.llm_url or ""),
        )
        self._limit_name = "max_tokens"
        self._failures: list[str] = []
        self._counting = threading.Lock()
        self.usage = Usage()

    def close(self) -> None:
        self._client.close()

    def served_models(self) -> list[str]:
        """The names of the endpoint's models, if it tells them."""
        with suppress(openai.APIError, AttributeError, TypeError, ValueError):
            return [str(model.id) for model in self._client.with_options(max_retries=0).models.list().data]
        return []

    def complete(
        self, instructions: str, data: Mapping[str, object], shape: type[Reply], output_tokens: int
    ) -> Reply:
        """The model's reply. `data` goes as JSON in a message of its own, so no text can break out of it."""
        if len(failures := self._failures) >= GIVE_UP_AFTER:
            raise ModelError(failures[-1])
        if self._allowance:
            self._allowance.check()
        try:
            reply = self._reply(instructions, data, shape, output_tokens)
        except (ContextError, RefusalError):
            raise  # These are about one text. If they counted, a few would keep all other texts unsent.
        except ModelError as error:
            self._failures.append(str(error))
            raise
        self._failures = []
        return reply

    def _reply(self, instructions: str, data: Mapping[str, object], shape: type[Reply], limit: int) -> Reply:
        """The client retries passing faults. A reply that came is never asked for again: it was billed."""
        schema = shape.model_json_schema()
        try:
            response = self._request(instructions, json.dumps(data, ensure_ascii=False), schema, limit)
        except openai.APIError as error:
            raise self._error_for(error) from None
        ending, content, refusal = None, "", None
        # The client does not check a response, so any of its parts may be missing.
        with suppress(AttributeError, LookupError, TypeError):
            choice = response.choices[0]
            ending = choice.finish_reason
            content, refusal = str(choice.message.content or ""), choice.message.refusal
        sent, written = _counted(response, "prompt_tokens"), _counted(response, "completion_tokens")
        self._count(
            sent or estimated_tokens(instructions, data, schema), written or estimated_tokens(content)
        )
        if ending == "content_filter" or refusal:
            raise self._refused()
        with suppress(ValidationError):
            return shape.model_validate_json(content)
        if ending == "length" and sent and written and written < limit:
            raise self._too_long(sent + written)  # The context ended the reply, and not our limit.
        cause = (
            "was cut short. Raise KGSTORE_LLM_OUTPUT_TOKENS"
            if ending == "length"
            else "is not the JSON that was asked for, or cites a turn that was not sent. Try a larger model"
        )
        raise ReplyError(f"The reply of the model at {self._host} {cause}.")

    def _request(self, instructions: str, data: str, schema: dict[str, Any], output_tokens: int) -> Any:
        limit: dict[str, Any] = {self._limit_name: output_tokens}
        try:
            return self._client.chat.completions.create(
                model=self._settings.llm_model,
                messages=[{"role": "system", "content": instructions}, {"role": "user", "content": data}],
                response_format={
                    "type": "json_schema",
                    "json_schema": {"name": "reply", "strict": True, "schema": schema},
                },
                **limit,
            )
        except openai.BadRequestError as error:
            # Some servers know only the old name of the limit, and some models only the new.
            if error.param != "max_tokens" or "max_tokens" not in limit or _TOO_LONG.search(str(error.body)):
                raise
            self._limit_name = "max_completion_tokens"
            return self._request(instructions, data, schema, output_tokens)
        except (json.JSONDecodeError, UnicodeDecodeError):
            return None

    def _count(self, sent: int, written: int) -> None:
        with self._counting:
            used = self.usage
            self.usage = Usage(used.requests + 1, used.input + sent, used.output + written)
        if self._allowance:
            self._allowance.charge(sent + written)

    def _error_for(self, error: openai.APIError) -> ModelError:
        if error.code in _FILTER_CODES:
            return self._refused()
        if _TOO_LONG.search(body := str(error.body)):
            size = _CONTEXT_SIZE.search(body)
            return self._too_long(int(size[1]) if size else None)
        return ModelError(self._message_for(error))

    def _too_long(self, context: int | None) -> ContextError:
        size = f" of {context:,} tokens" if context else ""
        return ContextError(
            f"A request and its reply do not fit the context{size} of the model at {self._host}. "
            "Give it a larger one, or lower KGSTORE_LLM_INPUT_TOKENS or KGSTORE_LLM_OUTPUT_TOKENS.",
            context,
        )

    def _refused(self) -> RefusalError:
        return RefusalError(
            f"The model at {self._host}, or its content filter, refused the text. "
            "Relax the filter, choose another KGSTORE_LLM_MODEL, or unset KGSTORE_LLM_URL."
        )

    def _http_client(self, url: str) -> httpx2.Client:
        direct = bool(getproxies()) and is_loopback(urlsplit(url).hostname or "")
        try:
            return openai.DefaultHttpxClient(
                # A given transport is never proxied. `trust_env=False` would ignore SSL_CERT_FILE too.
                transport=httpx2.HTTPTransport() if direct else None,
                follow_redirects=False,
                event_hooks={"request": [self._only_our_headers]},
            )
        except (ImportError, OSError, ValueError, httpx2.InvalidURL) as error:
            raise InputError(
                f"The proxy or the certificates for the model at {self._host} are not usable "
                f"({type(error).__name__}). Check HTTPS_PROXY, HTTP_PROXY, ALL_PROXY and SSL_CERT_FILE."
            ) from error

    def _only_our_headers(self, request: httpx2.Request) -> None:
        # The client fills headers from OPENAI_* variables, which were set for some other endpoint.
        for name in request.headers.keys() - _HEADERS:
            del request.headers[name]
        request.headers["User-Agent"] = "kgstore"
        if self._key:
            request.headers["Authorization"] = f"Bearer {self._key}"

    def _message_for(self, error: openai.APIError) -> str:
        if isinstance(error, openai.APITimeoutError):
            return (
                f"The model at {self._host} did not reply within {self._settings.llm_timeout:g} seconds. "
                "Raise KGSTORE_LLM_TIMEOUT, or lower KGSTORE_LLM_CONCURRENCY."
            )
        if not isinstance(error, openai.APIStatusError):
            return f"Cannot reach the model at {self._host}. Check KGSTORE_LLM_URL, or unset it."
        if error.status_code in (401, 403):
            # Such a reply often repeats a part of the key.
            return f"The model at {self._host} refused the key. Check KGSTORE_LLM_KEY."
        detail = str(error.body.get("message", "") if isinstance(error.body, dict) else error.body or "")
        detail = " ".join((detail.replace(self._key, "…") if self._key else detail).split())[:200].rstrip(".")
        busy = error.status_code in (408, 409, 429) or error.status_code >= 500
        way_out = "Try again later" if busy else "Check KGSTORE_LLM_URL and KGSTORE_LLM_MODEL"
        return f"The model at {self._host} answered {error.status_code}{detail and ': '}{detail}. {way_out}."


def _counted(response: object, name: str) -> int | None:
    count = getattr(getattr(response, "usage", None), name, None)
    return count if isinstance(count, int) and count > 0 else None


def _host(url: str) -> str:
    with suppress(ValueError, httpx2.InvalidURL):
        parts = urlsplit(url)
        plain = url.isprintable() and parts.username is None and parts.port != 0
        if plain and parts.scheme in ("http", "https") and httpx2.URL(url).host:
            return parts.netloc
    raise InputError(
        "KGSTORE_LLM_URL is not usable. It should look like http://localhost:8080/v1, "
        "with any key in KGSTORE_LLM_KEY."
    )
