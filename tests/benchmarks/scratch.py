"""A Neo4j for a benchmark, away from the user's own store and from NEO4J_URI."""

import argparse
import tempfile
from contextlib import ExitStack, contextmanager
from pathlib import Path

from kgstore import Settings
from kgstore.local import LocalServer


def arguments(description, *, data=True):
    parser = argparse.ArgumentParser(description=description)
    if data:
        parser.add_argument("data", type=Path, help="the folder that holds the data sets")
    parser.add_argument("--home", type=Path, help="keep the database here, running, to skip ingest next time")
    return parser


@contextmanager
def scratch_settings(home=None, llm_url=None):
    with ExitStack() as stack:
        folder = home or stack.enter_context(tempfile.TemporaryDirectory())
        settings = Settings(home=folder, neo4j_uri=None, me=None, llm_url=llm_url)
        if home is None:
            stack.callback(LocalServer(settings).stop)
        yield settings
