"""Lists the files of a folder, a zip or a stream, without unpacking anything."""

import os
import re
import shutil
import tempfile
import zipfile
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from dataclasses import dataclass, replace
from pathlib import Path, PurePath, PurePosixPath
from typing import IO, BinaryIO

from kgstore.formats.file import File
from kgstore.formats.interface import Failure, ReadOptions
from kgstore.formats.problems import BadInputError, located

MAX_EXPANSION = 500
"""Times its own size that a zip, or a file in it, may unpack to. Chat exports reach about 20."""
ANY_EXPANSION = 100 * 2**20
"""Bytes up to which expansion does not matter."""
MAX_ZIP_DEPTH = 2

_SUFFIXES = {"", ".json", ".jsonl", ".ndjson", ".txt", ".text", ".md", ".csv", ".tsv", ".vtt", ".srt", ".zip"}
_HIDDEN = re.compile(r"\..*|__MACOSX|__uploads|.+\.(json|csv)_Files|node_modules")
_DOCUMENTATION = re.compile(r"readme|licen[cs]es?|copying|notice|changelog|contributing", re.IGNORECASE)
# How ChatGPT, and WhatsApp on iOS and Android, name what was attached to a chat.
_ATTACHMENT = re.compile(r"file[-_](?=[a-zA-Z]*\d|[a-z]*[A-Z])[a-zA-Z0-9]{20,}|0000\d{4}-|DOC-\d{8}-WA\d")
_UTF8_NAME = 0x800


@dataclass(frozen=True)
class Disk:
    def origin(self, path: PurePath) -> str:
        return str(path)

    def size(self, path: PurePath) -> int | None:
        return Path(path).stat().st_size if Path(path).is_file() else None

    def open(self, path: PurePath) -> IO[bytes]:
        return Path(path).open("rb")


@dataclass(frozen=True)
class Copy:
    """A stream saved to a temporary file, because readers start over and zips seek."""

    name: str
    saved: Path

    def origin(self, path: PurePath) -> str:
        return self.name

    def size(self, path: PurePath) -> int | None:
        return None if path.name else self.saved.stat().st_size

    def open(self, path: PurePath) -> IO[bytes]:
        return self.saved.open("rb")


class Zip:
    def __init__(self, name: str, stream: IO[bytes], packed: int) -> None:
        self._name = name
        try:
            self._archive = zipfile.ZipFile(stream)
        except (NotImplementedError, ValueError) as error:
            raise zipfile.BadZipFile(error) from error
        members = self._archive.infolist()
        _check_expansion(packed, sum(member.file_size for member in members))
        self.members = {_path_of(member): member for member in members if not member.filename.endswith("/")}

    def origin(self, path: PurePath) -> str:
        return f"{self._name}/{path}"

    def size(self, path: PurePath) -> int | None:
        return self.members[path].file_size if path in self.members else None

    def open(self, path: PurePath) -> IO[bytes]:
        member = self.members[path]
        _check_expansion(member.compress_size, member.file_size)
        try:
            return self._archive.open(member)
        except (RuntimeError, ValueError) as error:
            raise BadInputError("is encrypted, or packed in an unknown way. Unpack the zip first.") from error


def files(
    source: Path | BinaryIO, options: ReadOptions, skipped: Counter[str], stack: ExitStack
) -> Iterator[File | Failure]:
    """Every file that may hold a conversation, in sorted order. They can be read until `stack` closes."""
    if isinstance(source, Path) and source.is_dir():
        for found in _walk(source):
            if isinstance(found, Failure):
                yield found
            elif _may_be_a_conversation(file := File(Disk(), found, options, skipped, named=False)):
                yield from _unzipped(file, stack)
    elif isinstance(source, Path) and source.is_file():
        yield from _unzipped(File(Disk(), source, options, skipped, named=True), stack)
    else:
        # A path that is neither is a pipe, as from `<(…)`, or is missing.
        stream = stack.enter_context(source.open("rb")) if isinstance(source, Path) else source
        copy = _copy(name_of(source), stream, stack)
        yield from _unzipped(File(copy, PurePath(), options, skipped, named=True), stack)


def name_of(source: Path | BinaryIO) -> str:
    return str(source) if isinstance(source, Path) else "stdin"


def _walk(folder: Path) -> Iterator[Path | Failure]:
    errors: list[OSError] = []
    for parent, folders, names in os.walk(folder, onerror=errors.append):
        folders[:] = sorted(name for name in folders if not _HIDDEN.fullmatch(name))
        paths = (Path(parent, name) for name in sorted(names) if not _HIDDEN.fullmatch(name))
        yield from filter(Path.is_file, paths)
    for error in errors:
        yield BadInputError(f"cannot be listed ({error.strerror}). Check its permissions.").failure(
            error.filename
        )


def _may_be_a_conversation(file: File) -> bool:
    path = file.path
    in_telegram_media = path.parent.name == "files" and file.other(path.parent.parent / "result.json")
    return path.suffix.lower() in _SUFFIXES and not (
        _DOCUMENTATION.fullmatch(path.stem) or _ATTACHMENT.match(path.name) or in_telegram_media
    )


def _unzipped(file: File, stack: ExitStack, depth: int = 1) -> Iterator[File | Failure]:
    """The files in `file` if it is a zip, or else itself."""
    try:
        with located():
            archive = _as_zip(file, stack, depth)
    except BadInputError as error:
        yield error.failure(file.origin)
        return
    if archive is None:
        yield file
        return
    for path in sorted(archive.members):
        member = replace(file, tree=archive, path=path, named=False)
        if not any(map(_HIDDEN.fullmatch, path.parts)) and _may_be_a_conversation(member):
            yield from _unzipped(member, stack, depth + 1)


def _as_zip(file: File, stack: ExitStack, depth: int) -> Zip | None:
    if not file.named and file.path.suffix.lower() != ".zip":
        return None
    with file.tree.open(file.path) as stream:
        if stream.read(4) not in (b"PK\x03\x04", b"PK\x05\x06") and file.named:
            return None
    if depth > MAX_ZIP_DEPTH:
        raise BadInputError(f"zips are nested more than {MAX_ZIP_DEPTH} deep. Unpack the outer one first.")
    stream = stack.enter_context(file.tree.open(file.path))
    if isinstance(file.tree, Zip):
        # Each seek backwards would unpack the inner zip again from its start.
        stream = stack.enter_context(_copy(file.origin, stream, stack).open(file.path))
    return Zip(file.origin, stream, file.tree.size(file.path) or 0)


def _copy(name: str, stream: IO[bytes], stack: ExitStack) -> Copy:
    saved = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="kgstore-")), "input")
    try:
        with saved.open("wb") as target:
            shutil.copyfileobj(stream, target)
    except OSError as error:
        cause = f"cannot be copied to {tempfile.gettempdir()} ({error.strerror or error})"
        raise BadInputError(f"{cause}. Check that disk, or set TMPDIR.") from error
    return Copy(name, saved)


def _check_expansion(packed: int, unpacked: int) -> None:
    if unpacked > max(ANY_EXPANSION, packed * MAX_EXPANSION):
        cause = f"would unpack to {unpacked:,} bytes, over the limit of {MAX_EXPANSION} times its size"
        raise BadInputError(f"{cause}. If you trust the zip, unpack it first.")


def _path_of(member: zipfile.ZipInfo) -> PurePath:
    name = member.filename
    if not member.flag_bits & _UTF8_NAME:
        # Slack writes UTF-8 names without the flag that says so.
        with suppress(UnicodeError):
            name = name.encode("cp437").decode()
    return PurePosixPath(name.replace("\\", "/"))
