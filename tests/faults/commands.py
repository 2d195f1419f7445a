"""Commands as processes of their own, and an export that keeps one at work for a few batches."""

import json
import os
import subprocess
import sys
from datetime import timedelta

import psutil
import pytest

from tests.chats import START

SLOW = [pytest.mark.slow, pytest.mark.skipif(os.name != "posix", reason="sends POSIX signals")]
TURNS, BATCH = 1_500, 250
HELD = """
import os
from kgstore.cli import main
from kgstore.graph.write import batch as writes
from kgstore.ingest import pipeline

pipeline.BATCH = {batch}
apply, batches = writes.apply, []

def held(*given):
    batches.append(apply(*given))
    if len(batches) == 2:
        print("committed", flush=True)
    if len(batches) > {commits}:
        os.read(0, 1)
    return batches[-1]

writes.apply = held
main()
"""
"""The command line, kept from finishing before a test gets to it."""


def write(path, numbers):
    lines = (
        {
            "conversation": f"channel {number % 2}",
            "id": str(number),
            "speaker": ["Ana", "Ben", "Cy"][number % 3],
            "at": (START + timedelta(minutes=number)).isoformat(),
            "text": f"I fixed printer {number % 50}.",
        }
        for number in numbers
    )
    path.write_text("\n".join(map(json.dumps, lines)), encoding="utf-8")
    return path


def start(store, *arguments, commits=None, **environment):
    """With `commits`, it makes so many and then waits in the middle of the next until its input ends."""
    program = ["-m", "kgstore"] if commits is None else ["-c", HELD.format(commits=commits, batch=BATCH)]
    return psutil.Popen(
        [sys.executable, *program, *map(str, arguments), "--space", store.space],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        env=os.environ | environment,
    )


def wait_for_commit(command):
    """Returns once a command that was started with `commits` has made its first."""
    assert command.stdout.readline() == "committed\n", command.communicate()
