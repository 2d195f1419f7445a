"""Saves a large space's segments and catalogs in files, so that a new process need not fetch them again.

The files are a cache: everything in them is checked against the database before it is used. `forget` deletes
them on its own machine, and no process that read the space before then can write them again. On another
machine they are deleted when a process there next reads the space.

Every file has a checksum. A catalog is read whole, so it is verified every time. A segment is mapped and read
only in part, so it is verified when the file system says that it has changed, and once a day.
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
from kgstore.index.blocks import Manifest
from kgstore.index.catalog import Bucket, Catalog, CatalogEntry
from kgstore.index.records import VERSION
from kgstore.index.segment import Array, Segment, Table
from kgstore.local.drafts import whole_file

_FOLDER = "index"
_FORMAT = 4
"""Raise it when the layout of the files changes. Files of any other format are deleted."""
_TRUSTED_SECONDS = 24 * 60 * 60
"""How long a verified file is trusted. A failing disk changes a file with no trace in its times."""
_CHECKSUM_DIGITS = 16
_TABLES = "passages", "supports"

_log = logging.getLogger(__name__)


def invalidate(home: Path, space: str) -> None:
    """Deletes the space's files, and voids all that any process on this machine has read of it so far."""
    with suppress(OSError):  # If the token cannot be written, no other index file can be either.
        (home / _FOLDER).mkdir(mode=0o700, parents=True, exist_ok=True)
        _token_path(home, space).write_text(uuid.uuid4().hex)
    delete_index_files(home, space)


def invalidation_token(home: Path, space: str) -> bytes:
    """A random value that every `invalidate` changes."""
    return _read_or_empty(_token_path(home, space))


def _token_path(home: Path, space: str) -> Path:
    """Spaces share these files, so that no file's name gives a space away."""
    return home / _FOLDER / f"erasure.{space[:2]}"


def delete_index_files(home: Path, space: str = "*") -> None:
    for folder in {*(home / _FOLDER).glob(f"{space}-*"), *(home / _FOLDER).glob("going-*")}:
        try:
            _delete(folder)
        except OSError as error:
            raise SetupError(
                f"Cannot delete {folder}, which holds an index of the turns: {error.strerror}. Delete it."
            ) from error


def sample_conversations(home: Path, space: str) -> set[str]:
    """The key of one conversation from each of the space's saved segments."""
    return {path.name.rpartition("-")[2] for path in (home / _FOLDER).glob(f"{space}-*/segment-*")}


class IndexFiles:
    """One space's files, until the next `forget`."""

    def __init__(self, home: Path, space: str, forgotten: str, token: bytes) -> None:
        """`token` is the `invalidation_token` from before anything that will be saved was read."""
        self._home, self._space, self._token = home, space, token
        self._folder = home / _FOLDER / f"{space}-{forgotten}-{VERSION}.{_FORMAT}"
        self._verified: dict[Path, bytes] = {}
        """The status of each segment's file when it was verified. A receipt file tells other processes."""

    def is_invalidated(self) -> bool:
        return invalidation_token(self._home, self._space) != self._token

    def delete_outdated(self, *, including_current: bool) -> None:
        """Deletes the space's folders from before the last `forget`, and those of other formats."""
        for folder in self._folder.parent.glob(f"{self._space}-*"):
            if including_current or folder != self._folder:
                with _ignoring_failure():
                    _delete(folder)

    def segments(self) -> Iterator[tuple[Path, Segment, dict[str, Manifest]]]:
        """The intact segments, oldest first, with the manifests that their conversations had when saved."""
        for path in filter(self.is_intact, sorted(self._folder.glob("segment-*"))):
            with _ignoring_failure():
                segment, manifests = _open_segment(path)
                by_key = from_json(manifests.tobytes())
                yield path, segment, {key: Manifest._make(values) for key, values in by_key.items()}

    def is_intact(self, path: Path) -> bool:
        """Whether a segment's file exists and matches the checksum in its name. Deletes a damaged file."""
        with _ignoring_failure():
            stat, day = path.stat(), time.time() // _TRUSTED_SECONDS
            status = f"{stat.st_ino} {stat.st_size} {stat.st_mtime_ns} {stat.st_ctime_ns} {day}".encode()
            if status != self._verified.get(path) and status != _read_or_empty(_receipt_path(path)):
                with path.open("rb") as file:
                    checksum = _checksum(file)
                if f"-{checksum}-" not in path.name:
                    _log.debug("index files: %s is damaged", path)
                    self.remove_segment(path)
                    return False
                with _ignoring_failure():
                    _receipt_path(path).write_bytes(status)
            self._verified[path] = status
            return True
        return False

    def save_segment(
        self, segment: Segment, manifests: Mapping[str, Manifest]
    ) -> tuple[Path, Segment] | None:
        """Returns the file and the segment mapped from it, which takes memory only where it is read."""
        np.save(data := io.BytesIO(), _as_numpy_record(segment, manifests))
        path = self._folder / f"segment-{time.time_ns()}-{_checksum(data)}-{segment.conversations[0]}"
        with _ignoring_failure():
            self._write(path, data.getvalue())
            if self.is_intact(path):
                return path, _open_segment(path)[0]
        return None

    def remove_segment(self, path: Path) -> None:
        self._verified.pop(path, None)
        with _ignoring_failure():
            _delete(path)
            _delete(_receipt_path(path))

    def catalog(self, readers: Collection[str] | None) -> Catalog:
        """The view's saved catalog, or an empty one."""
        with _ignoring_failure(), suppress(FileNotFoundError):
            buckets = from_json(gzip.decompress(self._catalog_path(readers).read_bytes()))
            return Catalog(
                {
                    digits: Bucket(checksum, {key: CatalogEntry._make(row) for key, row in entries.items()})
                    for digits, (checksum, entries) in buckets.items()
                }
            )
        return Catalog()

    def save_catalog(self, readers: Collection[str] | None, catalog: Catalog) -> None:
        buckets = {
            digits: (bucket.checksum, bucket.conversations) for digits, bucket in catalog.buckets.items()
        }
        data = gzip.compress(json.dumps(buckets).encode(), compresslevel=0)  # Only for gzip's checksum.
        with _ignoring_failure():
            self._write(self._catalog_path(readers), data)

    def _catalog_path(self, readers: Collection[str] | None) -> Path:
        view = hashlib.blake2b(json.dumps(readers and sorted(readers)).encode(), digest_size=12).hexdigest()
        return self._folder / f"catalog-{view}.json.gz"

    def _write(self, path: Path, data: bytes) -> None:
        """A concurrent `forget` is seen by the last check here, or comes later and deletes the file."""
        self._folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        try:
            self._raise_if_invalidated()
            self._folder.mkdir(exist_ok=True)
            with whole_file(path) as file:
                file.write(data)
                self._raise_if_invalidated()
        finally:
            if self.is_invalidated():
                _delete(path)

    def _raise_if_invalidated(self) -> None:
        if self.is_invalidated():
            raise InterruptedError("something has been forgotten")


