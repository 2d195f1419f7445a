"""Writes a file atomically, so that it appears whole or not at all. Only its owner can read it."""

import os
import shutil
import tempfile
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO


@contextmanager
def whole_file(path: Path, *, overwrite: bool = True) -> Iterator[IO[bytes]]:
    """A stream that becomes `path` if the block ends without an error.

    The file has no name while it is written, so the system removes it if this process is killed.
    """
    draft = path.with_name(f".kgstore-{uuid.uuid4().hex}.partial")
    with _unnamed_file(path.parent) as file:
        yield file
        file.flush()
        try:
            _give_name(file, draft)
            if not overwrite:
                path.touch(0o600, exist_ok=False)  # Fails if the name was taken meanwhile.
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)


def _unnamed_file(folder: Path) -> IO[bytes]:
    """`TemporaryFile` works everywhere, but opens its file so that it can never be given a name."""
    with suppress(AttributeError, OSError):
        return os.fdopen(os.open(folder, os.O_TMPFILE | os.O_RDWR, 0o600), "r+b")
    return tempfile.TemporaryFile(dir=folder)


def _give_name(file: IO[bytes], path: Path) -> None:
    """Most file systems of Linux can link an unnamed file. Elsewhere it is copied."""
    descriptor = file.fileno()
    os.fsync(descriptor)
    try:
        # Python follows the link in /proc only if it is given a `src_dir_fd`, which is otherwise unused.
        os.link(f"/proc/self/fd/{descriptor}", path, src_dir_fd=descriptor)
    except (OSError, NotImplementedError):
        path.touch(0o600, exist_ok=False)
        with path.open("wb") as copy:
            file.seek(0)
            shutil.copyfileobj(file, copy)
            copy.flush()
            os.fsync(copy.fileno())
