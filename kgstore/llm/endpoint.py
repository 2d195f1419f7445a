"""An OpenAI-compatible endpoint that is asked for JSON of a given shape."""

import json
from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import TYPE_CHECKING, Any, TypeVar
from urllib.parse import urlsplit

from pydantic import BaseModel, ValidationError
from tenacity import RetryCallState, Retrying, retry_if_exception, stop_after_attempt, wait_random_exponential

from kgstore.errors import InputError, KgstoreError, SetupError
from kgstore.settings import Settings

try:
    import openai
except ImportError:
    raise SetupError(
        "KGSTORE_LLM_URL is set, but the client is not installed. In a clone: pip install '.[llm]'"
    ) from None

if TYPE_CHECKING:
    from httpx2 import Request

Reply = TypeVar("Reply", bound=BaseModel)

ATTEMPTS = 3
MAX_WAIT = 60
"""Seconds. A request that is told to wait longer fails at once."""
GIVE_UP_AFTER = 5
"""Requests in a row that the endpoint has failed. A thousand reports must not each wait for a dead one."""

_BACKOFF = wait_random_exponential(multiplier=0.5, max=8)
_HEADERS = frozenset({"host", "accept", "accept-encoding", "content-type", "content-length"})


class ModelError(KgstoreError):
    """The language model cannot be reached, or its reply cannot be used."""


class Endpoint:
    """For the length of one command. Safe to share between threads."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._host = _host(settings.llm_url or "")
        self._key = settings.llm_key.get_secret_value().strip() if settings.llm_key else ""
        if not (self._key.isascii() and self._key.isprintable()):
            raise InputError("KGSTORE_LLM_KEY has a character that no key has. Copy it again.")
        self._client = openai.OpenAI(
            base_url=settings.llm_url,
            api_key="set by _only_our_headers",
            timeout=settings.llm_timeout,
            max_retries=0,
            http_client=openai.DefaultHttpxClient(
                follow_redirects=False, event_hooks={"request": [self._only_our_headers]}
            ),
        )
        self._limit_name = "max_tokens"
        self._failures: list[str] = []

    def close(self) -> None:
        self._client.close()

    def complete(self, instructions: str, data: Mapping[str, object], shape: type[Reply]) -> Reply:
        """The model's reply. `data` goes as JSON in a message of its own, so no text can break out of it."""
        if len(failures := self._failures) >= GIVE_UP_AFTER:
            raise ModelError(failures[-1])
        retrying = Retrying(
            retry=retry_if_exception(_may_pass), wait=_wait, stop=stop_after_attempt(ATTEMPTS), reraise=True
        )
        try:
            reply: Reply = retrying(self._request, instructions, json.dumps(data, ensure_ascii=False), shape)
        except openai.APIError as error:
            self._failures.append(message := self._worded(error))
            raise ModelError(message) from None
        self._failures = []
        return reply

    def _request(self, instructions: str, data: str, shape: type[Reply]) -> Reply:
        limit: dict[str, Any] = {self._limit_name: self._settings.llm_output_tokens}
        try:
            response = self._client.chat.completions.create(
                model=self._settings.llm_model,
                messages=[{"role": "system", "content": instructions}, {"role": "user", "content": data}],
                response_format={
                    "type": "json_schema",
                    "json_schema": {"name": "reply", "strict": True, "schema": shape.model_json_schema()},
                },
                **limit,
            )
        except openai.BadRequestError as error:
            # Some servers know only the old name of the limit, and some models only the new.
            if error.param != "max_tokens" or "max_tokens" not in limit:
                raise
            self._limit_name = "max_completion_tokens"
            return self._request(instructions, data, shape)
        except json.JSONDecodeError:
            raise self._unusable(cut_short=False) from None
        cut_short = False
        # The client does not check a response, so any of its parts may be missing.
        with suppress(AttributeError, LookupError, TypeError, ValidationError):
            cut_short = response.choices[0].finish_reason == "length"
            return shape.model_validate_json(response.choices[0].message.content or "")
        raise self._unusable(cut_short=cut_short)

    def _unusable(self, *, cut_short: bool) -> ModelError:
        cause = (
            "was cut short. Raise KGSTORE_LLM_OUTPUT_TOKENS"
            if cut_short
            else "is not the JSON that was asked for, or cites a turn that was not sent. Try a larger model"
        )
        return ModelError(f"The reply of the model at {self._host} {cause}.")

    def _only_our_headers(self, request: "Request") -> None:
        # The client fills headers from OPENAI_* variables, which were set for some other endpoint.
        for name in request.headers.keys() - _HEADERS:
            del request.headers[name]
        request.headers["User-Agent"] = "kgstore"
        if self._key:
            request.headers["Authorization"] = f"Bearer {self._key}"

    def _worded(self, error: openai.APIError) -> str:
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
        said = str(error.body.get("message", "") if isinstance(error.body, dict) else error.body or "")
        said = " ".join((said.replace(self._key, "…") if self._key else said).split())[:200].rstrip(".")
        way_out = "Try again later" if _is_busy(error) else "Check KGSTORE_LLM_URL and KGSTORE_LLM_MODEL"
        return f"The model at {self._host} answered {error.status_code}{said and ': '}{said}. {way_out}."


def _host(url: str) -> str:
    with suppress(ValueError):
        parts = urlsplit(url)
        plain = url.isprintable() and parts.username is None and parts.port != 0
        if plain and parts.scheme in ("http", "https") and parts.hostname:
            return parts.netloc
    raise InputError(
        "KGSTORE_LLM_URL is not usable. It should look like http://localhost:8080/v1, "
        "with any key in KGSTORE_LLM_KEY."
    )


def _is_busy(error: openai.APIStatusError) -> bool:
    return error.status_code in (408, 409, 429) or error.status_code >= 500


def _may_pass(error: BaseException) -> bool:
    if isinstance(error, openai.APIStatusError):
        return _is_busy(error) and _retry_after(error) <= MAX_WAIT
    return isinstance(error, openai.APIConnectionError | ModelError)


def _wait(state: RetryCallState) -> float:
    error = state.outcome and state.outcome.exception()
    if isinstance(error, ModelError):
        return 0
    return (isinstance(error, openai.APIStatusError) and _retry_after(error)) or _BACKOFF(state)


def _retry_after(error: openai.APIStatusError) -> float:
    """The seconds that the server asks for, as a number or as a date. Zero if it does not say."""
    value = error.response.headers.get("retry-after", "")
    with suppress(ValueError):
        return max(0.0, float(value))
    with suppress(ValueError, TypeError):
        return max(0.0, (parsedate_to_datetime(value) - datetime.now(UTC)).total_seconds())
    return 0.0
