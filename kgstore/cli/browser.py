"""`browser`."""

from typing import Annotated

import typer

from kgstore.cli import db
from kgstore.cli.options import StoreOptions
from kgstore.cli.terminal import say, say_json, tell


def browser(
    options: StoreOptions,
    launch: Annotated[bool, typer.Option("--open/--no-open", help="Open it in the web browser.")] = True,
    url: Annotated[
        str | None,
        typer.Option(metavar="ADDRESS", help="Where Browser is, if not on port 7474 of NEO4J_URI's host."),
    ] = None,
) -> None:
    """Open Neo4j Browser, with a stylesheet and saved queries for it.

    Whoever logs in there is the owner, and sees every space.

    Example: kgstore browser --space demo --no-open
    """
    import webbrowser

    from kgstore.arguments import checked_name
    from kgstore.interop.browser import server_address, with_style, write_kit
    from kgstore.settings import Settings

    settings = Settings()
    if url and not settings.neo4j_uri:
        raise typer.BadParameter("--url is for a server in NEO4J_URI. The local Neo4j has its own Browser.")
    space = checked_name(settings.space if options.space is None else options.space, "space")
    endpoint = None if settings.neo4j_uri else db.start_local()
    address = endpoint.browser if endpoint else server_address(settings, url)
    kit = write_kit(settings.home / "browser", space)
    if options.as_json:
        say_json({"browser": address, "style": str(kit.style), "queries": str(kit.queries)})
    else:
        if endpoint:
            db.print_login(endpoint)
        else:
            say("Neo4j Browser: ", (address, "cyan"))
        say("Drop these files on its window, one at a time:")
        say((str(kit.style), "cyan"), " puts names on nodes and relations on edges", indent=2)
        say((str(kit.queries), "cyan"), " adds queries to its favorites", indent=2)
    if launch and not webbrowser.open(with_style(address)):
        tell("Found no web browser to open. Open the address yourself.")
