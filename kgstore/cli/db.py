"""`db`: the local Neo4j, and the schema on any other."""

from typing import TYPE_CHECKING

from kgstore.cli.options import JsonOption, VerboseOption, group, open_store
from kgstore.cli.terminal import Bars, say, say_json
from kgstore.errors import InputError

if TYPE_CHECKING:
    from kgstore.local import Endpoint, LocalServer

app = group("Run the local Neo4j, or set up another.")


@app.command()
def start(as_json: JsonOption = False, verbose: VerboseOption = False) -> None:
    """Start the local Neo4j. Any command does so when it needs to.

    Example: kgstore db start
    """
    _print_status(started(), as_json)


@app.command()
def stop(as_json: JsonOption = False, verbose: VerboseOption = False) -> None:
    """Stop the local Neo4j. Its data stays, and forgotten text is purged from its files.

    Example: kgstore db stop
    """
    stopped = local_server().stop(purging=True)
    if as_json:
        say_json({"stopped": stopped})
    else:
        say("Stopped the local Neo4j." if stopped else "The local Neo4j is not running.")


@app.command()
def purge(as_json: JsonOption = False, verbose: VerboseOption = False) -> None:
    """Rid the local Neo4j's files of deleted text. It restarts meanwhile.

    Example: kgstore db purge
    """
    from kgstore.index import delete_index_files
    from kgstore.settings import Settings

    delete_index_files(Settings().home)  # The index may still have the words that an edit took out.
    purged = local_server().purge()
    if as_json:
        say_json({"purged": purged})
    else:
        say("The local Neo4j's files hold no deleted text." if purged else "There is no local database.")


@app.command()
def status(as_json: JsonOption = False, verbose: VerboseOption = False) -> None:
    """Tell whether the local Neo4j is running, and where.

    Example: kgstore db status --json
    """
    _print_status(local_server().status(), as_json)


@app.command()
def env(as_json: JsonOption = False, verbose: VerboseOption = False) -> None:
    """Print the local Neo4j's address and password, for other tools.

    Example: export $(kgstore db env)
    """
    endpoint = local_server().status() or started()
    variables = {
        "NEO4J_URI": endpoint.uri,
        "NEO4J_USERNAME": endpoint.username,
        "NEO4J_PASSWORD": endpoint.password,
        "NEO4J_DATABASE": "neo4j",
    }
    if as_json:
        say_json(variables)
    else:
        print(*(f"{name}={value}" for name, value in variables.items()), sep="\n")


@app.command()
def init(as_json: JsonOption = False, verbose: VerboseOption = False) -> None:
    """Create kgstore's constraints and indexes on NEO4J_URI.

    Nothing is written to a server that is not the local one until this has been run.

    Example: NEO4J_URI=neo4j://localhost NEO4J_PASSWORD=secret kgstore db init
    """
    with open_store(None) as store:
        store.init()
    if as_json:
        say_json({"initialized": True})
    else:
        say("The database is set up for kgstore.")


def started() -> "Endpoint":
    """The local Neo4j, running and set up."""
    if _is_remote():
        raise InputError(
            "NEO4J_URI is set, so kgstore starts no server of its own. Unset it to use the local Neo4j."
        )
    open_store(None).close()
    return local_server().start()


def local_server() -> "LocalServer":
    from kgstore.local import LocalServer
    from kgstore.settings import Settings

    return LocalServer(Settings(), Bars())


def _is_remote() -> bool:
    from kgstore.settings import Settings

    return bool(Settings().neo4j_uri)


def _print_status(endpoint: "Endpoint | None", as_json: bool) -> None:
    if as_json:
        fields = ("uri", "browser", "pid", "version")
        facts = {name: getattr(endpoint, name, None) for name in fields}
        say_json({"running": bool(endpoint), **facts, "purge_due": local_server().is_purge_due()})
        return
    if endpoint:
        say(f"The local Neo4j {endpoint.version} is running at {endpoint.uri} (pid {endpoint.pid}).")
        print_login(endpoint)
    else:
        say("The local Neo4j is not running.")
    if local_server().is_purge_due():
        say("Its files hold forgotten text until the next stop or start, or `kgstore db purge`.")
    if _is_remote():
        say("Commands use the server in NEO4J_URI.")


def print_login(endpoint: "Endpoint") -> None:
    say("Neo4j Browser: ", (endpoint.browser, "cyan"))
    say(f"Log in as {endpoint.username}, with the password that `kgstore db env` prints.")
