"""Commands as processes of their own, and an export that keeps one at work for a few batches."""

import json
import os
import subprocess
import sys
import time
from datetime import timedelta

import psutil
import pytest

from tests.chats import START

SLOW = [pytest.mark.slow, pytest.mark.skipif(os.name != "posix", reason="sends POSIX signals")]
TURNS = 1_500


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


def start(store, *arguments, **environment):
    words = [sys.executable, "-m", "kgstore", *map(str, arguments), "--space", store.space]
    return psutil.Popen(
        words, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, env=os.environ | environment
    )


def wait_for_change(store, command):
    """Returns once the command has committed something, and is still at work."""
    before = store.owner_view()._reads(None).revisions
    while store.owner_view()._reads(None).revisions == before:
        assert command.poll() is None, command.communicate()
        time.sleep(0.02)
