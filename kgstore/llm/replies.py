"""The shapes of the model's replies. `Number` is the turns that were sent, so no other can be cited."""

import re
from typing import Annotated, Any, Generic, Literal, TypeVar

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

Number = TypeVar("Number", bound=int)


def uncited(text: str) -> str:
    """`text` without bullets and brackets. Models copy or invent citations there, where none is checked."""
    return " ".join(re.sub(r"(?m)^- |\[[^\[\]]*\]", " ", text).split())


class _Strict(BaseModel):
    model_config = ConfigDict(extra="forbid")


class Statement(_Strict, Generic[Number]):
    cites: Annotated[list[Number], Field(min_length=1, max_length=6)]
    text: Annotated[str, Field(min_length=1, max_length=400), AfterValidator(uncited)]


class Statements(_Strict, Generic[Number]):
    statements: Annotated[list[Statement[Number]], Field(max_length=3)]


class Conclusions(_Strict, Generic[Number]):
    statements: Annotated[list[Statement[Number]], Field(max_length=8)]


class Written(_Strict, Generic[Number]):
    title: Annotated[str, Field(min_length=1, max_length=100)]
    lead: Annotated[str, Field(max_length=400), AfterValidator(uncited)]
    statements: Annotated[list[Statement[Number]], Field(min_length=1, max_length=6)]


def citing(shape: Any, turns: int) -> Any:
    """`shape`, for a request whose turns are numbered from 1 to `turns`."""
    return shape[Literal[tuple(range(1, turns + 1))]]
