"""Packages of conda-forge."""

import asyncio
from functools import partial
from pathlib import Path
from tempfile import mkdtemp

from kgstore.downloads.cache import Download, fetch_once
from kgstore.progress import Progress
from kgstore.settings import DownloadSettings

_CHANNEL = "conda-forge"


def fetch_package(
    folder: Path, what: str, package: str, sha256: str, progress: Progress, megabytes: int
) -> Path:
    """Unpacks one package into `folder`. `package` is its path in the channel."""
    mirror = DownloadSettings().conda_forge_mirror
    fill = partial(_unpack, mirror or _CHANNEL, package, bytes.fromhex(sha256))
    return fetch_once(folder, Download(what, fill, mirror, megabytes), progress)


def fetch_environment(folder: Path, what: str, spec: str, progress: Progress) -> Path:
    """Installs the newest package that matches `spec` into `folder`, with its dependencies."""
    mirror = DownloadSettings().conda_forge_mirror
    return fetch_once(
        folder, Download(what, partial(_install, mirror or _CHANNEL, spec, folder), mirror), progress
    )


def _unpack(channel: str, package: str, checksum: bytes, folder: Path) -> None:
    from rattler import Channel, Client
    from rattler.package_streaming import download_and_extract

    url = Channel(channel).base_url + package
    actual, _ = asyncio.run(download_and_extract(Client(), url, folder, checksum))
    if actual != checksum:
        raise ValueError("the download does not match its checksum")


def _install(channel: str, spec: str, final_folder: Path, folder: Path) -> None:
    from rattler import Gateway, VirtualPackage, install, solve

    packages = Path(mkdtemp())  # Removed with the child's other temporary files.
    gateway = Gateway(cache_dir=packages)
    records = asyncio.run(solve([channel], [spec], gateway=gateway, virtual_packages=VirtualPackage.detect()))
    asyncio.run(
        install(
            records, folder, cache_dir=packages, alternative_target_prefix=final_folder, show_progress=False
        )
    )
