"""A process that is killed leaves no text in a temporary file."""

import os
import subprocess
import sys

import pytest

from kgstore.local.drafts import whole_file

LINES = b'{"speaker": "Ana", "text": "I earn 90,000 euros."}\n' * 50_000
"""More than a pipe holds, so a write of them returns only once the other process has read most."""
EXPORTING = """
import pathlib, shutil, sys
from kgstore.interop.files import new_file
with new_file(pathlib.Path(sys.argv[1]), overwrite=False) as stream:
    shutil.copyfileobj(sys.stdin, stream)
"""


@pytest.mark.skipif(os.name != "posix", reason="reads /dev/stdin")
@pytest.mark.parametrize(
    "arguments",
    [
        ["-m", "kgstore", "ingest", "--restore", "-"],
        ["-m", "kgstore", "ingest", "/dev/stdin"],
        ["-c", EXPORTING, "backup.jsonl"],
    ],
    ids=["restore", "ingest", "export"],
)
def test_a_kill_leaves_no_file(endpoint, tmp_path, arguments):
    environment = os.environ | {"TMPDIR": str(tmp_path)}
    with subprocess.Popen(
        [sys.executable, *arguments], stdin=subprocess.PIPE, cwd=tmp_path, env=environment
    ) as command:
        command.stdin.write(LINES)
        command.stdin.flush()
        assert command.poll() is None
        command.kill()
    assert list(tmp_path.iterdir()) == []


def test_a_file_is_whole_and_private_where_the_system_cannot_link_an_unnamed_one(tmp_path, monkeypatch):
    monkeypatch.setattr(os, "O_TMPFILE", 0, raising=False)  # As where the kernel does not know the flag.
    path = tmp_path / "backup.jsonl"
    with whole_file(path, overwrite=False) as file:
        file.write(LINES)
        assert list(tmp_path.iterdir()) == []
    assert (list(tmp_path.iterdir()), path.read_bytes(), path.stat().st_mode & 0o777) == (
        [path],
        LINES,
        0o600,
    )
