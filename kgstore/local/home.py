"""The files of one local database."""

import hashlib
import os
import re
import secrets
import shutil
from importlib.resources import files
from pathlib import Path
from string import Template

from filelock import FileLock

from kgstore.local.drafts import whole_file
from kgstore.local.memory import MemoryLimits
from kgstore.local.ports import Ports

USERNAME = "neo4j"


class Home:
    """All the files are in one private subfolder, because KGSTORE_HOME itself may have other uses."""

    def __init__(self, root: Path) -> None:
        self.folder = root / "neo4j"
        self.conf = self.folder / "conf"
        self.data = self.folder / "data"
        self.scratch = self.folder / "tmp"
        self.log = self.folder / "logs" / "neo4j.log"
        self.debug_log = self.folder / "logs" / "debug.log"
        self.password_file = self.folder / "password"
        self.state_file = self.folder / "server.pid"
        self.staging = self.folder / "purge"
        """Where a purge builds the store that replaces `data`."""
        self._replaced = self.folder / "data-replaced"
        self._purge_due = self.data / "purge-due"
        self._version_file = self.folder / "version"
        self._unfinished = self.folder / "first-start-unfinished"

    def lock(self) -> FileLock:
        """Creates the home, and gives the lock that whoever starts or stops its server holds."""
        self.folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.folder.mkdir(mode=0o700, exist_ok=True)
        self.folder.chmod(0o700)  # A home restored from a backup may have lost its mode.
        return FileLock(self.folder / "lock")

    def password(self) -> str | None:
        return read(self.password_file) or None

    def version(self) -> str | None:
        """The last release to have opened the data."""
        version = read(self._version_file)
        return version if re.fullmatch(r"[0-9]+(\.[0-9]+)+", version) else None

    def is_unfinished(self) -> bool:
        """Whether the first start has begun and not ended, in which case no client has used the server."""
        return self._unfinished.exists()

    def mark_finished(self) -> None:
        self._unfinished.unlink(missing_ok=True)

    def is_purge_due(self) -> bool:
        return self._purge_due.exists() or self._replaced.exists()

    def mark_for_purge(self) -> None:
        """The mark is a file in `data`, so it is removed together with the deleted text."""
        if not self._purge_due.exists():
            write(self._purge_due, "These files may hold forgotten text. `kgstore db purge` removes it.")

    def log_sizes(self) -> dict[str, int]:
        """The sizes of the graph's transaction logs, which every commit changes."""
        logs = (self.data / "transactions" / "neo4j").glob("neostore.transaction.db.*")
        return {log.name: log.stat().st_size for log in logs}

    def copy_users_to(self, other: "Home") -> None:
        """Gives a new home this one's users and password, and no graph. No server may be running."""
        other.lock()
        for kind in ("databases", "transactions"):
            shutil.copytree(self.data / kind / "system", other.data / kind / "system")
        shutil.copytree(self.data / "dbms", other.data / "dbms")
        shutil.copy(self.password_file, other.password_file)

    def take_data_of(self, other: "Home") -> None:
        """Swaps in `other`'s store. No server may run. After any kill, `clean_up` leaves one whole store."""
        for file in filter(Path.is_file, other.data.rglob("*")):
            with file.open("ab") as stream:
                os.fsync(stream.fileno())
        self.data.rename(self._replaced)
        other.data.rename(self.data)
        self.clean_up()

    def clean_up(self) -> None:
        """Finishes or undoes a purge that was cut short. No server may be running in `staging`."""
        if self._replaced.exists() and not self.data.exists():
            self._replaced.rename(self.data)
        if self._replaced.exists():
            _remove(self.log.parent)  # An error may have quoted a value.
            _remove(self.scratch)
            _remove(self._replaced)
        _remove(self.staging)

    def prepare(self, version: str, ports: Ports, memory: MemoryLimits) -> None:
        """Writes all the files that a server needs. No server may be running."""
        if self.is_unfinished():  # Neo4j cannot recover a store that it was killed while creating.
            _remove(self.data)
        if not self.data.exists():
            self._unfinished.touch()
        shutil.rmtree(self.scratch, ignore_errors=True)
        for folder in (self.conf, self.scratch, self.log.parent, self.data / "dbms"):
            folder.mkdir(parents=True, exist_ok=True)
        write(self._version_file, version)
        write(self.data / "dbms" / "auth.ini", _initial_user(self.password() or self._new_password()))
        settings = Template(f"{_bundled('neo4j.conf')}\n{_bundled(f'neo4j-{version}.conf')}")
        values = {"bolt_port": ports.bolt, "http_port": ports.http, "page_cache": memory.page_cache}
        write(self.conf / "neo4j.conf", settings.substitute(values))
        write(self.conf / "user-logs.xml", _bundled("user-logs.xml"))

    def _new_password(self) -> str:
        # Neo4j reads auth.ini only when it creates its system database, which holds users and no graph.
        _remove(self.data / "databases" / "system")
        _remove(self.data / "transactions" / "system")
        password = secrets.token_hex(24)
        write(self.password_file, password)
        return password


def read(path: Path) -> str:
    """The text of a file, which is empty if the file is missing."""
    try:
        return path.read_text("utf-8", errors="replace").strip()
    except FileNotFoundError:
        return ""


def write(path: Path, text: str) -> None:
    """Replaces a file atomically with one that only this user can read."""
    with whole_file(path) as file:
        file.write(f"{text.strip()}\n".encode())


def _bundled(name: str) -> str:
    return files("kgstore.local").joinpath(f"data/{name}").read_text("utf-8")


def _remove(folder: Path) -> None:
    if folder.exists():
        shutil.rmtree(folder)


def _initial_user(password: str) -> str:
    """The line that `neo4j-admin dbms set-initial-password` writes.

    That command takes the password as an argument, which every user of the machine can see.
    """
    salt, rounds = secrets.token_bytes(32), 1024
    digest = salt + password.encode()
    for _ in range(rounds):
        digest = hashlib.sha256(digest).digest()
    return f"{USERNAME}:SHA-256,{digest.hex()},{salt.hex()},{rounds}:"
