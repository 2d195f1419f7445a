"""Validates the JSON records of an export with pydantic models."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, model_validator

from kgstore.formats.bad_input import BadInputError, as_bad_input, attempt
from kgstore.formats.files.file import File
from kgstore.formats.files.json_records import Record, records
from kgstore.model import Conversation


class ExportModel(BaseModel):
    """The fields of an export's record that we use. Other fields are ignored, and null means missing."""

    model_config = ConfigDict(extra="ignore", coerce_numbers_to_str=True, defer_build=True)

    @classmethod
    def of(cls, record: object, file: File) -> Self:
        """Validates the record, and puts its times in the time zone that `file` is read in."""
        return cls.model_validate(record, context=file.options.timezone)

    @model_validator(mode="before")
    @classmethod
    def _without_nulls(cls, record: object) -> object:
        if isinstance(record, dict):
            return {key: value for key, value in record.items() if value is not None}
        return record


def conversation_records(file: File) -> Iterator[Record]:
    """The records of an export that may have been wrapped as `{"conversations": [...]}`."""
    wrapped = any(key.startswith("conversations.") for key in file.keys)
    return records(file, under=["conversations"] if wrapped else [])


def parse_conversations(
    parsed: Iterable[Record], convert: Callable[[Any], Conversation]
) -> Iterator[Conversation | BadInputError]:
    """Converts each record to a conversation. A broken record yields its error, and the rest are read."""

    def convert_with_label(record: object) -> Conversation:
        with as_bad_input(within=_label(record)):
            return convert(record)

    for line, record in parsed:
        yield record if isinstance(record, BadInputError) else attempt(line, convert_with_label, record)


def _label(value: object) -> str | None:
    names = (value.get(key) for key in ("title", "name", "id", "uuid")) if isinstance(value, dict) else ()
    return next((str(name) for name in names if name and isinstance(name, str | int)), None)
