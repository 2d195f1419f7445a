"""The process that runs one download. It reads the job from its input, and writes any error to its output."""

import os
import pickle
import sys
import threading

import psutil
import truststore

from kgstore.errors import KgstoreError


def main(parent: int) -> None:
    output, sys.stdout = sys.stdout.buffer, sys.stderr
    threading.Thread(target=_end_with, args=(psutil.Process(parent),), daemon=True).start()
    truststore.inject_into_ssl()  # Otherwise `requests` knows only the certificates that it ships with.
    status = 0
    try:
        fill, folder = pickle.load(sys.stdin.buffer)
        fill(folder)
    except Exception as error:  # noqa: BLE001  The clients share no root exception.
        plain = error if isinstance(error, KgstoreError) else OSError(str(error) or type(error).__name__)
        pickle.dump(plain, output)
        output.flush()
        status = 1
    os._exit(status)  # Without waiting for threads that are still downloading.


def _end_with(parent: psutil.Process) -> None:
    """Exits when the parent dies, because the parent's lock on the folder is then gone."""
    parent.wait()
    os._exit(1)


if __name__ == "__main__":
    main(int(sys.argv[1]))
