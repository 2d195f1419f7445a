"""The parts that the model's replies are made of.

`Number` stands for the numbers of the items that were sent, so that no other item can be cited. Lengths and
counts are kept by validators and not by the schema, where Azure refuses them. A reply that runs over has been
paid for, so it is trimmed.
"""

import re
from collections.abc import Sequence
from typing import Annotated, Any, Generic, Literal, TypeVar

from pydantic import AfterValidator, BaseModel, ConfigDict

Number = TypeVar("Number", bound=int)
Item = TypeVar("Item")
Reply = TypeVar("Reply", bound=BaseModel)

MAX_NUMBERS = 500
"""The most values that hosted endpoints allow in a schema's enums."""


def without_citations(text: str) -> str:
    """Removes bullets and brackets. Models copy or invent citations there, where none is checked."""
    return " ".join(re.sub(r"(?m)^- |\[[^\[\]]*\]", " ", text).split())


def max_length(length: int, *, keep_brackets: bool = False) -> AfterValidator:
    def trim(text: str) -> str:
        text = " ".join(text.split()) if keep_brackets else without_citations(text)
        return text if len(text) <= length else f"{text[: length - 1].rsplit(' ', 1)[0]}…"

    return AfterValidator(trim)


def max_statements(count: int) -> AfterValidator:
    def trim(statements: "list[CitedStatement[int]]") -> "list[CitedStatement[int]]":
        kept = [statement for statement in statements if statement.cites and statement.text]
        # An empty list would say that the turns have nothing on the question.
        if statements and not kept:
            raise ValueError("no statement cites a turn")
        return kept[:count]

    return AfterValidator(trim)


def _require_all(schema: dict[str, Any]) -> None:
    """A strict schema may have no defaults. Our models have them for a server that does not enforce it."""
    schema["required"] = list(schema["properties"])
    for field in schema["properties"].values():
        field.pop("default", None)
        field.pop("title", None)  # It only repeats the name, in every request.


class StrictReply(BaseModel):
    model_config = ConfigDict(extra="forbid", json_schema_extra=_require_all)


# A docstring on a reply's class would be sent to the model, as a part of the schema.
class CitedStatement(StrictReply, Generic[Number]):
    cites: Annotated[list[Number], AfterValidator(lambda cites: list(dict.fromkeys(cites))[:6])]
    text: Annotated[str, max_length(400)]
    kind: Literal["point", "decision", "promise", "open"] = "point"

    def cited(self, sent: Sequence[Item]) -> tuple[Item, ...]:
        return tuple(sent[number - 1] for number in self.cites)


class StatementsReply(StrictReply, Generic[Number]):
    statements: Annotated[list[CitedStatement[Number]], max_statements(3)]


def citing(shape: Any, count: int) -> Any:
    """The generic class `shape`, for a request whose items are numbered from 1 to `count`."""
    return shape[Literal[tuple(range(1, count + 1))]]