def _arrays(segment: Segment) -> Iterator[tuple[str, Array]]:
    yield from ((name, value) for name, value in vars(segment).items() if isinstance(value, np.ndarray))
    for name in _TABLES:
        table = getattr(segment, name)
        yield from ((f"{name}.heads.{column}", array) for column, array in table.heads.items())
        yield from ((f"{name}.{column.name}", getattr(table, column.name)) for column in fields(Table)[1:])


def _as_numpy_record(segment: Segment, manifests: Mapping[str, Manifest]) -> Array:
    """One structured array with a field for every array, so that a segment is one file and one mapping."""
    about = {name: getattr(segment, name) for name in ("embedder", "conversations", "digests")}
    arrays = dict(_arrays(segment))
    for name, value in (("about", about), ("manifests", manifests)):
        arrays[name] = np.frombuffer(json.dumps(value).encode(), np.uint8)
    layout = np.dtype([(name, array.dtype, array.shape) for name, array in arrays.items()], align=True)
    record = np.zeros((), layout)
    for name, array in arrays.items():
        record[name] = array
    return record


def _open_segment(path: Path) -> tuple[Segment, Array]:
    """The segment, and its conversations' manifests as JSON."""
    # Windows cannot delete a file that is mapped.
    record = np.asarray(np.load(path, mmap_mode=None if os.name == "nt" else "r"))
    tree: dict[str, Any] = {name: {"heads": {}} for name in _TABLES}
    for field in record.dtype.names or ():
        *parents, name = field.split(".")
        reduce(getitem, parents, tree)[name] = record[field]
    about, manifests = from_json(tree.pop("about").tobytes()), tree.pop("manifests")
    tree.update({name: Table(**tree[name]) for name in _TABLES})
    return Segment(**about, **tree), manifests


def _checksum(file: io.BufferedReader | io.BytesIO) -> str:
    return hashlib.file_digest(file, "sha256").hexdigest()[:_CHECKSUM_DIGITS]


def _receipt_path(segment: Path) -> Path:
    return segment.with_name(f"tested-{segment.name}")


def _read_or_empty(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError:
        return b""


def _delete(path: Path) -> None:
    """Renames a folder first, so that nobody reads half of it or adds to it."""
    with suppress(FileNotFoundError):
        if path.is_dir():
            shutil.rmtree(path.rename(path.with_name(f"going-{uuid.uuid4().hex}")))
        else:
            path.unlink()


@contextmanager
def _ignoring_failure() -> Iterator[None]:
    """A full disk, a damaged file or another process's deletion only costs time."""
    try:
        yield
    except (OSError, EOFError, ValueError, zlib.error) as error:
        _log.debug("index files: %s", error)
