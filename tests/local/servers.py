"""What the tests of the local server do to it as its users."""

import os
import subprocess
import sys

import psutil
from neo4j import GraphDatabase

from kgstore.local import LocalServer
from kgstore.settings import Settings

START = (
    "import sys; from kgstore.local import LocalServer; from kgstore.settings import Settings;"
    "print(LocalServer(Settings()).start().pid, *sorted({'jgo', 'neo4j', 'rattler'} & set(sys.modules)))"
)


def server_in(home, **settings):
    return LocalServer(Settings(home=home, **settings))


def start_command(home, **variables):
    """A command that starts the server, then prints its pid and the slow imports that it made."""
    return subprocess.Popen(
        [sys.executable, "-c", START],
        env=os.environ | {"KGSTORE_HOME": str(home)} | variables,
        stdout=subprocess.PIPE,
        text=True,
        start_new_session=True,
    )


def kill(process):
    process.kill()
    psutil.wait_procs([process], timeout=5)


def query(endpoint, cypher):
    auth = (endpoint.username, endpoint.password)
    with GraphDatabase.driver(endpoint.uri, auth=auth, telemetry_disabled=True) as driver:
        return [record[0] for record in driver.execute_query(cypher).records]
