"""Downloads, shared by every home. A folder in the cache is whole or absent.

Each download runs in a child process. Maven's, conda-forge's and the hub's clients differ in their
time-outs, in whether they can be interrupted and in whom they trust. A child can be watched, killed and
given its own environment, whichever client it runs, and the caller's process is left as it was.
"""

import os
import pickle
import re
import shutil
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from filelock import FileLock

from kgstore.downloads.environment import environment
from kgstore.errors import SetupError
from kgstore.progress import Advance, Progress
from kgstore.settings import DownloadSettings

_POLL = 0.5
"""Seconds between two looks at how much has arrived."""


class MissingFileError(SetupError):
    """The server says that it has no such file. An outage raises another error."""


@dataclass(frozen=True)
class Download:
    what: str
    fill: Callable[[Path], None]
    """Writes the files into a folder. The function is pickled, and runs in the child process."""
    mirror: str | None = None
    """The address that `fill` uses, if the user chose one."""
    megabytes: int | None = None
    """About how much `fill` writes, for the progress bar."""
    least_timeout: float = 0
    """The time-out in seconds that the user has set for this particular client, if any."""


def fetch_once(folder: Path, download: Download, progress: Progress) -> Path:
    """Returns `folder`, which `download` fills the first time that any process asks for it.

    The files go to a sibling folder that is renamed at the end, so an interrupted download is never taken
    for a finished one.
    """
    if folder.is_dir():
        return folder
    partial = folder.with_name(f"{folder.name}.partial")
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with (
            progress(f"Fetching {download.what}", download.megabytes) as advance,
            FileLock(folder.with_name(f"{folder.name}.lock")),
        ):
            if not folder.is_dir():
                shutil.rmtree(partial, ignore_errors=True)
                partial.mkdir()
                try:
                    _run(download, partial, advance)
                    partial.rename(folder)
                finally:
                    shutil.rmtree(partial, ignore_errors=True)
    except OSError as error:
        # A mirror's address may hold a password.
        cause = re.sub(r"//[^/\s]*@", "//", " ".join(str(error).split())).rstrip(".")
        raise SetupError(
            f"Cannot fetch {download.what} into {folder.parent}: {cause}. "
            "Check the network, the disk, and any proxy, mirror or SSL_CERT_FILE, then run the command again."
        ) from None
    return folder


def _run(download: Download, folder: Path, advance: Advance) -> None:
    timeout = max(DownloadSettings().download_timeout, download.least_timeout)
    with (
        # Inside the folder, so that what a client writes to a temporary file counts as arriving.
        TemporaryDirectory(dir=folder, ignore_cleanup_errors=True) as scratch,
        subprocess.Popen(
            [sys.executable, "-P", "-m", "kgstore.downloads.child", str(os.getpid())],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=environment(download.mirror, scratch),
        ) as child,
    ):
        try:
            output = _watch(child, pickle.dumps((download.fill, folder)), folder, timeout, advance)
        finally:
            child.kill()
    if child.returncode:
        raise pickle.loads(output) if output else OSError("its process died")


def _watch(
    child: "subprocess.Popen[bytes]", job: bytes, folder: Path, timeout: float, advance: Advance
) -> bytes:
    """Returns the child's output. A slow download may take any time: only a stalled one times out."""
    unsent: bytes | None = job
    size, shown, silence = 0, 0, 0.0
    while silence < timeout:
        with suppress(subprocess.TimeoutExpired):
            return child.communicate(unsent, _POLL)[0]
        unsent, before, size = None, size, _size(folder)
        silence = silence + _POLL if size == before else 0
        if (step := size // 1_000_000 - shown) > 0:
            advance(step)
            shown += step
    raise TimeoutError(f"nothing arrived for {timeout:g} seconds (KGSTORE_DOWNLOAD_TIMEOUT)")


def _size(folder: Path) -> int:
    total = 0
    for parent, _, names in os.walk(folder):
        for name in names:
            with suppress(OSError):  # The child has just moved the file.
                total += Path(parent, name).lstat().st_size
    return total
