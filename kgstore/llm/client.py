"""Requests to the language model that fit its input budget, and whose items are numbered for citing."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from importlib.resources import files
from itertools import islice
from typing import TYPE_CHECKING, Any

from kgstore.errors import ContextError, ModelError
from kgstore.language.passages import Quotable
from kgstore.llm.budget import (
    DEFAULT_BUDGET,
    MIN_CONTEXT,
    REPORT_BUDGET,
    Usage,
    budget_within,
    estimated_tokens,
    json_bytes,
)
from kgstore.llm.replies import MAX_NUMBERS, Reply, citing
from kgstore.model import Source
from kgstore.settings import Settings

if TYPE_CHECKING:
    from kgstore.llm.endpoint import ChatEndpoint

_MAX_TEXT_BYTES = 650
"""The limit on one turn, question or note, so that a long one leaves room for the rest. A passage fits."""


class LanguageModel:
    """In each request, `prompt` is the instructions, and `fields` is the data beside the numbered items.

    `request` works within `budget`, which adapts to the endpoint. The other methods serve reports, and work
    within `report_budget`. An instance lasts for one command, and is safe to share between threads.
    """

    def __init__(self, settings: Settings, endpoint: "ChatEndpoint") -> None:
        self.settings, self._endpoint, self.served_models = settings, endpoint, endpoint.served_models
        self.budget = DEFAULT_BUDGET.unless_set(settings)
        self.report_budget = REPORT_BUDGET.unless_set(settings)

    @property
    def usage(self) -> Usage:
        """What has been used so far, as the endpoint counts it or else by estimate."""
        return self._endpoint.usage

    def request(self, prompt: str, data: Mapping[str, object], shape: type[Reply]) -> Reply:
        """The reply to `data`, which the caller has fitted into `budget`.

        After a `ContextError`, fit the data again and repeat the request: `budget` has shrunk, unless the
        data was far over it. When it can shrink no further, the error is a plain `ModelError`.
        """
        tried = self.budget
        try:
            return self._endpoint.complete(prompt, data, shape, tried.output)
        except ContextError as error:
            context = error.tokens
            if context is None or context >= sum(tried):
                # The endpoint names no size, or its tokenizer needs more tokens than we estimate.
                context = (estimated_tokens(prompt, data) + tried.output) * 3 // 4
            smaller = budget_within(context, self.settings)
            if smaller == tried or min(context, 2 * smaller.input) < MIN_CONTEXT:
                raise ModelError(str(error)) from None
            self.budget = min(self.budget, smaller, key=sum)
            raise

    def complete(self, prompt: str, data: Mapping[str, object], shape: type[Reply]) -> Reply:
        return self._endpoint.complete(prompt, data, shape, self.report_budget.output)

    def complete_with_turns(
        self, prompt: str, fields: Mapping[str, str], turns: Iterable[Source], shape: Any
    ) -> tuple[Any, list[Source]]:
        """Sends as many `turns` as fit. Returns the reply, and the turns that its numbers stand for."""
        offered: list[Source] = []
        subject = " ".join(fields.values())

        def row(turn: Source) -> dict[str, str]:
            offered.append(turn)
            day = {"date": str(turn.at.date())} if turn.at else {}
            text = Quotable(turn).about(subject).text
            return {"speaker": truncated(turn.speaker, 100), **day, "text": truncated(text)}

        sent = self.numbered(prompt, fields, map(row, turns))
        return self.complete(prompt, {**fields, "turns": sent}, citing(shape, len(sent))), offered

    def numbered(
        self, prompt: str, fields: Mapping[str, str], rows: Iterable[Mapping[str, str]]
    ) -> list[dict[str, object]]:
        """Numbers as many of the first `rows` as the budget has room for, and always at least one."""
        room = self.room(prompt, fields)
        sent: list[dict[str, object]] = []
        for number, row in enumerate(islice(rows, MAX_NUMBERS), 1):
            item = {"number": number, **row}
            room -= json_bytes(item) + len(", ")
            if room < 0 and sent:
                break
            sent.append(item)
        return sent

    def room(self, prompt: str, fields: Mapping[str, str]) -> int:
        """How many bytes of the input budget are left for the items."""
        return self.report_budget.room(prompt, fields, "turns")


@contextmanager
def open_model(settings: Settings) -> Iterator[LanguageModel | None]:
    """The language model, or None if the settings name none."""
    if not settings.llm_url:
        yield None
        return
    from kgstore.llm.endpoint import ChatEndpoint  # Its libraries are an extra.

    with closing(ChatEndpoint(settings)) as endpoint:
        yield LanguageModel(settings, endpoint)


def read_prompt(name: str) -> str:
    """`a/b` is the file `kgstore/a/data/b.txt`."""
    package, _, stem = name.rpartition("/")
    return (files("kgstore") / f"{package}/data/{stem}.txt").read_text(encoding="utf-8")


def load_prompt(name: str) -> str:
    """A prompt for reports, followed by the rules that all of those share."""
    return f"{read_prompt(name)}\n{read_prompt('llm/rules')}"


def truncated(text: str, max_bytes: int = _MAX_TEXT_BYTES) -> str:
    return text[:max_bytes].encode(errors="replace")[:max_bytes].decode(errors="ignore")
