"""Rids a home's files of what was deleted, by loading what is left into a new store.

Neo4j overwrites nothing that it deletes, and Community Edition has no command that compacts a store. The
old store is not touched until the new one is whole, so a kill or a full disk loses nothing.
"""

from tempfile import TemporaryFile
from typing import IO

from kgstore.errors import SetupError
from kgstore.local.endpoint import Endpoint
from kgstore.local.instance import Instance
from kgstore.local.ports import ANY_PORTS
from kgstore.local.releases import Release

_RESTARTS = 30
"""Seconds to stop and start two servers, on two cores."""
_RECORDS_A_SECOND = 3_000
_ATTEMPTS = 3


def estimate(endpoint: Endpoint) -> float:
    """In seconds."""
    from kgstore.local import copying  # The driver is slow to import.

    try:
        return _RESTARTS + sum(copying.count(endpoint)) / _RECORDS_A_SECOND
    except copying.ERRORS as error:
        raise _failure(error) from error


def tidy(instance: Instance) -> None:
    """Clears away what a purge that was cut short has left."""
    if instance.home.workshop.exists():
        instance.workshop().stop(at_once=True)
    instance.home.tidy()


def purge(instance: Instance, release: Release) -> None:
    """Leaves the server stopped, unless it fails before that."""
    from kgstore.local import copying

    home, workshop = instance.home, instance.workshop()
    try:
        home.workshop.mkdir()
        with TemporaryFile(dir=home.workshop) as dump:  # It has no name, so a kill does not leave it behind.
            _dump_and_stop(instance, release, dump)
            home.share_users(workshop.home)
            copying.load(workshop.endpoint(workshop.launch(release, ANY_PORTS)), dump)
        workshop.stop()
        home.take_data_of(workshop.home)
    except (OSError, SetupError, *copying.ERRORS) as error:
        raise _failure(error) from error
    finally:
        tidy(instance)


def _dump_and_stop(instance: Instance, release: Release, dump: IO[bytes]) -> None:
    """If a client commits in between, it is done again on ports that no client knows."""
    from kgstore.local import copying

    for _ in range(_ATTEMPTS):
        server = instance.ready() or instance.launch(release, ANY_PORTS)
        instance.withdraw()
        commits = instance.home.commits()
        copying.dump(instance.endpoint(server), dump)
        instance.stop()
        if commits and commits == instance.home.commits():
            return
    raise SetupError("another program kept writing to the database")


def _failure(error: Exception) -> SetupError:
    cause = " ".join(str(error).split()).rstrip(".")
    return SetupError(
        f"Forgotten text could not be purged from the database's files: {cause}. Nothing was lost. "
        "Check that the disk has room for two more copies of the database, then run `kgstore db purge`."
    )
