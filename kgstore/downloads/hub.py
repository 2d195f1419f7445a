"""Files of a Hugging Face repository."""

import os
import re
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from kgstore.downloads.cache import Download, MissingFileError, fetch_once
from kgstore.progress import Progress

HUB_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*")


class HubFiles(NamedTuple):
    repository: str
    revision: str | None
    required: Sequence[str]
    optional: Sequence[str] = ()
    """Passed over only if the hub answers 404, so that an outage never yields a model without them."""


def fetch_files(
    folder: Path,
    files: HubFiles,
    progress: Progress,
    megabytes: int | None,
    finish: Callable[[Path, Path], None],
) -> Path:
    """Returns `folder`, which `finish(downloaded, folder)` fills. The downloaded files are not kept.

    A folder that exists is taken as it is, so other files or another revision need another folder.
    """
    allowed = os.environ.get("HF_HUB_DOWNLOAD_TIMEOUT", "")
    download = Download(
        files.repository,
        partial(_fill, files, finish),
        os.environ.get("HF_ENDPOINT"),
        megabytes,
        least_timeout=int(allowed) if allowed.isdecimal() else 0,
    )
    return fetch_once(folder, download, progress)


def _fill(files: HubFiles, finish: Callable[[Path, Path], None], folder: Path) -> None:
    from huggingface_hub import constants

    # With the default of 10 MB, a slow line would write so rarely that it passed for a dead one.
    constants.DOWNLOAD_CHUNK_SIZE = 64 * 1024
    repository, revision, required, optional = files
    with TemporaryDirectory(dir=folder) as downloaded:
        for name in (*required, *optional):
            if not _fetch_if_there(repository, revision, name, Path(downloaded)) and name in required:
                raise MissingFileError(
                    f"{repository} has no {name}. Check the model's name and any HF_ENDPOINT."
                )
        finish(Path(downloaded), folder)


def _fetch_if_there(repository: str, revision: str | None, name: str, folder: Path) -> bool:
    from huggingface_hub import hf_hub_download
    from huggingface_hub.errors import HfHubHTTPError, LocalEntryNotFoundError, RemoteEntryNotFoundError

    try:
        hf_hub_download(repository, name, revision=revision, local_dir=folder)
    except RemoteEntryNotFoundError:
        return False
    except LocalEntryNotFoundError as error:
        # Despite its name, this is the client's error for any outage, and for a mirror's plain 404.
        cause = error.__cause__ or error
        if isinstance(cause, HfHubHTTPError) and cause.response.status_code == 404:
            return False
        raise cause from None
    return True
