"""Which database the settings stand for."""

from kgstore.errors import HaltedError, PasswordError
from kgstore.graph import schema
from kgstore.graph.connection import Database, Keeper
from kgstore.local import LocalServer
from kgstore.progress import Progress
from kgstore.settings import Settings


def open_database(settings: Settings, name: str | None, progress: Progress) -> Database:
    """The one on `NEO4J_URI`, else the local one, which is started, repaired and set up as needed."""
    if settings.neo4j_uri:
        password = settings.neo4j_password.get_secret_value() if settings.neo4j_password else None
        return Database.connect(settings.neo4j_uri, settings.neo4j_username, password, name)
    server = LocalServer(settings, progress)
    try:
        return _local(server, settings)
    except HaltedError:  # It has just been killed for that.
        return _local(server, settings)


def _local(server: LocalServer, settings: Settings) -> Database:
    endpoint = server.start()
    keeper = Keeper(
        "Run the command again, and if that fails too, run `kgstore db stop` first.",
        "Make room, and run the command again.",
        server.kill_if_halted,
    )
    try:
        database = Database.connect(endpoint.uri, endpoint.username, endpoint.password, "neo4j", keeper)
    except PasswordError as error:
        raise PasswordError(
            f"The local Neo4j refused the password in {settings.home / 'neo4j' / 'password'}. "
            "Write the right one there, or delete that file to have a new one made."
        ) from error
    try:
        if not database.is_set_up():
            schema.set_up(database)
    except BaseException:
        database.close()
        raise
    return database
