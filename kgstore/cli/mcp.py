"""`mcp`."""

from typing import Annotated

import typer

from kgstore.cli.options import MaxTokensOption, ViewOptions, open_store, require_extra


def mcp(
    options: ViewOptions,
    owner: Annotated[bool, typer.Option("--owner", help="Serve everything in the space.")] = False,
    read_only: Annotated[
        bool, typer.Option("--read-only", help="Write nothing, and leave out remember and forget.")
    ] = False,
    max_tokens: MaxTokensOption = 4_000,
) -> None:
    """Serve a view to an agent, over MCP on standard input and output.

    The agent can ask, search and read, and keep notes that only the first reader may read.

    Example: kgstore mcp --as ben --as group:eng
    """
    if bool(options.readers) == owner:
        raise typer.BadParameter("Give either --as READER, or --owner to serve everything.")
    require_extra("mcp", "mcp")
    from kgstore.mcp import create_server

    with open_store(options.space) as store:
        readers = options.readers or ()
        create_server(store, readers, owner=owner, read_only=read_only, max_tokens=max_tokens).run()
