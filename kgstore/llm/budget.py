"""How many tokens a request and its reply may have, and how many have been used."""

import json
from typing import NamedTuple

from kgstore.settings import Settings

BYTES_PER_TOKEN = 3
"""Fewer than most tokenizers manage, since we do not have the model's own."""
MIN_CONTEXT = 2_000


class Budget(NamedTuple):
    """The most tokens in a request, and in its reply."""

    input: int
    output: int

    def unless_set(self, settings: Settings) -> "Budget":
        return Budget(settings.llm_input_tokens or self.input, settings.llm_output_tokens or self.output)

    def room(self, *sent: object) -> int:
        """How many bytes of the request are left beside the things `sent`, by `json_bytes`."""
        return self.input * BYTES_PER_TOKEN - json_bytes(sent)


DEFAULT_BUDGET = Budget(8_000, 8_000)
"""Fills a context of 16,384. The reply's half leaves a reasoning model room to think."""
REPORT_BUDGET = Budget(3_000, 1_000)
"""Fills a context of 4,096. It is a part of every stored report's key, so it never adapts."""


def budget_within(context: int, settings: Settings) -> Budget:
    """The default budget, shrunk to fit a context of that many tokens. What the user has set stays."""
    output = settings.llm_output_tokens or min(DEFAULT_BUDGET.output, context // 4)
    return Budget(min(DEFAULT_BUDGET.input, context - output), output).unless_set(settings)


class Usage(NamedTuple):
    """The requests that got a reply, usable or not, and their tokens."""

    requests: int = 0
    input: int = 0
    output: int = 0

    @property
    def tokens(self) -> int:
        return self.input + self.output


def estimated_tokens(*sent: object) -> int:
    return -(-json_bytes(sent) // BYTES_PER_TOKEN)


def json_bytes(data: object) -> int:
    return len(json.dumps(data, ensure_ascii=False).encode(errors="replace"))
