"""Recognises each file of a source, and hands it to its format's reader."""

import io
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import BinaryIO, Protocol

from kgstore.formats import sources, transcript, turns
from kgstore.formats.encoding import is_binary
from kgstore.formats.file import File
from kgstore.formats.interface import Failure, Found, ReadOptions
from kgstore.formats.problems import BadInputError, located, quoted
from kgstore.formats.records import records, whole
from kgstore.model import Conversation


class Format(Protocol):
    """What each format's module provides."""

    def recognises(self, file: File) -> bool:
        """By the start of the file alone, which may be broken further on."""

    def read(self, file: File) -> Iterator[Conversation | BadInputError]:
        """Yields the error of a broken conversation, and raises that of a broken file."""


# In the order they are tried: the more a format takes for its own, the later.
_FORMATS: dict[str, Format] = {
    "turns": turns,
    "transcript": transcript,
}
FORMATS = tuple(sorted(_FORMATS))


def read(source: Path | BinaryIO, options: ReadOptions, skipped: Counter[str]) -> Iterator[Found | Failure]:
    """The conversations of a file, folder, zip or stream, one at a time.

    Bad input is yielded as a `Failure`, never raised. What is not speech is counted in `skipped`, by reason.
    """
    nothing = True
    try:
        with located(), ExitStack() as stack:
            _check(options)
            for file in sources.files(source, options, skipped, stack):
                for result in [file] if isinstance(file, Failure) else _read_file(file):
                    nothing = False
                    yield result
        if nothing:
            raise BadInputError("holds no turns. Give a chat export or a transcript in which someone speaks.")
    except BadInputError as error:
        yield error.failure(sources.name_of(source))


def _check(options: ReadOptions) -> None:
    if options.format and options.format not in _FORMATS:
        raise BadInputError(f"{quoted(options.format)} is no format. --format takes {', '.join(FORMATS)}.")
    try:
        io.TextIOWrapper(io.BytesIO(), options.encoding or "utf-8")
    except (LookupError, ValueError) as error:
        cause = f"{quoted(options.encoding)} is no encoding"
        raise BadInputError(f"{cause}. --encoding takes names like utf-8 and cp1252.") from error


def _read_file(file: File) -> Iterator[Found | Failure]:
    try:
        with located():
            if name := _format_of(file):
                for result in _FORMATS[name].read(file):
                    if isinstance(result, BadInputError):
                        yield result.failure(file.origin)
                    elif result.turns:
                        yield Found(result, name, file.origin)
    except BadInputError as error:
        yield error.failure(file.origin)


def _format_of(file: File) -> str | None:
    """None for a file that is passed over."""
    forced = file.options.format
    if file.head and not is_binary(file.head):
        if forced and file.named:
            return forced
        for name, module in _FORMATS.items():
            if forced in (None, name) and module.recognises(file):
                return name
    if file.named:
        raise _unrecognised(file)
    return None


def _unrecognised(file: File) -> BadInputError:
    if not file.head:
        return BadInputError("is empty. Give a chat export or a transcript.")
    if is_binary(file.head):
        return BadInputError("is binary, not text. Give a chat export or a transcript.")
    if file.keys or file.head.startswith(("{", "[{", "[[")):
        # A syntax error near the start says more than that no format fits.
        next(whole(records(file)), None)
    return BadInputError(f"is in no format that kgstore knows. Name one with --format: {', '.join(FORMATS)}.")
