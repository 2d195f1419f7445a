"""The jars of the server and Browser, fetched by their Maven coordinates and checked against pinned sums."""

import hashlib
from concurrent.futures import ThreadPoolExecutor, as_completed
from importlib.resources import files
from pathlib import Path
from tempfile import TemporaryDirectory

from tenacity import retry, stop_after_attempt, wait_exponential

from kgstore.cache import fetch_once
from kgstore.errors import SetupError
from kgstore.progress import Progress

PARALLEL_DOWNLOADS = 8


def fetch_jars(version: str, cache: Path, progress: Progress) -> Path:
    """The folder that holds every jar of this release."""
    pins = files("kgstore.local").joinpath(f"data/neo4j-{version}.txt").read_text("utf-8")
    sums = dict(line.split() for line in pins.splitlines() if not line.startswith("#"))

    def fill(folder: Path) -> None:
        with (
            progress(f"Fetching Neo4j {version}", len(sums)) as advance,
            ThreadPoolExecutor(PARALLEL_DOWNLOADS) as pool,
        ):
            try:
                for job in as_completed(pool.submit(fetch_jar, *pin, folder) for pin in sums.items()):
                    job.result()
                    advance(1)
            finally:
                pool.shutdown(cancel_futures=True)

    # Named for its contents, so that a changed pin is fetched and not taken for the old one.
    contents = hashlib.sha256("".join(sums.values()).encode()).hexdigest()[:8]
    return fetch_once(cache / f"neo4j-{version}-{contents}", f"Neo4j {version}", fill)


def fetch_jar(coordinate: str, expected_sum: str, folder: Path) -> None:
    if sha256(download(coordinate, folder)) != expected_sum:
        raise SetupError(
            f"The download of {coordinate} does not match its pinned SHA-256, so it was not used. "
            "Check any proxy or mirror, then run the command again."
        )


@retry(stop=stop_after_attempt(3), wait=wait_exponential(), reraise=True)
def download(coordinate: str, folder: Path) -> Path:
    """Downloads the jar `group:artifact:version[:classifier]` into `folder`."""
    from jgo.maven import MavenContext  # Slow to import, and needed once.

    group, name, version, *classifier = coordinate.split(":")
    # A repository for each attempt, because jgo takes a cut-off file for a finished one.
    with TemporaryDirectory(dir=folder) as repository:
        maven = MavenContext(repo_cache=Path(repository), timeout=30)
        jar = maven.project(group, name).at_version(version).artifact(*classifier).resolve()
        return jar.replace(folder / f"{group}.{jar.name}")


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
