"""Downloads, shared by every home. A folder in the cache is whole or absent."""

import shutil
from collections.abc import Callable
from pathlib import Path

from filelock import FileLock

from kgstore.errors import KgstoreError, SetupError


def fetch_once(folder: Path, what: str, fill: Callable[[Path], None]) -> Path:
    """`folder`, which `fill` writes the first time that any process asks for it.

    `fill` works in a sibling folder that is renamed when it returns, so an interrupted
    download is never taken for a finished one.
    """
    if folder.is_dir():
        return folder
    partial = folder.with_name(f"{folder.name}.partial")
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(folder.with_name(f"{folder.name}.lock")):
            if not folder.is_dir():
                shutil.rmtree(partial, ignore_errors=True)
                partial.mkdir()
                fill(partial)
                partial.rename(folder)
    except KgstoreError:
        raise
    except Exception as error:  # The download libraries share no root exception.
        cause = " ".join(str(error).split()) or type(error).__name__
        raise SetupError(
            f"Cannot fetch {what} into {folder.parent}: {cause}. "
            "Check the network and the disk, then run the command again."
        ) from error
    return folder
