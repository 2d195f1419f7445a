"""Fetches the jars of the server and Browser from Maven, and checks them against pinned checksums."""

import hashlib
import math
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor, as_completed
from functools import partial
from importlib.resources import files
from pathlib import Path
from tempfile import TemporaryDirectory

from tenacity import retry, stop_after_attempt, wait_exponential

from kgstore.downloads.cache import Download, fetch_once
from kgstore.errors import SetupError
from kgstore.progress import Progress
from kgstore.settings import DownloadSettings

PARALLEL_DOWNLOADS = 8
_MEGABYTES = 155


def fetch_jars(version: str, cache: Path, progress: Progress) -> Path:
    """The folder that holds every jar of this release."""
    pins = files("kgstore.local").joinpath(f"data/neo4j-{version}.txt").read_text("utf-8")
    checksums = dict(line.split() for line in pins.splitlines() if not line.startswith("#"))
    mirror = DownloadSettings().maven_mirror
    jars = Download(f"Neo4j {version}", partial(_fill, checksums), mirror, _MEGABYTES)
    # Named for its contents, so that a changed pin is fetched and not taken for the old one.
    contents = hashlib.sha256("".join(checksums.values()).encode()).hexdigest()[:8]
    return fetch_once(cache / f"neo4j-{version}-{contents}", jars, progress)


def _fill(checksums: Mapping[str, str], folder: Path) -> None:
    pool = ThreadPoolExecutor(PARALLEL_DOWNLOADS)  # Never shut down: the first failure ends the process.
    for job in as_completed([pool.submit(fetch_jar, *pin, folder) for pin in checksums.items()]):
        job.result()


def fetch_jar(coordinate: str, checksum: str, folder: Path) -> None:
    if sha256(download(coordinate, folder)) != checksum:
        raise SetupError(
            f"The download of {coordinate} does not match its pinned SHA-256, so it was not used. "
            "Check any proxy or mirror, then run the command again."
        )


@retry(stop=stop_after_attempt(3), wait=wait_exponential(), reraise=True)
def download(coordinate: str, folder: Path) -> Path:
    """Downloads the jar `group:artifact:version[:classifier]` into `folder`."""
    from jgo.maven import MavenContext  # Slow to import, and needed once.

    group, name, version, *classifier = coordinate.split(":")
    settings = DownloadSettings()
    # A repository for each attempt, because jgo takes a cut-off file for a finished one.
    with TemporaryDirectory(dir=folder) as repository:
        maven = MavenContext(
            repo_cache=Path(repository),
            remote_repos={"mirror": settings.maven_mirror} if settings.maven_mirror else None,
            # Short enough that a silent connection is retried before the whole download times out.
            timeout=math.ceil(settings.download_timeout / 3),
        )
        jar = maven.project(group, name).at_version(version).artifact(*classifier).resolve()
        return jar.replace(folder / f"{group}.{jar.name}")


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
