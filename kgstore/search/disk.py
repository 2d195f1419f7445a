"""Keeps the segments and rosters of a large space in files, so that a new process need not fetch them again.

The files are a cache: all in them is checked against the database before it is used. They go when anything
is forgotten. `forget` deletes them on its own machine, and no process that read before then can leave any
more. On another machine they go once a process there next reads the space.

Each file has a checksum. A roster is read whole, so its own is tested every time. A segment is mapped and
read only in part, so its own is tested when the file system says that it has changed, and once a day.
"""

import gzip
import hashlib
import io
import json
import logging
import os
import shutil
import time
import uuid
import zlib
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import fields
from functools import reduce
from operator import getitem
from pathlib import Path
from typing import Any

import numpy as np
from pydantic_core import from_json

from kgstore.errors import SetupError
from kgstore.graph.keys import digest
from kgstore.graph.read.blocks import Contents
from kgstore.graph.read.catalog import Catalog, CatalogEntry, Group
from kgstore.graph.sketches import PASSAGE, SAYING, VERSION
from kgstore.local.drafts import whole_file
from kgstore.search.segment import Array, Segment, Table

_FORMAT = 2
"""Raise it when the files are laid out in another way. Those of any other format are deleted."""
_TRUSTED_SECONDS = 24 * 60 * 60
"""How long a checksum's test holds at most. A failing disk changes a file with no trace in its times."""
_CHECKSUM_DIGITS = 16
_TABLES = {"passages": PASSAGE, "supports": SAYING}

_log = logging.getLogger(__name__)


def root_in(home: Path) -> Path:
    return home / "index"


def erase(root: Path, space: str) -> None:
    """Deletes the space's files, and voids all that any process here has read of it so far."""
    with suppress(OSError):  # Where this cannot be written, nor can any other file.
        root.mkdir(mode=0o700, parents=True, exist_ok=True)
        _erasure(root, space).write_text(uuid.uuid4().hex)
    delete_files(root, space)


def delete_files(root: Path, space: str = "*") -> None:
    for folder in {*root.glob(f"{space}-*"), *root.glob("going-*")}:
        try:
            _delete(folder)
        except OSError as error:
            raise SetupError(
                f"Cannot delete {folder}, which holds an index of the turns: {error.strerror}. Delete it."
            ) from error


def last_erasure(root: Path, space: str) -> bytes:
    return _content(_erasure(root, space))


def _erasure(root: Path, space: str) -> Path:
    """Its random content changes with each `forget`. Spaces share these files, so that none names one."""
    return root / f"erasure.{space[:2]}"


class Files:
    """Of one space, for as long as nothing is forgotten."""

    def __init__(self, root: Path, space: str, forgettings: str, erasure: bytes) -> None:
        """`erasure` is the `last_erasure` from before anything that will be saved was read."""
        self._root, self._space, self._erasure = root, space, erasure
        self._folder = root / f"{space}-{forgettings}-{VERSION}.{_FORMAT}"
        self._tested: dict[Path, bytes] = {}
        """The state in which each segment's file passed its test. Its receipt tells other processes."""

    @staticmethod
    def samples(root: Path, space: str) -> set[str]:
        """The key of a conversation in each of the space's segments."""
        return {path.name.rpartition("-")[2] for path in root.glob(f"{space}-*/segment-*")}

    def delete_others(self, *, and_these: bool) -> None:
        """Deletes the files from before something was forgotten."""
        for folder in self._root.glob(f"{self._space}-*"):
            if and_these or folder != self._folder:
                with _unless_failing():
                    _delete(folder)

    def segments(self) -> Iterator[tuple[Path, Segment, dict[str, Contents]]]:
        """Oldest first, each with the contents that its conversations had then. Damaged ones are deleted."""
        for path in filter(self.is_intact, sorted(self._folder.glob("segment-*"))):
            with _unless_failing():
                segment, contents = _opened(path)
                listed = from_json(contents.tobytes())
                yield path, segment, {key: Contents._make(values) for key, values in listed.items()}

    def is_intact(self, path: Path) -> bool:
        """Whether a segment's file is there, and has the checksum in its name. A damaged one is deleted."""
        with _unless_failing():
            status, day = path.stat(), time.time() // _TRUSTED_SECONDS
            state = digest(
                status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns, day
            ).encode()
            if state != self._tested.get(path) and state != _content(_receipt(path)):
                with path.open("rb") as file:
                    checksum = _checksum(file)
                if f"-{checksum}-" not in path.name:
                    _log.debug("index files: %s is damaged", path)
                    self.remove(path)
                    return False
                with _unless_failing():
                    _receipt(path).write_bytes(state)
            self._tested[path] = state
            return True
        return False

    def save(self, segment: Segment, contents: Mapping[str, Contents]) -> tuple[Path, Segment] | None:
        """Returns the segment as it is read from its file, which takes memory only where it is used."""
        np.save(data := io.BytesIO(), _record(segment, contents))
        path = self._folder / f"segment-{time.time_ns()}-{_checksum(data)}-{segment.conversations[0]}"
        with _unless_failing():
            self._write(path, data.getvalue())
            if self.is_intact(path):
                return path, _opened(path)[0]
        return None

    def remove(self, path: Path) -> None:
        self._tested.pop(path, None)
        with _unless_failing():
            _delete(path)
            _delete(_receipt(path))

    def catalog(self, readers: Collection[str] | None) -> Catalog:
        with _unless_failing(), suppress(FileNotFoundError):
            groups = from_json(gzip.decompress(self._roster(readers).read_bytes()))
            return Catalog(
                {
                    digits: Group(total, {key: CatalogEntry._make(each) for key, each in listed.items()})
                    for digits, (total, listed) in groups.items()
                }
            )
        return Catalog()

    def save_roster(self, readers: Collection[str] | None, catalog: Catalog) -> None:
        """gzip is used for its checksum alone."""
        groups = {digits: (each.sum, each.conversations) for digits, each in catalog.groups.items()}
        with _unless_failing():
            self._write(self._roster(readers), gzip.compress(json.dumps(groups).encode(), compresslevel=0))

    def _roster(self, readers: Collection[str] | None) -> Path:
        return self._folder / f"roster-{digest(readers and sorted(readers))}.json.gz"

    def _write(self, path: Path, data: bytes) -> None:
        """A `forget` either comes after the last check here, and deletes the file, or is seen by it."""
        self._root.mkdir(mode=0o700, parents=True, exist_ok=True)
        try:
            self._go_on()
            self._folder.mkdir(exist_ok=True)
            with whole_file(path) as file:
                file.write(data)
                self._go_on()
        finally:
            if last_erasure(self._root, self._space) != self._erasure:
                _delete(path)

    def _go_on(self) -> None:
        if last_erasure(self._root, self._space) != self._erasure:
            raise InterruptedError("something has been forgotten")


