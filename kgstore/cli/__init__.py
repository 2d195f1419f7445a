"""The command line: a thin shell over `Store`. Commands import what they need when they run."""

import atexit
import gc
import logging
import sys
from io import TextIOWrapper
from typing import Annotated

import typer

from kgstore.cli import (
    access,
    alias,
    browser,
    db,
    demo,
    export,
    forget,
    ingest,
    link,
    listing,
    mcp,
    read,
    reports,
    serve,
)
from kgstore.cli.options import VerboseOption, group
from kgstore.cli.terminal import Messages, tell
from kgstore.errors import KgstoreError

app = group(
    "Turn conversations into a knowledge graph in Neo4j, and ask it questions.\n\nStart with: kgstore demo"
)
for command in (
    demo.demo,
    ingest.ingest,
    read.ask,
    read.search,
    read.read,
    reports.overview,
    read.show,
    listing.list_conversations,
    listing.stats,
    access.grant,
    access.revoke,
    alias.alias,
    forget.forget,
    forget.redact,
    ingest.reindex,
    browser.browser,
    export.export,
    link.link,
    mcp.mcp,
    serve.serve,
):
    app.command("list" if command is listing.list_conversations else None)(command)
app.add_typer(reports.app, name="reports")
app.add_typer(serve.tokens, name="token")
app.add_typer(db.app, name="db")


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"kgstore {version('kgstore')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
    verbose: VerboseOption = False,
) -> None:
    pass


def main() -> None:
    # By default, a fifth of a short command goes on searching the imported modules for garbage.
    gc.set_threshold(100_000, 50)
    atexit.register(gc.freeze)
    # Libraries log retries and hints. A command ends in a result or in one line of its own.
    logging.getLogger().addHandler(logging.NullHandler())
    ours = logging.getLogger("kgstore")
    ours.handlers = [Messages()]
    ours.setLevel(logging.WARNING)
    for stream in (sys.stdin, sys.stdout):
        if isinstance(stream, TextIOWrapper):
            stream.reconfigure(errors="replace")
    try:
        app(prog_name="kgstore")
    except KgstoreError as error:
        tell(str(error))
        sys.exit(1)
    except OSError as error:
        tell(f"{error.filename or 'Output'}: {error.strerror}. Check the disk and the permissions.")
        sys.exit(1)
