"""Files that are whole or absent, and that only their user can read."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from kgstore.errors import InputError


@contextmanager
def new_file(path: Path, *, overwrite: bool) -> Iterator[TextIO]:
    """A stream of UTF-8 that becomes `path` if the block ends without an error."""
    if path.exists() and not path.is_file():
        raise InputError(f"{path} is not a regular file. Name a new file to write.")
    if path.exists() and not overwrite:
        raise InputError(f"{path} already exists. Choose another name, or pass --overwrite.")
    target = path.resolve()
    try:
        descriptor, partial = tempfile.mkstemp(".partial", ".kgstore-", target.parent)
        try:
            with os.fdopen(descriptor, "w", encoding="utf-8", newline="") as stream:
                yield stream
                stream.flush()
                os.fsync(descriptor)
            if not overwrite:
                target.touch(0o600, exist_ok=False)  # Fails if the name was taken meanwhile.
            Path(partial).replace(target)
        finally:
            Path(partial).unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}. Check the folder and the disk.") from error
