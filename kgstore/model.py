"""The data that goes into a store and comes out of it."""

from datetime import UTC, date, datetime
from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, StringConstraints

MAX_TEXT = 10_000_000
"""Characters in a turn."""
MAX_NAME = 1_000
"""Characters in a name, an id or a title."""


def well_formed(text: str) -> str:
    """`text` with U+FFFD for each lone surrogate, which neither UTF-8 nor Bolt can carry."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _zoned(moment: datetime) -> datetime:
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


_WellFormed = BeforeValidator(lambda value: well_formed(value) if isinstance(value, str) else value)
Name = Annotated[
    str, StringConstraints(strip_whitespace=True, min_length=1, max_length=MAX_NAME), _WellFormed
]
Text = Annotated[
    str, StringConstraints(strip_whitespace=True, min_length=1, max_length=MAX_TEXT), _WellFormed
]
Moment = Annotated[datetime, AfterValidator(_zoned)]
"""A time with its offset. One given without is taken as UTC, whatever the machine's zone."""
Role = Literal["person", "assistant"]
Tense = Literal["past", "present", "future"]
Precision = Literal["day", "weekend", "week", "month", "season", "year"]


class Model(BaseModel):
    """Immutable, and serialised under the names that `--json` prints."""

    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        coerce_numbers_to_str=True,
        validate_by_name=True,
        serialize_by_alias=True,
        defer_build=True,
    )


class Turn(Model):
    """One message."""

    speaker: Name
    text: Text
    id: Name | None = None
    speaker_id: Name | None = None
    """Tells two speakers of one name apart."""
    role: Role = "person"
    at: Moment | None = None
    edited_at: Moment | None = None
    thread: Name | None = None
    """Shared by the replies of a thread. Where it is a turn's id, the first reply follows that turn."""
    assertions: tuple[tuple[Name, Name, Name], ...] | None = None
    """Subjects, relations and values that stand in for extraction."""


class Conversation(Model):
    """A chat, channel or meeting: the unit of access."""

    turns: tuple[Turn, ...]
    id: Name | None = None
    """Without one, the conversation is known by its content."""
    title: Name | None = None
    members: tuple[Name, ...] | None = None
    """The stable ids and emails of those that the export lists, if it has a list."""
    private: bool = False
    """Whether the export marks it as a private channel or a direct message."""
    account: Name | None = None
    """`service:id` of the account that an AI chat was exported from, where the export says."""


class Period(Model):
    """A range of days, both ends included."""

    start: date = Field(alias="from")
    end: date = Field(alias="to")
    precision: Precision = "day"


class Assertion(Model):
    """What one turn says of a subject, in the turn's own wording."""

    subject: str
    relation: str
    value: str
    tense: Tense = "present"
    when: Period | None = None
    """When it happened, where the turn says so and has a time to count from."""
    ended: bool = False
    """The turn says that this held once and is over: "used to", "no longer", "not any more"."""
