"""What the model replies: steps to take, or claims. A reply with neither declines."""

from typing import Annotated, Literal

from pydantic import AfterValidator, Field, FiniteFloat

from kgstore.llm.client import truncated
from kgstore.llm.replies import StrictReply
from kgstore.model import Sort


def _one_line(max_bytes: int) -> AfterValidator:
    return AfterValidator(lambda text: truncated(" ".join(text.split()), max_bytes))


# Turn numbers are plain integers. An enum would change the schema, and so defeat the endpoint's cache.
class Search(StrictReply):
    text: Annotated[str, _one_line(300)]
    sort: Sort = "relevance"
    since: Annotated[str, _one_line(40)] = ""
    until: Annotated[str, _one_line(40)] = ""
    conversation: Annotated[str, _one_line(300)] = ""


class Read(StrictReply):
    turn: int
    direction: Literal["after", "before"] = "after"


class Quote(StrictReply):
    turn: int
    words: str


class Claim(StrictReply):
    quotes: list[Quote]
    text: Annotated[str, _one_line(1_500)]
    amount: FiniteFloat | None = None


class Reply(StrictReply):
    claims: list[Claim] = Field(default_factory=list)
    unit: Annotated[str, _one_line(100)] = ""
    certain: bool = False
    searches: list[Search] = Field(default_factory=list)
    reads: list[Read] = Field(default_factory=list)
    keep: list[int] = Field(default_factory=list)
