"""Requests to the language model that fit its input budget, and whose items are numbered for citing."""

import json
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from importlib.resources import files
from itertools import islice
from typing import TYPE_CHECKING, Any

from kgstore.language.passages import Quotable
from kgstore.llm.replies import MAX_NUMBERS, citing
from kgstore.model import Source
from kgstore.settings import Settings

if TYPE_CHECKING:
    from kgstore.llm.endpoint import ChatEndpoint

_BYTES_PER_TOKEN = 3
"""Fewer than most tokenizers manage, since we do not have the model's own."""
_MAX_TEXT_BYTES = 650
"""The limit on one turn, question or note, so that a long one leaves room for the rest. A passage fits."""


class LanguageModel:
    """In each request, `prompt` is the instructions, and `fields` is the data beside the numbered items."""

    def __init__(self, settings: Settings, endpoint: "ChatEndpoint") -> None:
        self.settings, self.complete = settings, endpoint.complete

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
            room -= _json_bytes(item) + len(", ")
            if room < 0 and sent:
                break
            sent.append(item)
        return sent

    def room(self, prompt: str, fields: Mapping[str, str]) -> int:
        """How many bytes of the input budget are left for the items."""
        return self.settings.llm_input_tokens * _BYTES_PER_TOKEN - _json_bytes([prompt, fields, "turns"])


@contextmanager
def open_model(settings: Settings) -> Iterator[LanguageModel | None]:
    """The language model, or None if the settings name none."""
    if not settings.llm_url:
        yield None
        return
    from kgstore.llm.endpoint import ChatEndpoint  # Its libraries are an extra.

    with closing(ChatEndpoint(settings)) as endpoint:
        yield LanguageModel(settings, endpoint)


def load_prompt(name: str) -> str:
    """A prompt, followed by the rules that all share. `a/b` is the file `kgstore/a/data/b.txt`."""
    package, _, stem = name.rpartition("/")
    paths = f"{package}/data/{stem}.txt", "llm/data/rules.txt"
    return "\n".join((files("kgstore") / path).read_text(encoding="utf-8") for path in paths)


def truncated(text: str, max_bytes: int = _MAX_TEXT_BYTES) -> str:
    return text[:max_bytes].encode(errors="replace")[:max_bytes].decode(errors="ignore")


def _json_bytes(data: object) -> int:
    return len(json.dumps(data, ensure_ascii=False).encode())
