"""Reads the records of a backup, which a plain ingest skips: grants, aliases and markers."""

import json
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path, PurePath
from typing import IO, BinaryIO, NamedTuple, cast

from pydantic import TypeAdapter, ValidationError

from kgstore.errors import InputError
from kgstore.formats.bad_input import MEND, BadInputError, as_bad_input
from kgstore.formats.files.listing import name_of
from kgstore.formats.files.trees import saved_copy
from kgstore.graph.backup import End, Header, Record


class Backup(NamedTuple):
    turn_file: Path | BinaryIO
    has_turns: bool
    records: list[Record]


@contextmanager
def open_backup(source: str | os.PathLike[str] | BinaryIO) -> Iterator[Backup]:
    """Checks every record. A stream is copied to a temporary file, because its turns are read afterwards."""
    turn_file = Path(source) if isinstance(source, str | os.PathLike) else source
    origin, is_file = name_of(turn_file), isinstance(turn_file, Path) and turn_file.is_file()
    with ExitStack() as stack:
        try:
            with as_bad_input():
                file = stack.enter_context(turn_file.open("rb")) if isinstance(turn_file, Path) else turn_file
                if not is_file:
                    turn_file = file = cast(BinaryIO, saved_copy(origin, file, stack).open(PurePath()))
                has_turns, records = _read(file)
                file.seek(0)
        except BadInputError as error:
            raise InputError(error.failure(origin).message) from None
        yield Backup(turn_file, has_turns, records)


def _read(file: IO[bytes]) -> tuple[bool, list[Record]]:
    """Returns whether the file has any turn, and its records."""
    adapter: TypeAdapter[Record] = TypeAdapter(Record)
    records: list[Record] = []
    turns = 0
    header = _header(file.readline(1_000))
    for number, line in enumerate(file, 2):
        with as_bad_input(number):
            if "kgstore" in (fields := _fields(line)):
                records.append(adapter.validate_python(fields))
            else:
                turns += bool(fields)
    if header.version > 1 and records[-1:] != [End(lines=turns + len(records))]:
        raise BadInputError(
            "is not a whole backup: its end mark or some lines are missing, so nothing was restored. "
            "Copy or export it again."
        )
    return bool(turns), records


def _header(line: bytes) -> Header:
    try:
        fields = _fields(line)
    except BadInputError:
        fields = {}
    if fields.get("kgstore") != Header().kgstore:
        raise BadInputError("is not a backup, as `kgstore export` writes with no --as. Leave out --restore.")
    try:
        return Header.model_validate(fields)
    except ValidationError:
        raise BadInputError(
            "is a backup in a format that this kgstore does not know. Upgrade kgstore."
        ) from None


def _fields(line: bytes) -> dict[str, object]:
    try:
        fields = json.loads(line.strip() or b"{}")
    except (ValueError, RecursionError):
        fields = None
    if not isinstance(fields, dict):
        raise BadInputError(f"is not a JSON object. {MEND}")
    return fields
