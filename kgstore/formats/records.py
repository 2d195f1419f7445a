"""Streams the records of a JSON or JSON Lines file, each with its line."""

import json
import re
from collections.abc import Callable, Collection, Iterable, Iterator
from decimal import Decimal
from typing import IO, Any

import ijson
from pydantic import BaseModel, ConfigDict, model_validator

from kgstore.formats.file import MAX_LINE, File
from kgstore.formats.problems import MEND, BadInputError, located
from kgstore.model import Conversation

MAX_DEPTH = 200

Record = tuple[int, Any]
"""A line number, and the value that starts there or the `BadInputError` that stands in for it."""

_CHUNK = 2**20
_ESCAPED_SURROGATES = re.compile(
    r"(\\\\|\\ud[89ab][0-9a-f]{2}\\ud[c-f][0-9a-f]{2})|\\ud[89a-f][0-9a-f]{2}", re.IGNORECASE
)
_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")
_TOO_DEEP = f"JSON is nested over the limit of {MAX_DEPTH} levels. {MEND}"


class Shape(BaseModel):
    """The part of an export's record that we use. Exports add fields at will, and write null for none."""

    model_config = ConfigDict(extra="ignore", coerce_numbers_to_str=True, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _without_nulls(cls, record: object) -> object:
        if isinstance(record, dict):
            return {key: value for key, value in record.items() if value is not None}
        return record


def records(file: File, under: Collection[str] = ()) -> Iterator[Record]:
    """The top-level values, where an array stands for its items.

    With `under`, dotted paths such as `chats.list`, the items of those arrays come first, one at a time, and
    then what is left of the value that held them.
    """
    if is_json_lines(file):
        yield from ((number, _parsed(line, number)) for number, line in file.lines() if line.strip())
    else:
        with file.text() as stream:
            yield from _values(_events(stream), {"", *under})


def whole(found: Iterable[Record]) -> Iterator[Record]:
    """For a file that stands or falls as one: a broken line is raised."""
    for line, value in found:
        if isinstance(value, BadInputError):
            raise value
        yield line, value


def each(
    found: Iterable[Record], convert: Callable[[Any], Conversation]
) -> Iterator[Conversation | BadInputError]:
    """For a file with a conversation in each record: a broken one does not lose the others."""
    for line, value in found:
        if isinstance(value, BadInputError):
            yield value
            continue
        try:
            with located(line, within=_label(value)):
                conversation = convert(value)
        except BadInputError as error:
            yield error
        else:
            yield conversation


def is_json_lines(file: File) -> bool:
    first, _, rest = file.head.partition("\n")
    first, second = first.rstrip(), rest.lstrip()[:1]
    objects = first.startswith("{") and not first.endswith("[") and second == "{"
    return objects or (first.startswith("[") and first.endswith("]") and second == "[")


def _label(value: object) -> str | None:
    names = (value.get(key) for key in ("title", "name", "id", "uuid")) if isinstance(value, dict) else ()
    return next((str(name) for name in names if name and isinstance(name, str | int)), None)


def _parsed(text: str, line: int) -> object:
    try:
        return json.loads(_paired(text), strict=False)
    except RecursionError:
        return BadInputError(_TOO_DEEP, line)
    except json.JSONDecodeError as error:
        return BadInputError(f"not valid JSON at column {error.colno} ({error.msg}). {MEND}", line)
    except ValueError:
        return BadInputError(f"a number is too long. {MEND}", line)


def _paired(text: str) -> str:
    """With U+FFFD for half an emoji, which exports leave where they cut a text, and ijson garbles."""
    if not _SURROGATE.search(text):
        return text
    return _ESCAPED_SURROGATES.sub(lambda match: match[1] or r"\ufffd", text)


def _chunks(stream: IO[str]) -> Iterator[str]:
    """Lines, with long ones in pieces that do not end inside an escape."""
    while chunk := stream.readline(_CHUNK):
        pieces = [chunk]
        while not pieces[-1].endswith("\n") and "\\" in pieces[-1][-6:] and len(pieces) < _CHUNK:
            pieces.append(stream.readline(6))
        yield "".join(pieces)


def _events(stream: IO[str]) -> Iterator[tuple[int, list[tuple[str, Any]]]]:
    """ijson's events, line by line: it has no line numbers of its own."""
    events = ijson.sendable_list()
    parser = ijson.basic_parse_coro(events, multiple_values=True)
    line, unfinished = 1, 0
    try:
        for chunk in _chunks(stream):
            parser.send(_paired(chunk.lstrip("\ufeff") or " ").encode())
            unfinished = 0 if events else unfinished + len(chunk)
            if unfinished > MAX_LINE:
                raise BadInputError(
                    f"a value is over the limit of {MAX_LINE:,} characters. Shorten it.", line
                )
            yield line, events
            events.clear()
            line += chunk.endswith("\n")
        parser.close()
    except UnicodeError:
        raise
    # The last three are how ijson's C parser fails on a number of thousands of digits.
    except (ijson.JSONError, ArithmeticError, ValueError, SystemError) as error:
        yield line, events
        cause = re.search(r"error: ([\w ,:'{}\]]+)", str(error))
        raise BadInputError(
            f"not valid JSON ({cause[1] if cause else 'unreadable'}). {MEND}", line
        ) from error
    yield line, events


def _values(
    events: Iterable[tuple[int, list[tuple[str, Any]]]], streamed: Collection[str]
) -> Iterator[Record]:
    # Each unfinished container, with its key in its parent and its first line. A streamed array is None.
    stack: list[tuple[Any, str, int]] = []
    key = ""
    for line, batch in events:
        for event, value in batch:
            start = line
            if event == "map_key":
                key = value
                continue
            if event in ("start_map", "start_array"):
                stack.append((_container(event, stack, key, streamed, line), key, line))
                continue
            if event in ("end_map", "end_array"):
                value, key, start = stack.pop()
                if value is None:
                    continue
            elif isinstance(value, Decimal):
                value = float(value)
            parent = stack[-1][0] if stack else None
            if parent is None:
                yield start, value
            elif isinstance(parent, list):
                parent.append(value)
            else:
                parent[key] = value


def _container(
    event: str, stack: list[tuple[Any, str, int]], key: str, streamed: Collection[str], line: int
) -> object:
    if len(stack) >= MAX_DEPTH:
        raise BadInputError(_TOO_DEEP, line)
    if event == "start_map":
        return {}
    if len(stack) <= 2 and all(isinstance(container, dict) for container, _, _ in stack):
        path = [*(name for _, name, _ in stack), key][1:]
        if ".".join(path) in streamed:
            return None
    return []