def _arrays(segment: Segment) -> Iterator[tuple[str, Array]]:
    yield from ((name, each) for name, each in vars(segment).items() if isinstance(each, np.ndarray))
    for name in _TABLES:
        table = getattr(segment, name)
        yield from ((f"{name}.heads.{column}", each) for column, each in table.heads.items())
        yield from ((f"{name}.{column.name}", getattr(table, column.name)) for column in fields(Table)[1:])


def _record(segment: Segment, contents: Mapping[str, Contents]) -> Array:
    """One numpy record, with a field for each array, so that a segment is one file and one mapping."""
    about = {name: getattr(segment, name) for name in ("embedder", "conversations", "digests")}
    arrays = dict(_arrays(segment))
    for name, value in (("about", about), ("contents", contents)):
        arrays[name] = np.frombuffer(json.dumps(value).encode(), np.uint8)
    record = np.zeros(
        (), np.dtype([(name, array.dtype, array.shape) for name, array in arrays.items()], align=True)
    )
    for name, array in arrays.items():
        record[name] = array
    return record


def _opened(path: Path) -> tuple[Segment, Array]:
    """With its conversations' contents, as JSON."""
    # Windows cannot delete a file that is mapped.
    record = np.asarray(np.load(path, mmap_mode=None if os.name == "nt" else "r"))
    tree: dict[str, Any] = {name: {"heads": {}} for name in _TABLES}
    for field in record.dtype.names or ():
        *above, name = field.split(".")
        reduce(getitem, above, tree)[name] = record[field]
    about, contents = from_json(tree.pop("about").tobytes()), tree.pop("contents")
    tree.update({name: Table(**tree[name]) for name in _TABLES})
    return Segment(**about, **tree), contents


def _checksum(file: io.BufferedReader | io.BytesIO) -> str:
    return hashlib.file_digest(file, "sha256").hexdigest()[:_CHECKSUM_DIGITS]


def _receipt(segment: Path) -> Path:
    return segment.with_name(f"tested-{segment.name}")


def _content(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError:
        return b""


def _delete(path: Path) -> None:
    """A folder is moved away first, so that nobody reads half of it or adds to it."""
    with suppress(FileNotFoundError):
        if path.is_dir():
            shutil.rmtree(path.rename(path.with_name(f"going-{uuid.uuid4().hex}")))
        else:
            path.unlink()


@contextmanager
def _unless_failing() -> Iterator[None]:
    """A full disk, a damaged file or another process's deletion costs only time."""
    try:
        yield
    except (OSError, EOFError, ValueError, zlib.error) as error:
        _log.debug("index files: %s", error)
