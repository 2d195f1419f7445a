"""An OpenAI-compatible endpoint that is asked for JSON of a given shape."""

import json
from collections.abc import Mapping
from contextlib import suppress
from typing import Any, TypeVar
from urllib.parse import urlsplit
from urllib.request import getproxies

from pydantic import BaseModel, ValidationError

from kgstore.errors import InputError, ModelError, RefusalError, ReplyError, SetupError
from kgstore.loopback import is_loopback
from kgstore.settings import Settings

try:
    import httpx2
    import openai
except ImportError:
    raise SetupError(
        "KGSTORE_LLM_URL is set, but the client is not installed. In a clone: pip install '.[llm]'"
    ) from None

Reply = TypeVar("Reply", bound=BaseModel)

GIVE_UP_AFTER = 5
"""After this many failures in a row, requests fail unsent. A thousand reports must not each wait or pay."""

_FILTER_CODES = ("content_filter", "content_policy_violation")
_HEADERS = frozenset({"host", "accept", "accept-encoding", "content-type", "content-length"})


class ChatEndpoint:
    """An instance lasts for one command, and is safe to share between threads."""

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
            http_client=self._http_client(settings.llm_url or ""),
        )
        self._limit_name = "max_tokens"
        self._failures: list[str] = []

    def close(self) -> None:
        self._client.close()

    def complete(self, instructions: str, data: Mapping[str, object], shape: type[Reply]) -> Reply:
        """The model's reply. `data` goes as JSON in a message of its own, so no text can break out of it."""
        if len(failures := self._failures) >= GIVE_UP_AFTER:
            raise ModelError(failures[-1])
        try:
            reply = self._reply(instructions, json.dumps(data, ensure_ascii=False), shape)
        except RefusalError:
            raise  # A refusal is about one text. If it counted, a few would keep all other texts unsent.
        except ModelError as error:
            self._failures.append(str(error))
            raise
        self._failures = []
        return reply

    def _reply(self, instructions: str, data: str, shape: type[Reply]) -> Reply:
        """The client retries passing faults. A reply that came is never asked for again: it was billed."""
        try:
            response = self._request(instructions, data, shape)
        except openai.APIError as error:
            raise (
                self._refused() if error.code in _FILTER_CODES else ModelError(self._message_for(error))
            ) from None
        ending = None
        # The client does not check a response, so any of its parts may be missing.
        with suppress(AttributeError, LookupError, TypeError, ValidationError):
            choice = response.choices[0]
            ending = choice.finish_reason
            if ending == "content_filter" or choice.message.refusal:
                raise self._refused()
            return shape.model_validate_json(choice.message.content or "")
        cause = (
            "was cut short. Raise KGSTORE_LLM_OUTPUT_TOKENS"
            if ending == "length"
            else "is not the JSON that was asked for, or cites a turn that was not sent. Try a larger model"
        )
        raise ReplyError(f"The reply of the model at {self._host} {cause}.")

    def _request(self, instructions: str, data: str, shape: type[Reply]) -> Any:
        limit: dict[str, Any] = {self._limit_name: self._settings.llm_output_tokens}
        try:
            return self._client.chat.completions.create(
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
        except (json.JSONDecodeError, UnicodeDecodeError):
            return None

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
