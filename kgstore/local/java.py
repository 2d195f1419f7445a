"""A Java runtime that suits the server: an installed one, else conda-forge's."""

import asyncio
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Collection, Coroutine
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

from kgstore.cache import fetch_once
from kgstore.progress import Progress

FETCHED_VERSION = 21  # The one that every release supports.
EXECUTABLE = "bin/java.exe" if sys.platform == "win32" else "bin/java"
CONDA_JAVA_HOME = "Library/lib/jvm" if sys.platform == "win32" else "lib/jvm"
OPTION_VARIABLES = {"JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS"}


def find_java(versions: Collection[int], cache: Path, progress: Progress) -> Path:
    return installed_java(versions) or _fetch_java(cache, progress)


def installed_java(versions: Collection[int]) -> Path | None:
    """The `java` of JAVA_HOME, else that on the PATH, if it is one of these major versions."""
    java_home = os.environ.get("JAVA_HOME")
    for command in filter(None, [java_home and str(Path(java_home, EXECUTABLE)), shutil.which("java")]):
        properties = _properties(command)
        if properties.get("java.specification.version") in [str(version) for version in versions]:
            # The command may be a version manager's shim, whose pid would not be the server's.
            java = Path(properties["java.home"], EXECUTABLE)
            return java if java.exists() else Path(command)
    return None


def _properties(command: str) -> dict[str, str]:
    try:
        result = subprocess.run(
            [command, "-XshowSettings:properties", "-version"],
            env={name: value for name, value in os.environ.items() if name not in OPTION_VARIABLES},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=30,
            check=True,
        )
    except (OSError, subprocess.SubprocessError):
        return {}
    return dict(re.findall(r"^ +(\S+) = (.*)$", result.stderr, re.MULTILINE))


def _fetch_java(cache: Path, progress: Progress) -> Path:
    folder = cache / f"openjdk-{FETCHED_VERSION}"

    def fill(partial: Path) -> None:
        with progress(f"Fetching Java {FETCHED_VERSION}", None):
            _run(_install(partial, folder))

    return fetch_once(folder, f"Java {FETCHED_VERSION}", fill) / CONDA_JAVA_HOME / EXECUTABLE


async def _install(partial: Path, folder: Path) -> None:
    from rattler import Gateway, VirtualPackage, install, solve  # Slow to import, and needed once.

    with TemporaryDirectory(dir=partial, ignore_cleanup_errors=True) as downloads:
        records = await solve(
            ["conda-forge"],
            [f"openjdk {FETCHED_VERSION}.*"],
            gateway=Gateway(cache_dir=Path(downloads)),
            virtual_packages=VirtualPackage.detect(),
        )
        await install(
            records, partial, cache_dir=Path(downloads), alternative_target_prefix=folder, show_progress=False
        )


def _run(coroutine: Coroutine[None, None, None]) -> None:
    """`asyncio.run`, also for a caller that has a loop running, as a notebook does."""
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        asyncio.run(coroutine)  # On this thread, so that Ctrl-C cancels it.
    else:
        with ThreadPoolExecutor(1) as pool:
            pool.submit(asyncio.run, coroutine).result()
