"""The arguments that several tools share, and the model that checks a tool's arguments."""

import inspect
from collections.abc import Callable
from typing import Annotated, Any

from pydantic import AfterValidator, AliasChoices, BaseModel, ConfigDict, Field, create_model, model_validator

# An agent often sends "" or [] for an argument that it has no use for.
_EmptyAsNone = AfterValidator(lambda value: value or None)
_Names = Annotated[Annotated[list[str], Field(max_length=100)] | str | None, _EmptyAsNone]
Text = Annotated[str, Field(coerce_numbers_to_str=True)]
_Day = Annotated[Text | None, _EmptyAsNone]

After = Annotated[Text | None, _EmptyAsNone, Field(description="To go on: the `after` of the last reply.")]
At = Annotated[_Day, Field(description="Use only what had been said by this day.")]
K = Annotated[int, Field(ge=1, le=100, description="How many turns to give at most.")]
TurnId = Annotated[Text, Field(description="The `id` of a cited turn.")]

# The aliases are there because agents often write the first two filters in the singular.
_FILTERS = {
    "conversations": Annotated[
        _Names,
        Field(
            description="Use only these conversations, by id or title.",
            validation_alias=AliasChoices("conversations", "conversation"),
        ),
    ],
    "speakers": Annotated[
        _Names,
        Field(
            description="Use only what these people said.",
            validation_alias=AliasChoices("speakers", "speaker"),
        ),
    ],
    "since": Annotated[
        _Day, Field(description="The first day to use: 2024-03-01, 2024-03 or 2024. No time of day.")
    ],
    "until": Annotated[_Day, Field(description="The last day, month or year to use.")],
}


class Arguments(BaseModel):
    """The base of every tool's argument model. An unknown argument is an error, and null is the default."""

    model_config = ConfigDict(extra="forbid")

    @model_validator(mode="before")
    @classmethod
    def _drop_nulls(cls, arguments: object) -> object:
        if isinstance(arguments, dict):
            return {name: value for name, value in arguments.items() if value is not None}
        return arguments


def argument_model(function: Callable[..., object]) -> type[Arguments]:
    """A model with a field for each parameter after the first. `**filters` stands for all the filters."""
    fields: dict[str, Any] = {}
    _, *parameters = inspect.signature(function).parameters.values()
    for parameter in parameters:
        if parameter.kind is parameter.VAR_KEYWORD:
            fields |= {name: (annotation, None) for name, annotation in _FILTERS.items()}
        else:
            default = ... if parameter.default is parameter.empty else parameter.default
            fields[parameter.name] = (parameter.annotation, default)
    return create_model(f"{function.__name__.title()}Request", __base__=Arguments, **fields)
