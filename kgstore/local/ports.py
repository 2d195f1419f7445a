"""The two ports of the server."""

import socket
import sys
from contextlib import ExitStack
from typing import NamedTuple

LOOPBACK = "127.0.0.1"


class Ports(NamedTuple):
    bolt: int
    http: int


USUAL_PORTS = Ports(bolt=7687, http=7474)
ANY_PORTS = Ports(bolt=0, http=0)


def free_ports(preferred: Ports) -> Ports:
    """The preferred ports, with one of the system's choice for each that is taken."""
    with ExitStack() as held:
        probes = [held.enter_context(_bind(LOOPBACK, port if _is_free(port) else 0)) for port in preferred]
        return Ports(*(probe.getsockname()[1] for probe in probes))


def _is_free(port: int) -> bool:
    try:
        # macOS and Windows would let us take loopback from a program that listens on every address.
        for host in (LOOPBACK, ""):
            _bind(host, port).close()
    except OSError:
        return False
    return True


def _bind(host: str, port: int) -> socket.socket:
    probe = socket.socket()
    try:
        if sys.platform != "win32":  # Ignores connections in TIME_WAIT, as the server does.
            probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        probe.bind((host, port))
    except OSError:
        probe.close()
        raise
    return probe
