"""`serve`, and `token`, which gives access to it."""

from typing import Annotated

import typer

from kgstore.cli.options import (
    JsonOption,
    MaxTokensOption,
    SpaceOption,
    VerboseOption,
    group,
    open_store,
    require_extra,
)
from kgstore.cli.terminal import say, say_json, tell

tokens = group("Bearer tokens for `kgstore serve`. Each fixes a space and some readers.")


def serve(
    host: Annotated[str, typer.Option(metavar="ADDRESS", help="Where to listen.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65_535, help="0 takes any that is free.")] = 8420,
    allowed: Annotated[
        list[str] | None,
        typer.Option(
            "--allow-host", metavar="NAME", help="A name that clients use for this server. Repeatable."
        ),
    ] = None,
    max_requests: Annotated[
        int, typer.Option(min=1, metavar="N", help="Requests under way at most. One token may have half.")
    ] = 64,
    max_tokens: MaxTokensOption = 4_000,
    space: Annotated[
        str | None, typer.Option(metavar="NAME", help="Take only this space's tokens. [default: any space's]")
    ] = None,
    as_json: JsonOption = False,
    verbose: VerboseOption = False,
) -> None:
    """Serve MCP at /mcp and a JSON API at /v1, to whoever holds a token.

    Example: kgstore serve --port 8420
    """
    require_extra("serve", "fastapi", "mcp")
    from ipaddress import ip_address

    from kgstore.serve import create_app
    from kgstore.serve.running import listen, url_of, uvicorn_server

    with listen(host, port) as listener, open_store(space) as store:
        store.tokens()  # A database that cannot be used is reported now, and not to the first client.
        app = create_app(
            store,
            every_space=space is None,
            hosts=[host, *(allowed or ())],
            max_requests=max_requests,
            max_tokens=max_tokens,
        )
        if not ip_address(listener.getsockname()[0]).is_loopback:
            tell("Other machines can connect, and nothing is encrypted. Put a proxy with TLS in front.")
        if as_json:
            say_json({"url": url_of(listener)})
        else:
            say(f"Serving {url_of(listener)}/mcp and /v1 until Ctrl-C. `kgstore token create` gives access.")
        uvicorn_server(app).run([listener])


@tokens.command()
def create(
    readers: Annotated[
        list[str], typer.Option("--as", metavar="READER", help="Whose it is. Repeat for their groups.")
    ],
    read_only: Annotated[bool, typer.Option("--read-only", help="It may not remember or forget.")] = False,
    space: SpaceOption = None,
    as_json: JsonOption = False,
    verbose: VerboseOption = False,
) -> None:
    """Make a token, and print it this once.

    Example: kgstore token create --as ben --as group:eng
    """
    with open_store(space) as store:
        token = store.create_token(*readers, read_only=read_only)
        is_blind = not store.view(*readers).conversations()
    if as_json:
        say_json(token)
        return
    print(token.token, flush=True)  # Never wrapped, so that it can be copied.
    tell(f"Keep it now: only its hash is stored. Its id, for `kgstore token revoke`, is {token.id}.")
    if is_blind:
        tell(f"It reads nothing yet, as no conversation of space {token.space} is granted to those readers.")


@tokens.command("list")
def list_tokens(
    space: SpaceOption = None, as_json: JsonOption = False, verbose: VerboseOption = False
) -> None:
    """List the tokens, oldest first.

    Example: kgstore token list --space team
    """
    with open_store(space) as store:
        listed = store.tokens()
    if as_json:
        say_json({"tokens": listed})
        return
    for each in listed:
        say(
            (each.id, "bold"),
            f"  {each.created_at.date()}  {', '.join(each.readers)}",
            ("  read-only" * each.read_only, "dim"),
        )
    if not listed:
        say("No tokens.")


@tokens.command()
def revoke(
    token_id: Annotated[str, typer.Argument(metavar="ID", help="An id from `kgstore token list`.")],
    space: SpaceOption = None,
    as_json: JsonOption = False,
    verbose: VerboseOption = False,
) -> None:
    """End a token, from the next request on.

    Example: kgstore token revoke 3fa2c81d09be
    """
    with open_store(space) as store:
        store.revoke_token(token_id)
    if as_json:
        say_json({"revoked": token_id})
    else:
        say(f"Revoked token {token_id}.")
