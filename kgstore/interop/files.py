"""Opens an export's file, which is written atomically and which only its owner can read."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from kgstore.errors import InputError
from kgstore.local.drafts import whole_file


@contextmanager
def new_file(path: Path, *, overwrite: bool) -> Iterator[TextIO]:
    """A stream of UTF-8 that becomes `path` if the block ends without an error."""
    if path.exists() and not path.is_file():
        raise InputError(f"{path} is not a regular file. Name a new file to write.")
    if path.exists() and not overwrite:
        raise InputError(f"{path} already exists. Choose another name, or pass --overwrite.")
    try:
        with whole_file(path.resolve(), overwrite=overwrite) as file:
            stream = io.TextIOWrapper(file, "utf-8", newline="")
            yield stream
            stream.detach()
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}. Check the folder and the disk.") from error
