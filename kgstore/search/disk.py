"""Keeps the segments and rosters of a large space in files, so that a new process need not fetch them again.

The files are a cache: all in them is checked against the database before it is used. They go when anything
is forgotten. `forget` deletes them on its own machine, and no process that read before then can leave any
more. On another machine they go once a process there next reads the space.
"""

import json
import logging
import math
import mmap
import os
import shutil
import time
import uuid
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import fields
from functools import reduce
from operator import getitem
from pathlib import Path
from typing import Any

import numpy as np
from pydantic_core import from_json
from safetensors import SafetensorError
from safetensors.numpy import save_file

from kgstore.errors import SetupError
from kgstore.graph.keys import digest
from kgstore.graph.read.blocks import Contents
from kgstore.graph.read.roster import Group, Listed, Roster
from kgstore.graph.sketches import PASSAGE, SAYING, VERSION
from kgstore.search.segment import Array, Segment, Table

_TABLES = {"passages": PASSAGE, "sayings": SAYING}

_DAMAGE = (ValueError, TypeError, KeyError)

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
    try:
        return _erasure(root, space).read_bytes()
    except OSError:
        return b""


def _erasure(root: Path, space: str) -> Path:
    """Its random content changes with each `forget`. Spaces share these files, so that none names one."""
    return root / f"erasure.{space[:2]}"


class Files:
    """Of one space, for as long as nothing is forgotten."""

    def __init__(self, root: Path, space: str, forgettings: str, erasure: bytes) -> None:
        """`erasure` is the `last_erasure` from before anything that will be saved was read."""
        self._root, self._space, self._erasure = root, space, erasure
        self._folder = root / f"{space}-{forgettings}-{VERSION}"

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
        """Oldest first, each with the contents that its conversations had then."""
        for path in sorted(self._folder.glob("segment-*")):
            try:
                segment, contents = _opened(path)
            except OSError as error:
                _log.debug("index files: %s", error)
            except _DAMAGE:
                self.remove(path)
            else:
                yield path, segment, {key: Contents._make(each) for key, each in from_json(contents).items()}

    def save(self, segment: Segment, contents: Mapping[str, Contents]) -> tuple[Path, Segment] | None:
        """Returns the segment as it is read from its file, which takes memory only where it is used."""
        about = {name: getattr(segment, name) for name in ("embedder", "conversations", "digests")}
        path = self._folder / f"segment-{time.time_ns()}-{segment.conversations[0]}"
        with _unless_failing():
            with self._writing(path) as draft:
                texts = {"about": json.dumps(about), "contents": json.dumps(contents)}
                save_file(dict(_arrays(segment)), draft, texts)
                with draft.open("r+b") as file:
                    os.fsync(file.fileno())  # Zeros after a power cut would pass for an index.
            return path, _opened(path)[0]
        return None

    def remove(self, path: Path) -> None:
        with _unless_failing():
            _delete(path)

    def roster(self, readers: Collection[str] | None) -> Roster:
        with _unless_failing(), suppress(FileNotFoundError):
            groups = from_json(self._roster(readers).read_bytes())
            return Roster(
                {
                    digits: Group(total, {key: Listed._make(each) for key, each in listed.items()})
                    for digits, (total, listed) in groups.items()
                }
            )
        return Roster()

    def save_roster(self, readers: Collection[str] | None, roster: Roster) -> None:
        groups = {digits: (each.sum, each.conversations) for digits, each in roster.groups.items()}
        with _unless_failing(), self._writing(self._roster(readers)) as draft:
            draft.write_text(json.dumps(groups))

    def _roster(self, readers: Collection[str] | None) -> Path:
        return self._folder / f"roster-{digest(readers and sorted(readers))}.json"

    @contextmanager
    def _writing(self, path: Path) -> Iterator[Path]:
        """A `forget` either comes after the last check here, and deletes the file, or is seen by it."""
        self._root.mkdir(mode=0o700, parents=True, exist_ok=True)
        draft = self._folder / f"draft-{uuid.uuid4().hex}"
        try:
            self._go_on()
            self._folder.mkdir(exist_ok=True)
            yield draft
            self._go_on()
            draft.replace(path)
        finally:
            _delete(draft)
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


def _opened(path: Path) -> tuple[Segment, str]:
    """With its conversations' contents, as JSON. The safetensors library would copy every array."""
    with path.open("rb") as file:
        start = 8 + min(int.from_bytes(file.read(8), "little"), path.stat().st_size)
        header = from_json(file.read(start - 8))
        file.seek(0)
        # Windows cannot delete a file that is mapped.
        data = file.read() if os.name == "nt" else mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
    texts = header.pop("__metadata__")
    tree: dict[str, Any] = {name: {"heads": {}} for name in _TABLES}
    for column, its in header.items():
        *above, name = column.split(".")
        kind = np.dtype(f"<{its['dtype'][0].lower()}{int(its['dtype'][1:]) // 8}")
        array = np.frombuffer(data, kind, math.prod(its["shape"]), start + its["data_offsets"][0])
        reduce(getitem, above, tree)[name] = array.reshape(its["shape"])
    for name, head in _TABLES.items():
        heads = {column: tree[name]["heads"][column] for column in head.names or ()}
        tree[name] = Table(**tree[name] | {"heads": heads})
    return Segment(**from_json(texts["about"]), **tree), texts["contents"]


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
    except (OSError, SafetensorError, *_DAMAGE) as error:
        _log.debug("index files: %s", error)
